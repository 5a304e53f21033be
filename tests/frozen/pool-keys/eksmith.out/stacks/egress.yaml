AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: its NAT gateways and VPC endpoints"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: egress
    needs:
      - network
    inputs:
      NetworkPrivateRouteTableA:
        step: network
        output: PrivateRouteTableA
      NetworkPrivateRouteTableB:
        step: network
        output: PrivateRouteTableB
      NetworkPublicSubnetA:
        step: network
        output: PublicSubnetA
Parameters:
  NetworkPrivateRouteTableA:
    Type: String
    Description: The output PrivateRouteTableA of network
  NetworkPrivateRouteTableB:
    Type: String
    Description: The output PrivateRouteTableB of network
  NetworkPublicSubnetA:
    Type: String
    Description: The output PublicSubnetA of network
Resources:
  NatAddressA:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: keyed-nat-a
        - Key: eksmith:cluster
          Value: keyed
  NatGatewayA:
    Type: AWS::EC2::NatGateway
    Properties:
      AllocationId:
        Fn::GetAtt:
          - NatAddressA
          - AllocationId
      SubnetId:
        Ref: NetworkPublicSubnetA
      Tags:
        - Key: Name
          Value: keyed-nat-a
        - Key: eksmith:cluster
          Value: keyed
  PrivateRouteA:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId:
        Ref: NetworkPrivateRouteTableA
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId:
        Ref: NatGatewayA
  PrivateRouteB:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId:
        Ref: NetworkPrivateRouteTableB
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId:
        Ref: NatGatewayA
