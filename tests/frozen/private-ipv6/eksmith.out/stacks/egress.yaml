AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster private: its NAT gateways and VPC endpoints"
Metadata:
  eksmith:
    format: 1
    cluster: private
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
      NetworkPrivateSubnetA:
        step: network
        output: PrivateSubnetA
      NetworkPrivateSubnetB:
        step: network
        output: PrivateSubnetB
      NetworkVpc:
        step: network
        output: Vpc
Parameters:
  NetworkPrivateRouteTableA:
    Type: String
    Description: The output PrivateRouteTableA of network
  NetworkPrivateRouteTableB:
    Type: String
    Description: The output PrivateRouteTableB of network
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
  NetworkPrivateSubnetB:
    Type: String
    Description: The output PrivateSubnetB of network
  NetworkVpc:
    Type: String
    Description: The output Vpc of network
Resources:
  EndpointSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: HTTPS from the VPC to its endpoints
      VpcId:
        Ref: NetworkVpc
      SecurityGroupIngress:
        - IpProtocol: tcp
          FromPort: 443
          ToPort: 443
          CidrIp: 10.0.0.0/16
      Tags:
        - Key: eksmith:cluster
          Value: private
  EndpointEc2:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId:
        Ref: NetworkVpc
      ServiceName:
        Fn::Sub: com.amazonaws.${AWS::Region}.ec2
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
      SecurityGroupIds:
        - Fn::GetAtt:
            - EndpointSecurityGroup
            - GroupId
      Tags:
        - Key: eksmith:cluster
          Value: private
  EndpointEcrApi:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId:
        Ref: NetworkVpc
      ServiceName:
        Fn::Sub: com.amazonaws.${AWS::Region}.ecr.api
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
      SecurityGroupIds:
        - Fn::GetAtt:
            - EndpointSecurityGroup
            - GroupId
      Tags:
        - Key: eksmith:cluster
          Value: private
  EndpointEcrDkr:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId:
        Ref: NetworkVpc
      ServiceName:
        Fn::Sub: com.amazonaws.${AWS::Region}.ecr.dkr
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
      SecurityGroupIds:
        - Fn::GetAtt:
            - EndpointSecurityGroup
            - GroupId
      Tags:
        - Key: eksmith:cluster
          Value: private
  EndpointLogs:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId:
        Ref: NetworkVpc
      ServiceName:
        Fn::Sub: com.amazonaws.${AWS::Region}.logs
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
      SecurityGroupIds:
        - Fn::GetAtt:
            - EndpointSecurityGroup
            - GroupId
      Tags:
        - Key: eksmith:cluster
          Value: private
  EndpointS3:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId:
        Ref: NetworkVpc
      ServiceName:
        Fn::Sub: com.amazonaws.${AWS::Region}.s3
      VpcEndpointType: Gateway
      RouteTableIds:
        - Ref: NetworkPrivateRouteTableA
        - Ref: NetworkPrivateRouteTableB
      Tags:
        - Key: eksmith:cluster
          Value: private
  EndpointSts:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId:
        Ref: NetworkVpc
      ServiceName:
        Fn::Sub: com.amazonaws.${AWS::Region}.sts
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SubnetIds:
        - Ref: NetworkPrivateSubnetA
        - Ref: NetworkPrivateSubnetB
      SecurityGroupIds:
        - Fn::GetAtt:
            - EndpointSecurityGroup
            - GroupId
      Tags:
        - Key: eksmith:cluster
          Value: private
