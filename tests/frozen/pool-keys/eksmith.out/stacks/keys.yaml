AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: the use of its pools' keys"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: keys
    needs:
      - karpenter
      - resources
    inputs:
      KarpenterControllerRole:
        step: karpenter
        output: ControllerRole
      ResourcesDiskKeyArn:
        step: resources
        output: DiskKeyArn
Parameters:
  KarpenterControllerRole:
    Type: String
    Description: The output ControllerRole of karpenter
  ResourcesDiskKeyArn:
    Type: String
    Description: The output DiskKeyArn of resources
Resources:
  KarpenterPolicy:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName:
        Ref: KarpenterControllerRole
      PolicyName: volume-keys
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - kms:CreateGrant
              - kms:Decrypt
              - kms:DescribeKey
              - kms:Encrypt
              - kms:GenerateDataKey*
              - kms:ReEncrypt*
            Resource:
              - Ref: ResourcesDiskKeyArn
            Condition:
              StringLike:
                kms:ViaService:
                  Fn::Sub: ec2.${AWS::Region}.*
