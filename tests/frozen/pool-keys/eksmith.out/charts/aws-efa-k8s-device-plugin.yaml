image:
  repository: 602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin
resources:
  limits:
    vpc.amazonaws.com/efa: "0"
  requests:
    vpc.amazonaws.com/efa: "0"
supportedInstanceLabels:
  keys:
    - eksmith/efa
  values:
    - "true"
tolerations:
  - key: CriticalAddonsOnly
    operator: Exists
