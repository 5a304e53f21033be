AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: the add-on vpc-cni"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: addon-vpc-cni
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: keyed
      AddonName: vpc-cni
      AddonVersion: v1.21.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: keyed
