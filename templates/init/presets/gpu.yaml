apiVersion: eksmith/v1
name: {{ name }}
region: {{ region }}
version: "1.36"
controlPlane:
  secretsEncryption: true
nodeGroups:
  system:
    instanceTypes: [m6i.large]
    size: {min: 2, max: 4}
  gpu:
    type: selfManaged
    instanceTypes: [p5.48xlarge]
    size: 2
    taints:
      - {key: nvidia.com/gpu, effect: NoSchedule}
    launchTemplate:
      efa: true
      volume: {size: 500}
