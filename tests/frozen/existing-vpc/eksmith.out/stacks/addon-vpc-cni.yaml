AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster existing: the add-on vpc-cni"
Metadata:
  eksmith:
    format: 1
    cluster: existing
    step: addon-vpc-cni
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: existing
      AddonName: vpc-cni
      AddonVersion: v1.21.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: existing
