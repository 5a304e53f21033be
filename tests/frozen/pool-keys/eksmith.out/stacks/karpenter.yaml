AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: Karpenter's roles and interruption queue"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: karpenter
    needs:
      - cluster
Resources:
  NodeRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName: eksmith-keyed-us-west-2-karpenter-node-c0e9d338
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
          Value: keyed
  NodeRoleAccess:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: keyed
      PrincipalArn:
        Fn::GetAtt:
          - NodeRole
          - Arn
      Type: EC2_LINUX
      Tags:
        - Key: eksmith:cluster
          Value: keyed
  NodeInstanceProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      InstanceProfileName: eksmith-keyed-us-west-2-karpenter-node-c0e9d338
      Roles:
        - Ref: NodeRole
  InterruptionQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: eksmith-keyed-karpenter
      MessageRetentionPeriod: 300
      SqsManagedSseEnabled: true
      Tags:
        - Key: eksmith:cluster
          Value: keyed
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
          Value: keyed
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
          Value: keyed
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
          Value: keyed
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
          Value: keyed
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
          Value: keyed
  ControllerRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName: eksmith-keyed-us-west-2-karpenter-d3b0f106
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
                    aws:ResourceTag/kubernetes.io/cluster/keyed: owned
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
                    aws:RequestTag/eks:eks-cluster-name: keyed
                    aws:RequestTag/kubernetes.io/cluster/keyed: owned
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
                    aws:RequestTag/eks:eks-cluster-name: keyed
                    aws:RequestTag/kubernetes.io/cluster/keyed: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/keyed: owned
                  StringEqualsIfExists:
                    aws:RequestTag/eks:eks-cluster-name: keyed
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
                    aws:ResourceTag/kubernetes.io/cluster/keyed: owned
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
                  - Fn::Sub: arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/keyed
              - Action:
                  - iam:CreateServiceLinkedRole
                Condition:
                  StringEquals:
                    iam:AWSServiceName: spot.amazonaws.com
                Effect: Allow
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:role/aws-service-role/spot.amazonaws.com/*
      Tags:
        - Key: eksmith:cluster
          Value: keyed
  ControllerIdentity:
    Type: AWS::EKS::PodIdentityAssociation
    Properties:
      ClusterName: keyed
      Namespace: kube-system
      ServiceAccount: karpenter
      RoleArn:
        Fn::GetAtt:
          - ControllerRole
          - Arn
      Tags:
        - Key: eksmith:cluster
          Value: keyed
Outputs:
  ControllerRole:
    Value:
      Ref: ControllerRole
