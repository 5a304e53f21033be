AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: its control plane"
Metadata:
  eksmith:
    format: 1
    cluster: groups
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
      NetworkPrivateSubnetD:
        step: network
        output: PrivateSubnetD
Parameters:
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
  SecretsKey:
    Type: AWS::KMS::Key
    Properties:
      Description: Encrypts the Secrets of the EKS cluster groups
      EnableKeyRotation: true
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              AWS:
                Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:root
            Action:
              - kms:*
            Resource:
              - "*"
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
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
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSVPCResourceController
      Policies:
        - PolicyName: statements
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Action:
                  - kms:Decrypt
                  - kms:DescribeKey
                  - kms:Encrypt
                  - kms:ListGrants
                Effect: Allow
                Resource:
                  - Fn::GetAtt:
                      - SecretsKey
                      - Arn
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
  LogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: /aws/eks/groups/cluster
      RetentionInDays: 30
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Name: groups
      Version: "1.36"
      RoleArn:
        Fn::GetAtt:
          - ClusterRole
          - Arn
      AccessConfig:
        AuthenticationMode: API_AND_CONFIG_MAP
        BootstrapClusterCreatorAdminPermissions: true
      BootstrapSelfManagedAddons: false
      ResourcesVpcConfig:
        SubnetIds:
          - Ref: NetworkPrivateSubnetA
          - Ref: NetworkPrivateSubnetB
          - Ref: NetworkPrivateSubnetD
        EndpointPublicAccess: true
        EndpointPrivateAccess: true
        PublicAccessCidrs:
          - 1.2.3.0/24
      KubernetesNetworkConfig:
        IpFamily: ipv4
        ServiceIpv4Cidr: 172.20.0.0/16
      EncryptionConfig:
        - Provider:
            KeyArn:
              Fn::GetAtt:
                - SecretsKey
                - Arn
          Resources:
            - secrets
      Logging:
        ClusterLogging:
          EnabledTypes:
            - Type: api
            - Type: audit
      UpgradePolicy:
        SupportType: STANDARD
      ZonalShiftConfig:
        Enabled: true
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
    DependsOn:
      - LogGroup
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
