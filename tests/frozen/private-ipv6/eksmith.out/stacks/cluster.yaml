AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster private: its control plane"
Metadata:
  eksmith:
    format: 1
    cluster: private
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
      PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSClusterPolicy
      Tags:
        - Key: eksmith:cluster
          Value: private
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Name: private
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
        EndpointPublicAccess: false
        EndpointPrivateAccess: true
      KubernetesNetworkConfig:
        IpFamily: ipv6
      Logging:
        ClusterLogging:
          EnabledTypes: []
      DeletionProtection: true
      Tags:
        - Key: eksmith:cluster
          Value: private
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
  ClusterKubernetesNetworkConfigServiceIpv6Cidr:
    Value:
      Fn::GetAtt:
        - Cluster
        - KubernetesNetworkConfig.ServiceIpv6Cidr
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
