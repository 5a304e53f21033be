# A pool with open types, an EFA and a key of the cluster's own, on Karpenter beside Auto Mode.
apiVersion: eksmith/v1
name: keyed
region: us-west-2
version: "1.36"
network: {zones: [us-west-2a, us-west-2b]}
autoMode: true
nodeGroups:
  system: {instanceTypes: [m6i.large], size: 2}
karpenter: {version: 1.14.1}
nodePools:
  train:
    type: karpenter
    launchTemplate:
      efa: true
      volume: {kmsKey: {eksmith.ref: resources.DiskKey.Arn}}
resources:
  DiskKey: {Type: "AWS::KMS::Key", DeletionPolicy: Retain, Properties: {EnableKeyRotation: true}}
