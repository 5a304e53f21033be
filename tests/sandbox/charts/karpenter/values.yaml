replicas: 2
dnsPolicy: ClusterFirst
podLabels: {}
serviceAccount:
  create: true
  name: ""
  annotations: {}
settings:
  clusterName: ""
  interruptionQueue: ""
  reservedENIs: "0"
  featureGates:
    nodeOverlay: false
controller:
  image:
    repository: public.ecr.aws/karpenter/controller
  resources: {}
nodeSelector: {}
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
# Never on a node of its own making, never two on one node, and spread over zones.
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: karpenter.sh/nodepool, operator: DoesNotExist}
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels: {app.kubernetes.io/name: karpenter}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector:
      matchLabels: {app.kubernetes.io/name: karpenter}
