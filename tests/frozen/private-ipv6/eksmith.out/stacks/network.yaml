AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster private: its VPC, subnets and route tables"
Metadata:
  eksmith:
    format: 1
    cluster: private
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
          Value: private
        - Key: eksmith:cluster
          Value: private
  VpcIpv6Range:
    Type: AWS::EC2::VPCCidrBlock
    Properties:
      VpcId:
        Ref: Vpc
      AmazonProvidedIpv6CidrBlock: true
  PrivateRouteTableA:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId:
        Ref: Vpc
      Tags:
        - Key: Name
          Value: private-private-a
        - Key: eksmith:cluster
          Value: private
  PrivateSubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}a
      CidrBlock: 10.0.0.0/19
      Ipv6CidrBlock:
        Fn::Select:
          - 0
          - Fn::Cidr:
              - Fn::Select:
                  - 0
                  - Fn::GetAtt:
                      - Vpc
                      - Ipv6CidrBlocks
              - 16
              - 64
      AssignIpv6AddressOnCreation: true
      Tags:
        - Key: Name
          Value: private-private-a
        - Key: kubernetes.io/role/internal-elb
          Value: "1"
        - Key: karpenter.sh/discovery
          Value: private
        - Key: eksmith:cluster
          Value: private
    DependsOn:
      - VpcIpv6Range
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
          Value: private-private-b
        - Key: eksmith:cluster
          Value: private
  PrivateSubnetB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId:
        Ref: Vpc
      AvailabilityZone:
        Fn::Sub: ${AWS::Region}b
      CidrBlock: 10.0.32.0/19
      Ipv6CidrBlock:
        Fn::Select:
          - 1
          - Fn::Cidr:
              - Fn::Select:
                  - 0
                  - Fn::GetAtt:
                      - Vpc
                      - Ipv6CidrBlocks
              - 16
              - 64
      AssignIpv6AddressOnCreation: true
      Tags:
        - Key: Name
          Value: private-private-b
        - Key: kubernetes.io/role/internal-elb
          Value: "1"
        - Key: karpenter.sh/discovery
          Value: private
        - Key: eksmith:cluster
          Value: private
    DependsOn:
      - VpcIpv6Range
  PrivateSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId:
        Ref: PrivateSubnetB
      RouteTableId:
        Ref: PrivateRouteTableB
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
  Vpc:
    Value:
      Ref: Vpc
