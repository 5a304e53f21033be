AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster karpenter: the add-on coredns"
Metadata:
  eksmith:
    format: 1
    cluster: karpenter
    step: addon-coredns
    needs:
      - cluster
      - fargate
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: karpenter
      AddonName: coredns
      AddonVersion: v1.13.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      ConfigurationValues: '{"computeType":"Fargate"}'
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
