AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster existing: the add-on coredns"
Metadata:
  eksmith:
    format: 1
    cluster: existing
    step: addon-coredns
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: existing
      AddonName: coredns
      AddonVersion: v1.13.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: existing
