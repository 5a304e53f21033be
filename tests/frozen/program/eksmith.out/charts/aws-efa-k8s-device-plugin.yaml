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
