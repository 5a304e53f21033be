apiVersion: eks.amazonaws.com/v1
kind: NodeClass
metadata:
  name: tests
spec:
  role: eksmith-auto_mode-with-a-name-that-is-too-long-for-the-8d43e096
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
  securityGroupSelectorTerms:
    - tags:
        aws:eks:cluster-name: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
  ephemeralStorage:
    size: 120Gi
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: tests
spec:
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized
    consolidateAfter: 1m
  template:
    spec:
      nodeClassRef:
        group: eks.amazonaws.com
        kind: NodeClass
        name: tests
      requirements:
        - key: kubernetes.io/arch
          operator: In
          values:
            - amd64
        - key: kubernetes.io/os
          operator: In
          values:
            - linux
        - key: karpenter.sh/capacity-type
          operator: In
          values:
            - on-demand
        - key: node.kubernetes.io/instance-type
          operator: In
          values:
            - m6i.xlarge
      expireAfter: 24h
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tests
  namespace: eksmith-placeholders
spec:
  replicas: 1
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  selector:
    matchLabels:
      eksmith/placeholder: tests
  template:
    metadata:
      labels:
        eksmith/placeholder: tests
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 0
      nodeSelector:
        karpenter.sh/nodepool: tests
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  eksmith/placeholder: tests
              topologyKey: kubernetes.io/hostname
      containers:
        - name: pause
          image: public.ecr.aws/eks-distro/kubernetes/pause:3.9
          resources:
            requests:
              cpu: 1m
              memory: 8Mi
