devicePlugin:
  image:
    repository: public.ecr.aws/neuron/neuron-device-plugin
  nodeSelector: {}
  affinity: {}
  tolerations:
    - {key: aws.amazon.com/neuron, operator: Exists, effect: NoSchedule}
