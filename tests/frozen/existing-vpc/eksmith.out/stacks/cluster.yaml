AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster existing: its control plane"
Metadata:
  eksmith:
    format: 1
    cluster: existing
    step: cluster
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Name: existing
      Version: "1.36"
      RoleArn: arn:aws:iam::111122223333:role/control-plane
      AccessConfig:
        AuthenticationMode: API
        BootstrapClusterCreatorAdminPermissions: true
      BootstrapSelfManagedAddons: false
      ResourcesVpcConfig:
        SubnetIds:
          - subnet-0a88c82d03a02f9c8
          - subnet-09bac2641d2dab446
        EndpointPublicAccess: true
        EndpointPrivateAccess: true
      KubernetesNetworkConfig:
        IpFamily: ipv4
        ServiceIpv4Cidr: 172.20.0.0/16
      EncryptionConfig:
        - Provider:
            KeyArn: arn:aws:kms:us-west-2:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
          Resources:
            - secrets
      Logging:
        ClusterLogging:
          EnabledTypes: []
      Tags:
        - Key: eksmith:cluster
          Value: existing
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
