AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: the add-on eks-pod-identity-agent"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: addon-eks-pod-identity-agent
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: keyed
      AddonName: eks-pod-identity-agent
      AddonVersion: v1.3.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: keyed
