AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: who may use it"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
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
  EntryDevelopersA54E34ED:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: workloads
      PrincipalArn: arn:aws:iam::111122223333:role/developers
      Type: STANDARD
      Username: developer
      KubernetesGroups:
        - developers
      AccessPolicies:
        - PolicyArn:
            Fn::Sub: arn:${AWS::Partition}:eks::aws:cluster-access-policy/AmazonEKSViewPolicy
          AccessScope:
            Type: namespace
            Namespaces:
              - apps
      Tags:
        - Key: eksmith:cluster
          Value: workloads
  OidcProvider:
    Type: AWS::IAM::OIDCProvider
    Properties:
      Url:
        Ref: ClusterOpenIdConnectIssuerUrl
      ClientIdList:
        - sts.amazonaws.com
      Tags:
        - Key: eksmith:cluster
          Value: workloads
Outputs:
  OidcProvider:
    Value:
      Ref: OidcProvider
