AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs: its control plane"
Metadata:
  eksmith:
    format: 1
    cluster: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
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
      NetworkPrivateSubnetC:
        step: network
        output: PrivateSubnetC
Parameters:
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
  NetworkPrivateSubnetB:
    Type: String
    Description: The output PrivateSubnetB of network
  NetworkPrivateSubnetC:
    Type: String
    Description: The output PrivateSubnetC of network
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
      Tags:
        - Key: eksmith:cluster
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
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
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Name: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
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
          - Ref: NetworkPrivateSubnetC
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
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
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
