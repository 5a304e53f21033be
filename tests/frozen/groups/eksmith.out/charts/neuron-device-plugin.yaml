devicePlugin:
  tolerations:
    - key: CriticalAddonsOnly
      operator: Exists
npd:
  enabled: false
