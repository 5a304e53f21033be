AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: the add-on aws-ebs-csi-driver"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
    step: addon-aws-ebs-csi-driver
    needs:
      - addon-eks-pod-identity-agent
      - cluster
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: pods.eks.amazonaws.com
            Action:
              - sts:AssumeRole
              - sts:TagSession
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy
      Tags:
        - Key: eksmith:cluster
          Value: workloads
  Addon:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: workloads
      AddonName: aws-ebs-csi-driver
      AddonVersion: v1.55.1-eksbuild.1
      ResolveConflicts: OVERWRITE
      PodIdentityAssociations:
        - ServiceAccount: ebs-csi-controller-sa
          RoleArn:
            Fn::GetAtt:
              - Role
              - Arn
      Tags:
        - Key: eksmith:cluster
          Value: workloads
