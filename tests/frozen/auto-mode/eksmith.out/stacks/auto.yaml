AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs: the role of its Auto Mode pools"
Metadata:
  eksmith:
    format: 1
    cluster: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
    step: auto
    needs:
      - cluster
Resources:
  NodeRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName: eksmith-auto_mode-with-a-name-that-is-too-long-for-the-8d43e096
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: ec2.amazonaws.com
            Action:
              - sts:AssumeRole
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSWorkerNodeMinimalPolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
      Tags:
        - Key: eksmith:cluster
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
  NodeRoleAccess:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
      PrincipalArn:
        Fn::GetAtt:
          - NodeRole
          - Arn
      Type: EC2
      AccessPolicies:
        - PolicyArn:
            Fn::Sub: arn:${AWS::Partition}:eks::aws:cluster-access-policy/AmazonEKSAutoNodePolicy
          AccessScope:
            Type: cluster
      Tags:
        - Key: eksmith:cluster
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
