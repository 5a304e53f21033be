controller:
  resources:
    limits:
      cpu: "1"
      memory: 1Gi
    requests:
      cpu: "1"
      memory: 1Gi
dnsPolicy: Default
serviceAccount:
  name: karpenter
settings:
  clusterName: keyed
  featureGates:
    nodeOverlay: true
  interruptionQueue: eksmith-keyed-karpenter
