AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster karpenter: who may use it"
Metadata:
  eksmith:
    format: 1
    cluster: karpenter
    step: access
    needs:
      - cluster
    inputs:
      ClusterOpenIdConnectIssuerUrl:
        step: cluster
        output: ClusterOpenIdConnectIssuerUrl
Parameters:
  ClusterOpenIdConnectIssuerUrl:
    Type: String
    Description: The output ClusterOpenIdConnectIssuerUrl of cluster
Resources:
  OidcProvider:
    Type: AWS::IAM::OIDCProvider
    Properties:
      Url:
        Ref: ClusterOpenIdConnectIssuerUrl
      ClientIdList:
        - sts.amazonaws.com
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
Outputs:
  OidcProvider:
    Value:
      Ref: OidcProvider
