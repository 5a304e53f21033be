AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: the add-on coredns"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: addon-coredns
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: keyed
      AddonName: coredns
      AddonVersion: v1.13.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: keyed
