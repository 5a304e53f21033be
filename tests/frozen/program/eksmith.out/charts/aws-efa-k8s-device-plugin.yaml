image:
  repository: 602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin
supportedInstanceLabels:
  keys:
    - eksmith/efa
  values:
    - "true"
tolerations:
  - effect: NoSchedule
    key: nvidia.com/gpu
    operator: Exists
  - key: CriticalAddonsOnly
    operator: Exists
