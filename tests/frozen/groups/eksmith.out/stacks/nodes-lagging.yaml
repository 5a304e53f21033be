AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: the node group lagging"
Metadata:
  eksmith:
    format: 1
    cluster: groups
    step: nodes-lagging
    needs:
      - cluster
      - network
    inputs:
      ClusterCertificateAuthorityData:
        step: cluster
        output: ClusterCertificateAuthorityData
      ClusterEndpoint:
        step: cluster
        output: ClusterEndpoint
      ClusterSecurityGroupId:
        step: cluster
        output: ClusterSecurityGroupId
      NetworkPublicSubnetA:
        step: network
        output: PublicSubnetA
      NetworkPublicSubnetB:
        step: network
        output: PublicSubnetB
      NetworkPublicSubnetD:
        step: network
        output: PublicSubnetD
    group:
      name: lagging
      managed: true
      version: "1.35"
      min: 2
      max: 2
      initial: 2
      update:
        strategy: manual
        maxUnavailable: 1
        drainTimeoutSeconds: 900
Parameters:
  ClusterCertificateAuthorityData:
    Type: String
    Description: The output ClusterCertificateAuthorityData of cluster
  ClusterEndpoint:
    Type: String
    Description: The output ClusterEndpoint of cluster
  ClusterSecurityGroupId:
    Type: String
    Description: The output ClusterSecurityGroupId of cluster
  HeldTemplateVersion:
    Type: String
    Default: ""
    Description: The launch template version that nodes stay on; empty is the latest
  NetworkPublicSubnetA:
    Type: String
    Description: The output PublicSubnetA of network
  NetworkPublicSubnetB:
    Type: String
    Description: The output PublicSubnetB of network
  NetworkPublicSubnetD:
    Type: String
    Description: The output PublicSubnetD of network
Conditions:
  HoldsVersion:
    Fn::Not:
      - Fn::Equals:
          - Ref: HeldTemplateVersion
          - ""
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: ec2.amazonaws.com
            Action:
              - sts:AssumeRole
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSWorkerNodePolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKS_CNI_Policy
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: eksmith:node-group
          Value: lagging
        - Key: team
          Value: platform
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-0042b70823135276a
        MetadataOptions:
          HttpEndpoint: enabled
          HttpTokens: required
          HttpPutResponseHopLimit: 1
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              VolumeSize: 200
              VolumeType: gp3
              Iops: 4000
              Throughput: 250
              Encrypted: true
              DeleteOnTermination: true
        SecurityGroupIds:
          - Ref: ClusterSecurityGroupId
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - Key: Name
                Value: groups-lagging
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: lagging
              - Key: team
                Value: platform
          - ResourceType: volume
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: lagging
              - Key: team
                Value: platform
          - ResourceType: network-interface
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: lagging
              - Key: team
                Value: platform
        UserData:
          Fn::Base64:
            Fn::Sub: |
              MIME-Version: 1.0
              Content-Type: multipart/mixed; boundary="EKSMITH-1-PART"

              --EKSMITH-1-PART
              Content-Type: application/node.eks.aws

              apiVersion: node.eks.aws/v1alpha1
              kind: NodeConfig
              spec:
                cluster:
                  name: groups
                  apiServerEndpoint: ${ClusterEndpoint}
                  certificateAuthority: ${ClusterCertificateAuthorityData}
                  cidr: 172.20.0.0/16
                kubelet:
                  flags:
                    - "--node-labels=eksmith/node-group=lagging"
                  config:
                    imageGCHighThresholdPercent: 90

              --EKSMITH-1-PART
              Content-Type: text/x-shellscript; charset="utf-8"

              #!/bin/bash
              echo "${!HOSTNAME}" > /var/log/booted

              --EKSMITH-1-PART--
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: eksmith:cluster
              Value: groups
            - Key: eksmith:node-group
              Value: lagging
            - Key: team
              Value: platform
  Group:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: groups
      NodeRole:
        Fn::GetAtt:
          - Role
          - Arn
      Subnets:
        - Ref: NetworkPublicSubnetA
        - Ref: NetworkPublicSubnetB
        - Ref: NetworkPublicSubnetD
      CapacityType: SPOT
      InstanceTypes:
        - m6i.large
        - m5.large
      LaunchTemplate:
        Id:
          Ref: LaunchTemplate
        Version:
          Fn::If:
            - HoldsVersion
            - Ref: HeldTemplateVersion
            - Fn::GetAtt:
                - LaunchTemplate
                - LatestVersionNumber
      ScalingConfig:
        MinSize: 2
        MaxSize: 2
        DesiredSize: 2
      UpdateConfig:
        MaxUnavailable: 1
        UpdateStrategy: MINIMAL
      Labels:
        eksmith/node-group: lagging
      Tags:
        eksmith:cluster: groups
        eksmith:node-group: lagging
        team: platform
Outputs:
  GroupName:
    Value:
      Fn::GetAtt:
        - Group
        - NodegroupName
