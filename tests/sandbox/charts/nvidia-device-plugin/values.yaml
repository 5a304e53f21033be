image:
  repository: nvcr.io/nvidia/k8s-device-plugin
nodeSelector: {}
affinity: {}
tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
