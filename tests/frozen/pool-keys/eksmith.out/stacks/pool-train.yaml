AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: the node pool train"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: pool-train
    needs:
      - network
    inputs:
      NetworkVpc:
        step: network
        output: Vpc
Parameters:
  NetworkVpc:
    Type: String
    Description: The output Vpc of network
Resources:
  EfaSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: EFA traffic between nodes
      VpcId:
        Ref: NetworkVpc
      Tags:
        - Key: eksmith:node-pool
          Value: train
        - Key: eksmith:cluster
          Value: keyed
  EfaIngress:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId:
        Fn::GetAtt:
          - EfaSecurityGroup
          - GroupId
      IpProtocol: "-1"
      SourceSecurityGroupId:
        Fn::GetAtt:
          - EfaSecurityGroup
          - GroupId
  EfaEgress:
    Type: AWS::EC2::SecurityGroupEgress
    Properties:
      GroupId:
        Fn::GetAtt:
          - EfaSecurityGroup
          - GroupId
      IpProtocol: "-1"
      DestinationSecurityGroupId:
        Fn::GetAtt:
          - EfaSecurityGroup
          - GroupId
  PlacementGroupA:
    Type: AWS::EC2::PlacementGroup
    Properties:
      Strategy: cluster
Outputs:
  PlacementGroupA:
    Value:
      Ref: PlacementGroupA
