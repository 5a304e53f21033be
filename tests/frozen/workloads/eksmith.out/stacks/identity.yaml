AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: its OpenID Connect providers"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
    step: identity
    needs:
      - access
      - cluster
Resources:
  ProviderStaff15622065:
    Type: AWS::EKS::IdentityProviderConfig
    Properties:
      ClusterName: workloads
      IdentityProviderConfigName: staff
      Type: oidc
      Oidc:
        IssuerUrl: https://login.example.com
        ClientId: kubernetes
      Tags:
        - Key: eksmith:cluster
          Value: workloads
