apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: web
spec:
  amiFamily: AL2023
  amiSelectorTerms:
    - alias: al2023@v20260714
  instanceProfile: eksmith-karpenter-eu-west-1-karpenter-node-2e3cbba4
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: karpenter
  securityGroupSelectorTerms:
    - tags:
        aws:eks:cluster-name: karpenter
  metadataOptions:
    httpEndpoint: enabled
    httpProtocolIPv6: disabled
    httpPutResponseHopLimit: 1
    httpTokens: required
  blockDeviceMappings:
    - deviceName: /dev/xvda
      rootVolume: true
      ebs:
        volumeSize: 50Gi
        volumeType: gp3
        encrypted: true
        deleteOnTermination: true
  kubelet:
    maxPods: 40
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  weight: 10
  limits:
    cpu: "1000"
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 30s
    budgets:
      - nodes: 10%
  template:
    metadata:
      labels:
        tier: web
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: web
      requirements:
        - key: kubernetes.io/arch
          operator: In
          values:
            - amd64
            - arm64
        - key: kubernetes.io/os
          operator: In
          values:
            - linux
        - key: karpenter.sh/capacity-type
          operator: In
          values:
            - on-demand
            - spot
        - key: karpenter.k8s.aws/instance-category
          operator: In
          values:
            - c
            - m
      taints:
        - key: tier
          value: web
          effect: NoSchedule
      expireAfter: 720h
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: eksmith-placeholders
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  selector:
    matchLabels:
      eksmith/placeholder: web
  template:
    metadata:
      labels:
        eksmith/placeholder: web
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 0
      nodeSelector:
        karpenter.sh/nodepool: web
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  eksmith/placeholder: web
              topologyKey: kubernetes.io/hostname
      containers:
        - name: pause
          image: public.ecr.aws/eks-distro/kubernetes/pause:3.9
          resources:
            requests:
              cpu: 1m
              memory: 8Mi
      tolerations:
        - key: tier
          operator: Exists
          effect: NoSchedule
