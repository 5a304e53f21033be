AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: the node group windows"
Metadata:
  eksmith:
    format: 1
    cluster: groups
    step: nodes-windows
    needs:
      - cluster
      - network
    inputs:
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
      name: windows
      managed: true
      version: "1.36"
      min: 1
      max: 1
      initial: 1
      update:
        strategy: surge
        maxUnavailable: 1
        drainTimeoutSeconds: 900
Parameters:
  ClusterSecurityGroupId:
    Type: String
    Description: The output ClusterSecurityGroupId of cluster
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
  NetworkPrivateSubnetB:
    Type: String
    Description: The output PrivateSubnetB of network
  NetworkPrivateSubnetD:
    Type: String
    Description: The output PrivateSubnetD of network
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
          Value: windows
        - Key: team
          Value: platform
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpEndpoint: enabled
          HttpTokens: required
          HttpPutResponseHopLimit: 1
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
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
                Value: groups-windows
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: windows
              - Key: team
                Value: platform
          - ResourceType: volume
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: windows
              - Key: team
                Value: platform
          - ResourceType: network-interface
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: windows
              - Key: team
                Value: platform
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: eksmith:cluster
              Value: groups
            - Key: eksmith:node-group
              Value: windows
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
      AmiType: WINDOWS_CORE_2022_x86_64
      Version: "1.36"
      CapacityType: ON_DEMAND
      InstanceTypes:
        - m6i.large
      LaunchTemplate:
        Id:
          Ref: LaunchTemplate
        Version:
          Fn::GetAtt:
            - LaunchTemplate
            - LatestVersionNumber
      ScalingConfig:
        MinSize: 1
        MaxSize: 1
        DesiredSize: 1
      UpdateConfig:
        MaxUnavailable: 1
        UpdateStrategy: DEFAULT
      Labels:
        eksmith/node-group: windows
      Tags:
        eksmith:cluster: groups
        eksmith:node-group: windows
        team: platform
Outputs:
  GroupName:
    Value:
      Fn::GetAtt:
        - Group
        - NodegroupName
