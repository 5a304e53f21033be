apiVersion: eksmith/v1
name: {{ name }}
region: {{ region }}
version: "1.36"
nodeGroups:
  # Karpenter itself runs here.
  system:
    instanceTypes: [m6i.large]
    size: 2
karpenter:
  version: 1.14.1
nodePools:
  default:
    capacity: [spot, onDemand]
    limits: {cpu: 1000}
