AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster program: who may use it"
Metadata:
  eksmith:
    format: 1
    cluster: program
    step: access
    needs:
      - cluster
Resources:
  EntryOperatorsFCB0231C:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: program
      PrincipalArn: arn:aws:iam::111122223333:role/operators
      Type: STANDARD
      AccessPolicies:
        - PolicyArn:
            Fn::Sub: arn:${AWS::Partition}:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy
          AccessScope:
            Type: cluster
      Tags:
        - Key: eksmith:cluster
          Value: program
