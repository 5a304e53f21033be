AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster minimal: the add-on vpc-cni"
Metadata:
  eksmith:
    format: 1
    cluster: minimal
    step: addon-vpc-cni
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: minimal
      AddonName: vpc-cni
      AddonVersion: v1.21.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: minimal
