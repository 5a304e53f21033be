AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster minimal: the add-on coredns"
Metadata:
  eksmith:
    format: 1
    cluster: minimal
    step: addon-coredns
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: minimal
      AddonName: coredns
      AddonVersion: v1.13.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: minimal
