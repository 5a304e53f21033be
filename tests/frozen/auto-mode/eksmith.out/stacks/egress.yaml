AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs: its NAT gateways and VPC endpoints"
Metadata:
  eksmith:
    format: 1
    cluster: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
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
Resources:
  NatAddressA:
    Type: AWS::EC2::EIP
    Properties:
      Domain: vpc
      Tags:
        - Key: Name
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs-nat-a
        - Key: eksmith:cluster
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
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
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs-nat-a
        - Key: eksmith:cluster
          Value: auto_mode-with-a-name-that-is-too-long-for-the-roles-that-it-needs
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
  PrivateRouteC:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId:
        Ref: NetworkPrivateRouteTableC
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId:
        Ref: NatGatewayA
