AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: its own resources"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: resources
Resources:
  DiskKey:
    Type: AWS::KMS::Key
    DeletionPolicy: Retain
    Properties:
      EnableKeyRotation: true
    UpdateReplacePolicy: Retain
Outputs:
  DiskKeyArn:
    Value:
      Fn::GetAtt:
        - DiskKey
        - Arn
