AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: the add-on coredns"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
    step: addon-coredns
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: workloads
      AddonName: coredns
      AddonVersion: v1.13.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      ConfigurationValues: '{"replicaCount":3}'
      Tags:
        - Key: eksmith:cluster
          Value: workloads
