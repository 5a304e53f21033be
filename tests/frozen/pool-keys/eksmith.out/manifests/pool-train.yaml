apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: train
spec:
  amiFamily: Bottlerocket
  amiSelectorTerms:
    - alias: bottlerocket@v1.64.0
  instanceProfile: eksmith-keyed-us-west-2-karpenter-node-c0e9d338
  subnetSelectorTerms:
    - tags:
        eksmith:cluster: keyed
        eksmith:tier: private
  securityGroupSelectorTerms:
    - tags:
        aws:eks:cluster-name: keyed
    - tags:
        eksmith:cluster: keyed
        eksmith:node-pool: train
  placementGroupSelector:
    name: ${pool-train.PlacementGroupA}
  metadataOptions:
    httpEndpoint: enabled
    httpProtocolIPv6: disabled
    httpPutResponseHopLimit: 1
    httpTokens: required
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs:
        volumeSize: 4Gi
        volumeType: gp3
        encrypted: true
        kmsKeyID: ${resources.DiskKeyArn}
        deleteOnTermination: true
    - deviceName: /dev/xvdb
      rootVolume: true
      ebs:
        volumeSize: 100Gi
        volumeType: gp3
        encrypted: true
        kmsKeyID: ${resources.DiskKeyArn}
        deleteOnTermination: true
  userData: |
    [settings.kernel.sysctl]
    "vm.nr_hugepages" = "5128"
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: train
spec:
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized
    consolidateAfter: 1m
  template:
    metadata:
      labels:
        eksmith/efa: "true"
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: train
      requirements:
        - key: kubernetes.io/arch
          operator: In
          values:
            - amd64
        - key: kubernetes.io/os
          operator: In
          values:
            - linux
        - key: karpenter.sh/capacity-type
          operator: In
          values:
            - on-demand
        - key: topology.kubernetes.io/zone
          operator: In
          values:
            - us-west-2a
        - key: node.kubernetes.io/instance-type
          operator: In
          values:
            - c5n.18xlarge
            - c5n.9xlarge
            - c5n.metal
            - c6a.48xlarge
            - c6a.metal
            - c6i.32xlarge
            - c6i.metal
            - c6id.32xlarge
            - c6id.metal
            - c6in.32xlarge
            - c6in.metal
            - c7a.48xlarge
            - c7a.metal-48xl
            - c7i.48xlarge
            - c7i.metal-48xl
            - c8a.48xlarge
            - c8a.metal-48xl
            - c8i.48xlarge
            - c8i.96xlarge
            - c8i.metal-48xl
            - c8i.metal-96xl
            - c8ib.48xlarge
            - c8ib.96xlarge
            - c8ib.metal-48xl
            - c8ib.metal-96xl
            - c8id.48xlarge
            - c8id.96xlarge
            - c8id.metal-48xl
            - c8id.metal-96xl
            - c8in.48xlarge
            - c8in.96xlarge
            - c8in.metal-48xl
            - c8in.metal-96xl
            - dl2q.24xlarge
            - f2.48xlarge
            - g4dn.12xlarge
            - g4dn.16xlarge
            - g4dn.8xlarge
            - g4dn.metal
            - g5.12xlarge
            - g5.16xlarge
            - g5.24xlarge
            - g5.48xlarge
            - g5.8xlarge
            - g6.12xlarge
            - g6.16xlarge
            - g6.24xlarge
            - g6.48xlarge
            - g6.8xlarge
            - g6e.12xlarge
            - g6e.16xlarge
            - g6e.24xlarge
            - g6e.48xlarge
            - g6e.8xlarge
            - g7.12xlarge
            - g7.24xlarge
            - g7.48xlarge
            - g7.8xlarge
            - g7.metal
            - g7e.12xlarge
            - g7e.24xlarge
            - g7e.48xlarge
            - g7e.8xlarge
            - gr6.8xlarge
            - hpc6a.48xlarge
            - hpc6id.32xlarge
            - hpc7a.12xlarge
            - hpc7a.24xlarge
            - hpc7a.48xlarge
            - hpc7a.96xlarge
            - hpc8a.96xlarge
            - i3en.12xlarge
            - i3en.24xlarge
            - i3en.metal
            - i4i.32xlarge
            - i4i.metal
            - i7i.24xlarge
            - i7i.48xlarge
            - i7i.metal-48xl
            - i7ie.48xlarge
            - i7ie.metal-48xl
            - inf1.24xlarge
            - m5dn.24xlarge
            - m5dn.metal
            - m5n.24xlarge
            - m5n.metal
            - m5zn.12xlarge
            - m5zn.metal
            - m6a.48xlarge
            - m6a.metal
            - m6i.32xlarge
            - m6i.metal
            - m6id.32xlarge
            - m6id.metal
            - m6idn.32xlarge
            - m6idn.metal
            - m6in.32xlarge
            - m6in.metal
            - m7a.48xlarge
            - m7a.metal-48xl
            - m7i.48xlarge
            - m7i.metal-48xl
            - m8a.48xlarge
            - m8a.metal-48xl
            - m8azn.24xlarge
            - m8azn.metal-24xl
            - m8i.48xlarge
            - m8i.96xlarge
            - m8i.metal-48xl
            - m8i.metal-96xl
            - m8ib.48xlarge
            - m8ib.96xlarge
            - m8ib.metal-48xl
            - m8ib.metal-96xl
            - m8id.48xlarge
            - m8id.96xlarge
            - m8id.metal-48xl
            - m8id.metal-96xl
            - m8idb.48xlarge
            - m8idb.96xlarge
            - m8idb.metal-48xl
            - m8idb.metal-96xl
            - m8idn.48xlarge
            - m8idn.96xlarge
            - m8idn.metal-48xl
            - m8idn.metal-96xl
            - m8in.48xlarge
            - m8in.96xlarge
            - m8in.metal-48xl
            - m8in.metal-96xl
            - p3dn.24xlarge
            - p4d.24xlarge
            - p4de.24xlarge
            - p5.48xlarge
            - p5.4xlarge
            - p5e.48xlarge
            - p5en.48xlarge
            - p6-b200.48xlarge
            - p6-b300.48xlarge
            - p7-rubin.48xlarge
            - r5dn.24xlarge
            - r5dn.metal
            - r5n.24xlarge
            - r5n.metal
            - r6a.48xlarge
            - r6a.metal
            - r6i.32xlarge
            - r6i.metal
            - r6id.32xlarge
            - r6id.metal
            - r6idn.32xlarge
            - r6idn.metal
            - r6in.32xlarge
            - r6in.metal
            - r7a.48xlarge
            - r7a.metal-48xl
            - r7i.48xlarge
            - r7i.metal-48xl
            - r7iz.32xlarge
            - r7iz.metal-32xl
            - r8a.48xlarge
            - r8a.metal-48xl
            - r8i.48xlarge
            - r8i.96xlarge
            - r8i.metal-48xl
            - r8i.metal-96xl
            - r8ib.48xlarge
            - r8ib.96xlarge
            - r8ib.metal-48xl
            - r8ib.metal-96xl
            - r8id.48xlarge
            - r8id.96xlarge
            - r8id.metal-48xl
            - r8id.metal-96xl
            - r8idb.48xlarge
            - r8idb.96xlarge
            - r8idb.metal-48xl
            - r8idb.metal-96xl
            - r8idn.48xlarge
            - r8idn.96xlarge
            - r8idn.metal-48xl
            - r8idn.metal-96xl
            - r8in.48xlarge
            - r8in.96xlarge
            - r8in.metal-48xl
            - r8in.metal-96xl
            - trn1.32xlarge
            - trn1n.32xlarge
            - trn2.3xlarge
            - trn2.48xlarge
            - trn2u.48xlarge
            - trn3.48xlarge
            - u7i-12tb.224xlarge
            - u7i-6tb.112xlarge
            - u7i-8tb.112xlarge
            - u7in-16tb.224xlarge
            - u7in-24tb.224xlarge
            - u7in-32tb.224xlarge
            - vt1.24xlarge
            - x2idn.32xlarge
            - x2idn.metal
            - x2iedn.32xlarge
            - x2iedn.metal
            - x2iezn.12xlarge
            - x2iezn.metal
            - x8aedz.24xlarge
            - x8aedz.metal-24xl
            - x8i.48xlarge
            - x8i.64xlarge
            - x8i.96xlarge
            - x8i.metal-48xl
            - x8i.metal-96xl
      expireAfter: 720h
---
apiVersion: karpenter.sh/v1alpha1
kind: NodeOverlay
metadata:
  name: train
spec:
  requirements:
    - key: karpenter.sh/nodepool
      operator: In
      values:
        - train
  capacity:
    hugepages-2Mi: 10256Mi
