AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: the service account apps/reader"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
    step: account-apps.reader
    needs:
      - cluster
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: eksmith-workloads-us-west-2-apps-reader-9de11603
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
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonS3ReadOnlyAccess
      Tags:
        - Key: eksmith:cluster
          Value: workloads
  Identity:
    Type: AWS::EKS::PodIdentityAssociation
    Properties:
      ClusterName: workloads
      Namespace: apps
      ServiceAccount: reader
      RoleArn:
        Fn::GetAtt:
          - Role
          - Arn
      Tags:
        - Key: eksmith:cluster
          Value: workloads
