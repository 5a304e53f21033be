AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster karpenter: its Fargate profiles"
Metadata:
  eksmith:
    format: 1
    cluster: karpenter
    step: fargate
    needs:
      - access
      - cluster
      - network
    inputs:
      NetworkPrivateSubnetA:
        step: network
        output: PrivateSubnetA
      NetworkPrivateSubnetB:
        step: network
        output: PrivateSubnetB
      NetworkPrivateSubnetC:
        step: network
        output: PrivateSubnetC
Parameters:
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
  NetworkPrivateSubnetB:
    Type: String
    Description: The output PrivateSubnetB of network
  NetworkPrivateSubnetC:
    Type: String
    Description: The output PrivateSubnetC of network
Resources:
  PodExecutionRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: eks-fargate-pods.amazonaws.com
            Action:
              - sts:AssumeRole
            Condition:
              ArnLike:
                aws:SourceArn:
                  Fn::Sub: arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:fargateprofile/karpenter/*
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSFargatePodExecutionRolePolicy
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  ProfileJobsA9016088:
    Type: AWS::EKS::FargateProfile
    Properties:
      ClusterName: karpenter
      PodExecutionRoleArn:
        Fn::GetAtt:
          - PodExecutionRole
          - Arn
      Subnets:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
        - Ref: NetworkPrivateSubnetC
      Selectors:
        - Namespace: jobs
          Labels:
            - Key: size
              Value: small
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  ProfileKarpenter5648B3BE:
    Type: AWS::EKS::FargateProfile
    Properties:
      ClusterName: karpenter
      PodExecutionRoleArn:
        Fn::GetAtt:
          - PodExecutionRole
          - Arn
      Subnets:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
        - Ref: NetworkPrivateSubnetC
      Selectors:
        - Namespace: karpenter
          Labels:
            - Key: app.kubernetes.io/name
              Value: karpenter
        - Namespace: kube-system
          Labels:
            - Key: k8s-app
              Value: kube-dns
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
    DependsOn:
      - ProfileJobsA9016088
