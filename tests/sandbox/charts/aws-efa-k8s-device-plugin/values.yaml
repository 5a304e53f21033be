image:
  repository: 602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin
nodeSelector: {}
resources:
  requests: {cpu: 10m}
supportedInstanceLabels:
  keys: [node.kubernetes.io/instance-type]
  values: [p4d.24xlarge, p5.48xlarge]
tolerations: []
