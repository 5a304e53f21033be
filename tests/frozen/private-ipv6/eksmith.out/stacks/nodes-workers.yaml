AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster private: the node group workers"
Metadata:
  eksmith:
    format: 1
    cluster: private
    step: nodes-workers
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
      ClusterKubernetesNetworkConfigServiceIpv6Cidr:
        step: cluster
        output: ClusterKubernetesNetworkConfigServiceIpv6Cidr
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
      name: workers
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
  ClusterKubernetesNetworkConfigServiceIpv6Cidr:
    Type: String
    Description: The output ClusterKubernetesNetworkConfigServiceIpv6Cidr of cluster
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
      PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSWorkerNodePolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
      Policies:
        - PolicyName: vpcCni
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - ec2:AssignIpv6Addresses
                  - ec2:DescribeInstances
                  - ec2:DescribeInstanceTypes
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:DescribeTags
                Resource:
                  - "*"
              - Effect: Allow
                Action:
                  - ec2:CreateTags
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:*:*:network-interface/*
      Tags:
        - Key: eksmith:cluster
          Value: private
        - Key: eksmith:node-group
          Value: workers
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-08153500240103c40
        MetadataOptions:
          HttpEndpoint: enabled
          HttpTokens: required
          HttpPutResponseHopLimit: 1
          HttpProtocolIpv6: enabled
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
                Value: private-workers
              - Key: eksmith:cluster
                Value: private
              - Key: eksmith:node-group
                Value: workers
          - ResourceType: volume
            Tags:
              - Key: eksmith:cluster
                Value: private
              - Key: eksmith:node-group
                Value: workers
          - ResourceType: network-interface
            Tags:
              - Key: eksmith:cluster
                Value: private
              - Key: eksmith:node-group
                Value: workers
        UserData:
          Fn::Base64:
            Fn::Sub:
              - |
                [settings.kubernetes]
                api-server = "${ClusterEndpoint}"
                cluster-certificate = "${ClusterCertificateAuthorityData}"
                cluster-dns-ip = "${Value1}a"
                cluster-name = "private"
                max-pods = 110

                [settings.kubernetes.node-labels]
                "eksmith/node-group" = "workers"
              - Value1:
                  Fn::Select:
                    - 0
                    - Fn::Split:
                        - /
                        - Ref: ClusterKubernetesNetworkConfigServiceIpv6Cidr
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: eksmith:cluster
              Value: private
            - Key: eksmith:node-group
              Value: workers
  Group:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: private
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
        eksmith/node-group: workers
      Tags:
        eksmith:cluster: private
        eksmith:node-group: workers
Outputs:
  GroupName:
    Value:
      Fn::GetAtt:
        - Group
        - NodegroupName
