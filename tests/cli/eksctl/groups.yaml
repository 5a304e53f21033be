apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: groups
  region: us-west-2
  version: "1.35"
  tags: {team: platform}
availabilityZones: [us-west-2a, us-west-2b]
vpc:
  cidr: 10.20.0.0/16
  nat: {gateway: HighlyAvailable}
  clusterEndpoints: {privateAccess: true}
  publicAccessCIDRs: [1.2.3.0/24]

managedNodeGroups:
  - name: web
    instanceTypes: [m6i.large, m5.large]
    spot: true
    minSize: 1
    desiredCapacity: 3
    maxSize: 6
    labels: {tier: web, version: 1.10}
    taints:
      - {key: web, value: "true", effect: PreferNoSchedule}
    tags: {cost: web}
    instancePrefix: shop
    instanceName: front
    releaseVersion: 1.35.2-20260714
    updateConfig: {maxUnavailablePercentage: 25}
    nodeRepairConfig:
      enabled: true
      maxUnhealthyNodeThresholdCount: 2
      maxParallelNodesRepairedPercentage: 30
      nodeRepairConfigOverrides:
        - nodeMonitoringCondition: NetworkingReady
          nodeUnhealthyReason: InterfaceNotUp
          minRepairWaitTimeMins: 20
          repairAction: Reboot
    ssh: {publicKeyName: ops}
    capacityReservation: {capacityReservationPreference: none}
    overrideBootstrapCommand: |
      apiVersion: node.eks.aws/v1alpha1
      kind: NodeConfig
      spec:
        instance: {localStorage: {strategy: RAID0}}
        kubelet:
          config: {shutdownGracePeriod: 30s}
          flags: [--node-labels=disk=local]
  - name: gpu
    instanceType: p5.48xlarge
    privateNetworking: true
    availabilityZones: [us-west-2b]
    efaEnabled: true
    placement: {groupName: training}
    capacityReservation:
      capacityReservationTarget: {capacityReservationID: cr-0123456789abcdef0}
    instanceMarketOptions: {marketType: capacity-block}
    disablePodIMDS: true
  - name: templated
    launchTemplate: {id: lt-0123456789abcdef0, version: "4"}
  - name: windows
    amiFamily: WindowsServer2022FullContainer

nodeGroups:
  - name: batch
    privateNetworking: true
    minSize: 0
    maxSize: 20
    instancesDistribution:
      instanceTypes: [c6i.xlarge, c5.xlarge]
      onDemandBaseCapacity: 1
      onDemandPercentageAboveBaseCapacity: 25
      spotInstancePools: 3
      maxPrice: 0.10
      capacityRebalance: true
    labels: {work: batch}
    taints: {batch: "true:NoSchedule"}
    propagateASGTags: true
    volumeSize: 200
    volumeIOPS: 6000
    volumeThroughput: 250
    volumeKmsKeyID: arn:aws:kms:us-west-2:111122223333:key/11111111-2222-3333-4444-555555555555
    additionalVolumes:
      - {volumeName: /dev/sdf, volumeType: io2, volumeEncrypted: false}
    targetGroupARNs: ["arn:aws:elasticloadbalancing:us-west-2:111122223333:targetgroup/batch/0123456789abcdef"]
    classicLoadBalancerNames: [legacy]
    asgSuspendProcesses: [AZRebalance]
    asgMetricsCollection:
      - metrics: [GroupInServiceInstances]
    enableDetailedMonitoring: true
    enclaveEnabled: true
    maxPodsPerNode: 40
    clusterDNS: 169.254.20.10
    kubeletExtraConfig: {kubeReserved: {cpu: 300m}}
    preBootstrapCommands: ['for n in 1 2; do echo "${n}"; done']
    ssh: {publicKeyPath: ops.pub}
    iam:
      instanceRoleName: batch-nodes
      instanceRolePermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      attachPolicyARNs: ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]
      attachPolicy:
        Statement: [{Effect: Allow, Action: "sqs:ReceiveMessage", Resource: "*"}]
      withAddonPolicies: {autoScaler: true, ebs: true}
  - name: chosen
    amiFamily: Bottlerocket
    instanceSelector: {vCPUs: 4, memory: 16GiB, cpuArchitecture: arm64}
    bottlerocket:
      enableAdminContainer: true
      settings: {motd: hello}
    additionalVolumes:
      - {volumeName: /dev/xvda, volumeSize: 8}
  - name: burst
    instanceType: t3.large
    cpuCredits: standard
    ami: ami-0123456789abcdef0
