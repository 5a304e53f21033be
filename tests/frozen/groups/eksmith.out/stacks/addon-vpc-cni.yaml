AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: the add-on vpc-cni"
Metadata:
  eksmith:
    format: 1
    cluster: groups
    step: addon-vpc-cni
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: groups
      AddonName: vpc-cni
      AddonVersion: v1.21.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      ConfigurationValues: '{"enableWindowsIpam":"true"}'
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
