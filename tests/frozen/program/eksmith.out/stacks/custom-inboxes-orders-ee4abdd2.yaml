AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster program: the resources of inboxes-orders-ee4abdd2"
Metadata:
  eksmith:
    format: 1
    cluster: program
    step: custom-inboxes-orders-ee4abdd2
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: 1
Outputs:
  Queue:
    Value:
      Ref: Queue
  QueueArn:
    Value:
      Fn::GetAtt:
        - Queue
        - Arn
