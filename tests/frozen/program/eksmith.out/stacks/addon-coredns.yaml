AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster program: the add-on coredns"
Metadata:
  eksmith:
    format: 1
    cluster: program
    step: addon-coredns
    needs:
      - cluster
      - fargate
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: program
      AddonName: coredns
      AddonVersion: v1.13.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      ConfigurationValues: '{"replicaCount":3}'
      Tags:
        - Key: eksmith:cluster
          Value: program
