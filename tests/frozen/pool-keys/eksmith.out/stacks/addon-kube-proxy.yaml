AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: the add-on kube-proxy"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: addon-kube-proxy
    needs:
      - cluster
Resources:
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: keyed
      AddonName: kube-proxy
      AddonVersion: v1.36.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      Tags:
        - Key: eksmith:cluster
          Value: keyed
