AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: its control plane"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: cluster
    needs:
      - network
    inputs:
      NetworkPrivateSubnetA:
        step: network
        output: PrivateSubnetA
      NetworkPrivateSubnetB:
        step: network
        output: PrivateSubnetB
Parameters:
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
  NetworkPrivateSubnetB:
    Type: String
    Description: The output PrivateSubnetB of network
Resources:
  ClusterRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: eks.amazonaws.com
            Action:
              - sts:AssumeRole
              - sts:TagSession
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSClusterPolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSBlockStoragePolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSComputePolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSLoadBalancingPolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSNetworkingPolicy
      Policies:
        - PolicyName: statements
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Action:
                  - ec2:CreateFleet
                  - ec2:CreateLaunchTemplate
                  - ec2:RunInstances
                Condition:
                  StringEquals:
                    aws:RequestTag/eks:eks-cluster-name: keyed
                  StringLike:
                    aws:RequestTag/eks:kubernetes-node-class-name: "*"
                    aws:RequestTag/eks:kubernetes-node-pool-name: "*"
                Effect: Allow
                Resource:
                  - "*"
              - Action:
                  - ec2:CreateNetworkInterface
                Condition:
                  StringEquals:
                    aws:RequestTag/eks:eks-cluster-name: keyed
                  StringLike:
                    aws:RequestTag/eks:kubernetes-cni-node-name: "*"
                Effect: Allow
                Resource:
                  - "*"
              - Action:
                  - ec2:CreateSnapshot
                  - ec2:CreateVolume
                Condition:
                  StringEquals:
                    aws:RequestTag/eks:eks-cluster-name: keyed
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:*:*:volume/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:*:*:snapshot/*
              - Action:
                  - elasticloadbalancing:CreateListener
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:CreateRule
                  - elasticloadbalancing:CreateTargetGroup
                  - ec2:CreateSecurityGroup
                  - shield:CreateProtection
                Condition:
                  StringEquals:
                    aws:RequestTag/eks:eks-cluster-name: keyed
                Effect: Allow
                Resource:
                  - "*"
              - Action:
                  - shield:TagResource
                Condition:
                  StringEquals:
                    aws:RequestTag/eks:eks-cluster-name: keyed
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:shield::*:protection/*
      Tags:
        - Key: eksmith:cluster
          Value: keyed
  AutoNodeRole:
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
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSWorkerNodeMinimalPolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
      Tags:
        - Key: eksmith:cluster
          Value: keyed
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Name: keyed
      Version: "1.36"
      RoleArn:
        Fn::GetAtt:
          - ClusterRole
          - Arn
      AccessConfig:
        AuthenticationMode: API
        BootstrapClusterCreatorAdminPermissions: true
      BootstrapSelfManagedAddons: false
      ResourcesVpcConfig:
        SubnetIds:
          - Ref: NetworkPrivateSubnetA
          - Ref: NetworkPrivateSubnetB
        EndpointPublicAccess: true
        EndpointPrivateAccess: true
      KubernetesNetworkConfig:
        IpFamily: ipv4
        ServiceIpv4Cidr: 172.20.0.0/16
        ElasticLoadBalancing:
          Enabled: true
      ComputeConfig:
        Enabled: true
        NodePools:
          - general-purpose
          - system
        NodeRoleArn:
          Fn::GetAtt:
            - AutoNodeRole
            - Arn
      StorageConfig:
        BlockStorage:
          Enabled: true
      Logging:
        ClusterLogging:
          EnabledTypes: []
      Tags:
        - Key: eksmith:cluster
          Value: keyed
Outputs:
  ClusterArn:
    Value:
      Fn::GetAtt:
        - Cluster
        - Arn
  ClusterCertificateAuthorityData:
    Value:
      Fn::GetAtt:
        - Cluster
        - CertificateAuthorityData
  ClusterEndpoint:
    Value:
      Fn::GetAtt:
        - Cluster
        - Endpoint
  ClusterOpenIdConnectIssuerUrl:
    Value:
      Fn::GetAtt:
        - Cluster
        - OpenIdConnectIssuerUrl
  ClusterSecurityGroupId:
    Value:
      Fn::GetAtt:
        - Cluster
        - ClusterSecurityGroupId
