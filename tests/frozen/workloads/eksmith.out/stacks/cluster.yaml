AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: its control plane"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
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
      Tags:
        - Key: eksmith:cluster
          Value: workloads
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Name: workloads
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
      Logging:
        ClusterLogging:
          EnabledTypes: []
      Tags:
        - Key: eksmith:cluster
          Value: workloads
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
