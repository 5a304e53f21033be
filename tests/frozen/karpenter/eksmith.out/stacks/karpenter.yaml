AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster karpenter: Karpenter's roles and interruption queue"
Metadata:
  eksmith:
    format: 1
    cluster: karpenter
    step: karpenter
    needs:
      - access
      - cluster
    inputs:
      AccessOidcProvider:
        step: access
        output: OidcProvider
      ClusterOpenIdConnectIssuerUrl:
        step: cluster
        output: ClusterOpenIdConnectIssuerUrl
Parameters:
  AccessOidcProvider:
    Type: String
    Description: The output OidcProvider of access
  ClusterOpenIdConnectIssuerUrl:
    Type: String
    Description: The output ClusterOpenIdConnectIssuerUrl of cluster
Resources:
  NodeRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName: eksmith-karpenter-eu-west-1-karpenter-node-2e3cbba4
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: ec2.amazonaws.com
            Action:
              - sts:AssumeRole
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSWorkerNodePolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKS_CNI_Policy
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  NodeRoleAccess:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: karpenter
      PrincipalArn:
        Fn::GetAtt:
          - NodeRole
          - Arn
      Type: EC2_LINUX
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  NodeInstanceProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      InstanceProfileName: eksmith-karpenter-eu-west-1-karpenter-node-2e3cbba4
      Roles:
        - Ref: NodeRole
  InterruptionQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: eksmith-karpenter-karpenter
      MessageRetentionPeriod: 300
      SqsManagedSseEnabled: true
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  InterruptionQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: InterruptionQueue
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service:
                - events.amazonaws.com
                - sqs.amazonaws.com
            Action:
              - sqs:SendMessage
            Resource:
              - Fn::GetAtt:
                  - InterruptionQueue
                  - Arn
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - InterruptionQueue
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  HealthRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source:
          - aws.health
        detail-type:
          - AWS Health Event
      Targets:
        - Id: Queue
          Arn:
            Fn::GetAtt:
              - InterruptionQueue
              - Arn
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  SpotInterruptionRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source:
          - aws.ec2
        detail-type:
          - EC2 Spot Instance Interruption Warning
      Targets:
        - Id: Queue
          Arn:
            Fn::GetAtt:
              - InterruptionQueue
              - Arn
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  RebalanceRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source:
          - aws.ec2
        detail-type:
          - EC2 Instance Rebalance Recommendation
      Targets:
        - Id: Queue
          Arn:
            Fn::GetAtt:
              - InterruptionQueue
              - Arn
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  StateChangeRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source:
          - aws.ec2
        detail-type:
          - EC2 Instance State-change Notification
      Targets:
        - Id: Queue
          Arn:
            Fn::GetAtt:
              - InterruptionQueue
              - Arn
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  ReservationInterruptionRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source:
          - aws.ec2
        detail-type:
          - EC2 Capacity Reservation Instance Interruption Warning
      Targets:
        - Id: Queue
          Arn:
            Fn::GetAtt:
              - InterruptionQueue
              - Arn
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
  ControllerRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName: eksmith-karpenter-eu-west-1-karpenter-fb7e8aa0
      AssumeRolePolicyDocument:
        Fn::Sub:
          - |
            {
              "Version": "2012-10-17",
              "Statement": [
                {
                  "Effect": "Allow",
                  "Principal": {
                    "Federated": "${AccessOidcProvider}"
                  },
                  "Action": [
                    "sts:AssumeRoleWithWebIdentity"
                  ],
                  "Condition": {
                    "StringEquals": {
                      "${Value1}:aud": "sts.amazonaws.com",
                      "${Value1}:sub": "system:serviceaccount:karpenter:karpenter"
                    }
                  }
                }
              ]
            }
          - Value1:
              Fn::Select:
                - 1
                - Fn::Split:
                    - https://
                    - Ref: ClusterOpenIdConnectIssuerUrl
      Policies:
        - PolicyName: statements
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Action:
                  - ec2:CreateFleet
                  - ec2:RunInstances
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}::image/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}::snapshot/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:capacity-reservation/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:placement-group/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:security-group/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:subnet/*
              - Action:
                  - ec2:CreateFleet
                  - ec2:RunInstances
                Condition:
                  StringEquals:
                    aws:ResourceTag/kubernetes.io/cluster/karpenter: owned
                  StringLike:
                    aws:ResourceTag/karpenter.sh/nodepool: "*"
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:launch-template/*
              - Action:
                  - ec2:CreateFleet
                  - ec2:RunInstances
                  - ec2:CreateLaunchTemplate
                Condition:
                  StringEquals:
                    aws:RequestTag/eks:eks-cluster-name: karpenter
                    aws:RequestTag/kubernetes.io/cluster/karpenter: owned
                  StringLike:
                    aws:RequestTag/karpenter.sh/nodepool: "*"
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:fleet/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:instance/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:launch-template/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:network-interface/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:spot-instances-request/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:volume/*
              - Action:
                  - ec2:CreateTags
                Condition:
                  StringEquals:
                    aws:RequestTag/eks:eks-cluster-name: karpenter
                    aws:RequestTag/kubernetes.io/cluster/karpenter: owned
                    ec2:CreateAction:
                      - CreateFleet
                      - CreateLaunchTemplate
                      - RunInstances
                  StringLike:
                    aws:RequestTag/karpenter.sh/nodepool: "*"
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:fleet/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:instance/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:launch-template/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:network-interface/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:spot-instances-request/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:volume/*
              - Action:
                  - ec2:CreateTags
                Condition:
                  ForAllValues:StringEquals:
                    aws:TagKeys:
                      - eks:eks-cluster-name
                      - karpenter.sh/nodeclaim
                      - Name
                  StringEquals:
                    aws:ResourceTag/kubernetes.io/cluster/karpenter: owned
                  StringEqualsIfExists:
                    aws:RequestTag/eks:eks-cluster-name: karpenter
                  StringLike:
                    aws:ResourceTag/karpenter.sh/nodepool: "*"
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:instance/*
              - Action:
                  - ec2:DeleteLaunchTemplate
                  - ec2:TerminateInstances
                Condition:
                  StringEquals:
                    aws:ResourceTag/kubernetes.io/cluster/karpenter: owned
                  StringLike:
                    aws:ResourceTag/karpenter.sh/nodepool: "*"
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:instance/*
                  - Fn::Sub: arn:${AWS::Partition}:ec2:${AWS::Region}:*:launch-template/*
              - Action:
                  - ec2:DescribeCapacityReservations
                  - ec2:DescribeImages
                  - ec2:DescribeInstances
                  - ec2:DescribeInstanceStatus
                  - ec2:DescribeInstanceTypeOfferings
                  - ec2:DescribeInstanceTypes
                  - ec2:DescribeLaunchTemplates
                  - ec2:DescribePlacementGroups
                  - ec2:DescribeSecurityGroups
                  - ec2:DescribeSpotPriceHistory
                  - ec2:DescribeSubnets
                Condition:
                  StringEquals:
                    aws:RequestedRegion:
                      Ref: AWS::Region
                Effect: Allow
                Resource:
                  - "*"
              - Action:
                  - ssm:GetParameter
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:ssm:${AWS::Region}::parameter/aws/service/*
              - Action:
                  - iam:ListInstanceProfiles
                  - pricing:GetProducts
                Effect: Allow
                Resource:
                  - "*"
              - Action:
                  - iam:GetInstanceProfile
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:instance-profile/*
              - Action:
                  - iam:PassRole
                Condition:
                  StringEquals:
                    iam:PassedToService:
                      - ec2.amazonaws.com
                Effect: Allow
                Resource:
                  - Fn::GetAtt:
                      - NodeRole
                      - Arn
              - Action:
                  - sqs:DeleteMessage
                  - sqs:GetQueueUrl
                  - sqs:ReceiveMessage
                Effect: Allow
                Resource:
                  - Fn::GetAtt:
                      - InterruptionQueue
                      - Arn
              - Action:
                  - eks:DescribeCluster
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/karpenter
      Tags:
        - Key: eksmith:cluster
          Value: karpenter
