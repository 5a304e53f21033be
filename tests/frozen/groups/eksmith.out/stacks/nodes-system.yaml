AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: the node group system"
Metadata:
  eksmith:
    format: 1
    cluster: groups
    step: nodes-system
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
      NetworkPrivateSubnetA:
        step: network
        output: PrivateSubnetA
      NetworkPrivateSubnetB:
        step: network
        output: PrivateSubnetB
      NetworkPrivateSubnetD:
        step: network
        output: PrivateSubnetD
    group:
      name: system
      managed: true
      version: "1.36"
      min: 2
      max: 4
      initial: 3
      update:
        strategy: surge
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
  DesiredSize:
    Type: String
    Default: ""
    Description: How many nodes to run now; empty leaves that to the autoscaler
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
  NetworkPrivateSubnetB:
    Type: String
    Description: The output PrivateSubnetB of network
  NetworkPrivateSubnetD:
    Type: String
    Description: The output PrivateSubnetD of network
Conditions:
  SetsSize:
    Fn::Not:
      - Fn::Equals:
          - Ref: DesiredSize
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
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKS_CNI_Policy
      Policies:
        - PolicyName: statements
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Action:
                  - s3:GetObject
                Effect: Allow
                Resource:
                  - arn:aws:s3:::example/*
      Tags:
        - Key: cost
          Value: shared
        - Key: eksmith:cluster
          Value: groups
        - Key: eksmith:node-group
          Value: system
        - Key: team
          Value: platform
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-02cf7901240103c40
        MetadataOptions:
          HttpEndpoint: enabled
          HttpTokens: required
          HttpPutResponseHopLimit: 2
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              VolumeType: gp3
              Encrypted: true
              DeleteOnTermination: true
          - DeviceName: /dev/xvdb
            Ebs:
              VolumeSize: 100
              VolumeType: gp3
              Encrypted: true
              DeleteOnTermination: true
        SecurityGroupIds:
          - Ref: ClusterSecurityGroupId
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - Key: Name
                Value: groups-system
              - Key: cost
                Value: shared
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: system
              - Key: team
                Value: platform
          - ResourceType: volume
            Tags:
              - Key: cost
                Value: shared
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: system
              - Key: team
                Value: platform
          - ResourceType: network-interface
            Tags:
              - Key: cost
                Value: shared
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: system
              - Key: team
                Value: platform
        UserData:
          Fn::Base64:
            Fn::Sub: |
              [settings.kernel.sysctl]
              "vm.max_map_count" = "262144"

              [settings.kubernetes]
              api-server = "${ClusterEndpoint}"
              cluster-certificate = "${ClusterCertificateAuthorityData}"
              cluster-dns-ip = "172.20.0.10"
              cluster-name = "groups"
              max-pods = 25

              [settings.kubernetes.node-labels]
              "eksmith/node-group" = "system"
              "example.com/tier" = "system"
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: cost
              Value: shared
            - Key: eksmith:cluster
              Value: groups
            - Key: eksmith:node-group
              Value: system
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
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
        - Ref: NetworkPrivateSubnetD
      CapacityType: ON_DEMAND
      InstanceTypes:
        - m7g.xlarge
        - m7g.large
        - m6g.xlarge
        - m6g.large
        - t4g.xlarge
        - t4g.large
      LaunchTemplate:
        Id:
          Ref: LaunchTemplate
        Version:
          Fn::GetAtt:
            - LaunchTemplate
            - LatestVersionNumber
      ScalingConfig:
        MinSize: 2
        MaxSize: 4
        DesiredSize:
          Fn::If:
            - SetsSize
            - Ref: DesiredSize
            - Ref: AWS::NoValue
      UpdateConfig:
        MaxUnavailable: 1
        UpdateStrategy: DEFAULT
      NodeRepairConfig:
        Enabled: true
      Labels:
        eksmith/node-group: system
        example.com/tier: system
      Tags:
        cost: shared
        eksmith:cluster: groups
        eksmith:node-group: system
        team: platform
Outputs:
  GroupName:
    Value:
      Fn::GetAtt:
        - Group
        - NodegroupName
