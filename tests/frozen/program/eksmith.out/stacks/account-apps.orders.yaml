AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster program: the service account apps/orders"
Metadata:
  eksmith:
    format: 1
    cluster: program
    step: account-apps.orders
    needs:
      - cluster
      - custom-inboxes-orders-ee4abdd2
    inputs:
      CustomInboxesOrdersEe4abdd2QueueArn:
        step: custom-inboxes-orders-ee4abdd2
        output: QueueArn
Parameters:
  CustomInboxesOrdersEe4abdd2QueueArn:
    Type: String
    Description: The output QueueArn of custom-inboxes-orders-ee4abdd2
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: eksmith-program-us-west-2-apps-orders-76b30559
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: pods.eks.amazonaws.com
            Action:
              - sts:AssumeRole
              - sts:TagSession
      Policies:
        - PolicyName: statements
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Action:
                  - sqs:ReceiveMessage
                Effect: Allow
                Resource:
                  - Ref: CustomInboxesOrdersEe4abdd2QueueArn
      Tags:
        - Key: eksmith:cluster
          Value: program
  Identity:
    Type: AWS::EKS::PodIdentityAssociation
    Properties:
      ClusterName: program
      Namespace: apps
      ServiceAccount: orders
      RoleArn:
        Fn::GetAtt:
          - Role
          - Arn
      Tags:
        - Key: eksmith:cluster
          Value: program
