AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: its own resources"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
    step: resources
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 600
