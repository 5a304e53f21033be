controller:
  resources:
    limits:
      cpu: "1"
      memory: 1Gi
    requests:
      cpu: "1"
      memory: 1Gi
dnsPolicy: Default
logLevel: debug
serviceAccount:
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/eksmith-karpenter-eu-west-1-karpenter-fb7e8aa0
  name: karpenter
settings:
  clusterName: karpenter
  interruptionQueue: eksmith-karpenter-karpenter
