AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster keyed: its VPC, subnets and route tables"
Metadata:
  eksmith:
    format: 1
    cluster: keyed
    step: network
Resources:
  Vpc:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: 10.0.0.0/16
      EnableDnsHostnames: true
      EnableDnsSupport: true
      Tags:
        - Key: Name
          Value: keyed
        - Key: eksmith:cluster
          Value: keyed
  PrivateRouteTableA:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId:
        Ref: Vpc
      Tags:
        - Key: Name
          Value: keyed-private-a
        - Key: eksmith:cluster
          Value: keyed
  PrivateSubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}a
      CidrBlock: 10.0.0.0/19
      Tags:
        - Key: Name
          Value: keyed-private-a
        - Key: kubernetes.io/role/internal-elb
          Value: "1"
        - Key: karpenter.sh/discovery
          Value: keyed
        - Key: eksmith:tier
          Value: private
        - Key: eksmith:cluster
          Value: keyed
  PrivateSubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PrivateSubnetA
      RouteTableId:
        Ref: PrivateRouteTableA
  PrivateRouteTableB:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId:
        Ref: Vpc
      Tags:
        - Key: Name
          Value: keyed-private-b
        - Key: eksmith:cluster
          Value: keyed
  PrivateSubnetB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}b
      CidrBlock: 10.0.32.0/19
      Tags:
        - Key: Name
          Value: keyed-private-b
        - Key: kubernetes.io/role/internal-elb
          Value: "1"
        - Key: karpenter.sh/discovery
          Value: keyed
        - Key: eksmith:tier
          Value: private
        - Key: eksmith:cluster
          Value: keyed
  PrivateSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PrivateSubnetB
      RouteTableId:
        Ref: PrivateRouteTableB
  InternetGateway:
    Type: AWS::EC2::InternetGateway
    Properties:
      Tags:
        - Key: Name
          Value: keyed
        - Key: eksmith:cluster
          Value: keyed
  InternetGatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties:
      VpcId:
        Ref: Vpc
      InternetGatewayId:
        Ref: InternetGateway
  PublicRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId:
        Ref: Vpc
      Tags:
        - Key: Name
          Value: keyed-public
        - Key: eksmith:cluster
          Value: keyed
  PublicRoute:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId:
        Ref: PublicRouteTable
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId:
        Ref: InternetGateway
    DependsOn:
      - InternetGatewayAttachment
  PublicSubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}a
      CidrBlock: 10.0.192.0/21
      MapPublicIpOnLaunch: true
      Tags:
        - Key: Name
          Value: keyed-public-a
        - Key: kubernetes.io/role/elb
          Value: "1"
        - Key: eksmith:tier
          Value: public
        - Key: eksmith:cluster
          Value: keyed
  PublicSubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PublicSubnetA
      RouteTableId:
        Ref: PublicRouteTable
  PublicSubnetB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}b
      CidrBlock: 10.0.200.0/21
      MapPublicIpOnLaunch: true
      Tags:
        - Key: Name
          Value: keyed-public-b
        - Key: kubernetes.io/role/elb
          Value: "1"
        - Key: eksmith:tier
          Value: public
        - Key: eksmith:cluster
          Value: keyed
  PublicSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PublicSubnetB
      RouteTableId:
        Ref: PublicRouteTable
Outputs:
  PrivateRouteTableA:
    Value:
      Ref: PrivateRouteTableA
  PrivateRouteTableB:
    Value:
      Ref: PrivateRouteTableB
  PrivateSubnetA:
    Value:
      Ref: PrivateSubnetA
  PrivateSubnetB:
    Value:
      Ref: PrivateSubnetB
  PublicSubnetA:
    Value:
      Ref: PublicSubnetA
  PublicSubnetB:
    Value:
      Ref: PublicSubnetB
  Vpc:
    Value:
      Ref: Vpc
