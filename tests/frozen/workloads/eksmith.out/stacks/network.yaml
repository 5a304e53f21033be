AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster workloads: its VPC, subnets and route tables"
Metadata:
  eksmith:
    format: 1
    cluster: workloads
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
          Value: workloads
        - Key: eksmith:cluster
          Value: workloads
  PrivateRouteTableA:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId:
        Ref: Vpc
      Tags:
        - Key: Name
          Value: workloads-private-a
        - Key: eksmith:cluster
          Value: workloads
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
          Value: workloads-private-a
        - Key: kubernetes.io/role/internal-elb
          Value: "1"
        - Key: karpenter.sh/discovery
          Value: workloads
        - Key: eksmith:cluster
          Value: workloads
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
          Value: workloads-private-b
        - Key: eksmith:cluster
          Value: workloads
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
          Value: workloads-private-b
        - Key: kubernetes.io/role/internal-elb
          Value: "1"
        - Key: karpenter.sh/discovery
          Value: workloads
        - Key: eksmith:cluster
          Value: workloads
  PrivateSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PrivateSubnetB
      RouteTableId:
        Ref: PrivateRouteTableB
  PrivateRouteTableC:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId:
        Ref: Vpc
      Tags:
        - Key: Name
          Value: workloads-private-c
        - Key: eksmith:cluster
          Value: workloads
  PrivateSubnetC:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}c
      CidrBlock: 10.0.64.0/19
      Tags:
        - Key: Name
          Value: workloads-private-c
        - Key: kubernetes.io/role/internal-elb
          Value: "1"
        - Key: karpenter.sh/discovery
          Value: workloads
        - Key: eksmith:cluster
          Value: workloads
  PrivateSubnetCRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PrivateSubnetC
      RouteTableId:
        Ref: PrivateRouteTableC
  InternetGateway:
    Type: AWS::EC2::InternetGateway
    Properties:
      Tags:
        - Key: Name
          Value: workloads
        - Key: eksmith:cluster
          Value: workloads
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
          Value: workloads-public
        - Key: eksmith:cluster
          Value: workloads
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
          Value: workloads-public-a
        - Key: kubernetes.io/role/elb
          Value: "1"
        - Key: eksmith:cluster
          Value: workloads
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
          Value: workloads-public-b
        - Key: kubernetes.io/role/elb
          Value: "1"
        - Key: eksmith:cluster
          Value: workloads
  PublicSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PublicSubnetB
      RouteTableId:
        Ref: PublicRouteTable
  PublicSubnetC:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}c
      CidrBlock: 10.0.208.0/21
      MapPublicIpOnLaunch: true
      Tags:
        - Key: Name
          Value: workloads-public-c
        - Key: kubernetes.io/role/elb
          Value: "1"
        - Key: eksmith:cluster
          Value: workloads
  PublicSubnetCRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PublicSubnetC
      RouteTableId:
        Ref: PublicRouteTable
Outputs:
  PrivateRouteTableA:
    Value:
      Ref: PrivateRouteTableA
  PrivateRouteTableB:
    Value:
      Ref: PrivateRouteTableB
  PrivateRouteTableC:
    Value:
      Ref: PrivateRouteTableC
  PrivateSubnetA:
    Value:
      Ref: PrivateSubnetA
  PrivateSubnetB:
    Value:
      Ref: PrivateSubnetB
  PrivateSubnetC:
    Value:
      Ref: PrivateSubnetC
  PublicSubnetA:
    Value:
      Ref: PublicSubnetA
  PublicSubnetB:
    Value:
      Ref: PublicSubnetB
  PublicSubnetC:
    Value:
      Ref: PublicSubnetC
  Vpc:
    Value:
      Ref: Vpc
