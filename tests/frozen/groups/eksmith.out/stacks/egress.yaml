AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: its NAT gateways and VPC endpoints"
Metadata:
  eksmith:
    format: 1
    cluster: groups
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
      NetworkPrivateRouteTableD:
        step: network
        output: PrivateRouteTableD
      NetworkPublicSubnetA:
        step: network
        output: PublicSubnetA
      NetworkPublicSubnetB:
        step: network
        output: PublicSubnetB
      NetworkPublicSubnetD:
        step: network
        output: PublicSubnetD
Parameters:
  NetworkPrivateRouteTableA:
    Type: String
    Description: The output PrivateRouteTableA of network
  NetworkPrivateRouteTableB:
    Type: String
    Description: The output PrivateRouteTableB of network
  NetworkPrivateRouteTableD:
    Type: String
    Description: The output PrivateRouteTableD of network
  NetworkPublicSubnetA:
    Type: String
    Description: The output PublicSubnetA of network
  NetworkPublicSubnetB:
    Type: String
    Description: The output PublicSubnetB of network
  NetworkPublicSubnetD:
    Type: String
    Description: The output PublicSubnetD of network
Resources:
  NatAddressA:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: groups-nat-a
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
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
          Value: groups-nat-a
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
  NatAddressB:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: groups-nat-b
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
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
          Value: groups-nat-b
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
  NatAddressD:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: groups-nat-d
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
  NatGatewayD:
    Type: AWS::EC2::NatGateway
    Properties:
      AllocationId:
        Fn::GetAtt:
          - NatAddressD
          - AllocationId
      SubnetId:
        Ref: NetworkPublicSubnetD
      Tags:
        - Key: Name
          Value: groups-nat-d
        - Key: eksmith:cluster
          Value: groups
        - Key: team
          Value: platform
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
  PrivateRouteD:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId:
        Ref: NetworkPrivateRouteTableD
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId:
        Ref: NatGatewayD
