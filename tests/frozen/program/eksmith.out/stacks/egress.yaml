AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster program: its NAT gateways and VPC endpoints"
Metadata:
  eksmith:
    format: 1
    cluster: program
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
      NetworkPrivateRouteTableC:
        step: network
        output: PrivateRouteTableC
      NetworkPublicSubnetA:
        step: network
        output: PublicSubnetA
      NetworkPublicSubnetB:
        step: network
        output: PublicSubnetB
      NetworkPublicSubnetC:
        step: network
        output: PublicSubnetC
Parameters:
  NetworkPrivateRouteTableA:
    Type: String
    Description: The output PrivateRouteTableA of network
  NetworkPrivateRouteTableB:
    Type: String
    Description: The output PrivateRouteTableB of network
  NetworkPrivateRouteTableC:
    Type: String
    Description: The output PrivateRouteTableC of network
  NetworkPublicSubnetA:
    Type: String
    Description: The output PublicSubnetA of network
  NetworkPublicSubnetB:
    Type: String
    Description: The output PublicSubnetB of network
  NetworkPublicSubnetC:
    Type: String
    Description: The output PublicSubnetC of network
Resources:
  NatAddressA:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: program-nat-a
        - Key: eksmith:cluster
          Value: program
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
          Value: program-nat-a
        - Key: eksmith:cluster
          Value: program
  NatAddressB:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: program-nat-b
        - Key: eksmith:cluster
          Value: program
  NatGatewayB:
    Type: AWS::EC2::NatGateway
    Properties:
      AllocationId:
        Fn::GetAtt:
          - NatAddressB
          - AllocationId
      SubnetId:
        Ref: NetworkPublicSubnetB
      Tags:
        - Key: Name
          Value: program-nat-b
        - Key: eksmith:cluster
          Value: program
  NatAddressC:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: program-nat-c
        - Key: eksmith:cluster
          Value: program
  NatGatewayC:
    Type: AWS::EC2::NatGateway
    Properties:
      AllocationId:
        Fn::GetAtt:
          - NatAddressC
          - AllocationId
      SubnetId:
        Ref: NetworkPublicSubnetC
      Tags:
        - Key: Name
          Value: program-nat-c
        - Key: eksmith:cluster
          Value: program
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
        Ref: NatGatewayB
  PrivateRouteC:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId:
        Ref: NetworkPrivateRouteTableC
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId:
        Ref: NatGatewayC
