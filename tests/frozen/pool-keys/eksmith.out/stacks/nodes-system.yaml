AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: the node group system"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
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
    group:
      name: system
      managed: true
      version: "1.36"
      min: 2
      max: 2
      initial: 2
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
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
  NetworkPrivateSubnetB:
    Type: String
    Description: The output PrivateSubnetB of network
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
          Value: keyed
        - Key: eksmith:node-group
          Value: system
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-0c335f00240103c40
        MetadataOptions:
          HttpEndpoint: enabled
          HttpTokens: required
          HttpPutResponseHopLimit: 1
          InstanceMetadataTags: disabled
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
                Value: keyed-system
              - Key: eksmith:cluster
                Value: keyed
              - Key: eksmith:node-group
                Value: system
          - ResourceType: volume
            Tags:
              - Key: eksmith:cluster
                Value: keyed
              - Key: eksmith:node-group
                Value: system
          - ResourceType: network-interface
            Tags:
              - Key: eksmith:cluster
                Value: keyed
              - Key: eksmith:node-group
                Value: system
        UserData:
          Fn::Base64:
            Fn::Sub: |
              [settings.kubernetes]
              api-server = "${ClusterEndpoint}"
              cluster-certificate = "${ClusterCertificateAuthorityData}"
              cluster-dns-ip = "172.20.0.10"
              cluster-name = "keyed"

              [settings.kubernetes.node-labels]
              "eksmith/node-group" = "system"
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: eksmith:cluster
              Value: keyed
            - Key: eksmith:node-group
              Value: system
  Group:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: keyed
      NodeRole:
        Fn::GetAtt:
          - Role
          - Arn
      Subnets:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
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
        MinSize: 2
        MaxSize: 2
        DesiredSize: 2
      UpdateConfig:
        MaxUnavailable: 1
        UpdateStrategy: DEFAULT
      Labels:
        eksmith/node-group: system
      Tags:
        eksmith:cluster: keyed
        eksmith:node-group: system
Outputs:
  GroupName:
    Value:
      Fn::GetAtt:
        - Group
        - NodegroupName
