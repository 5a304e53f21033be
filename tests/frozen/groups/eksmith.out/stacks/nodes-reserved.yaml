AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: the node group reserved"
Metadata:
  eksmith:
    format: 1
    cluster: groups
    step: nodes-reserved
    needs:
      - cluster
      - network
    inputs:
      ClusterCertificateAuthorityData:
        step: cluster
        output: ClusterCertificateAuthorityData
      ClusterEndpoint:
        step: cluster
        output: ClusterEndpoint
      ClusterSecurityGroupId:
        step: cluster
        output: ClusterSecurityGroupId
      NetworkPrivateSubnetD:
        step: network
        output: PrivateSubnetD
      NetworkVpc:
        step: network
        output: Vpc
    group:
      name: reserved
      managed: false
      version: "1.36"
      min: 2
      max: 2
      initial: 2
      update:
        strategy: manual
        maxUnavailable: 1
        drainTimeoutSeconds: 900
      suspendedProcesses:
        - AZRebalance
Parameters:
  ClusterCertificateAuthorityData:
    Type: String
    Description: The output ClusterCertificateAuthorityData of cluster
  ClusterEndpoint:
    Type: String
    Description: The output ClusterEndpoint of cluster
  ClusterSecurityGroupId:
    Type: String
    Description: The output ClusterSecurityGroupId of cluster
  NetworkPrivateSubnetD:
    Type: String
    Description: The output PrivateSubnetD of network
  NetworkVpc:
    Type: String
    Description: The output Vpc of network
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: ec2.amazonaws.com
            Action:
              - sts:AssumeRole
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKSWorkerNodePolicy
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/AmazonEKS_CNI_Policy
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: eksmith:node-group
          Value: reserved
        - Key: team
          Value: platform
  RoleAccess:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: groups
      PrincipalArn:
        Fn::GetAtt:
          - Role
          - Arn
      Type: EC2_LINUX
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: eksmith:node-group
          Value: reserved
        - Key: team
          Value: platform
  InstanceProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - Ref: Role
  EfaSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: EFA traffic between nodes
      VpcId:
        Ref: NetworkVpc
      Tags:
        - Key: eksmith:cluster
          Value: groups
        - Key: eksmith:node-group
          Value: reserved
        - Key: team
          Value: platform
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
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-04f1a00c24135276a
        InstanceType: trn1.32xlarge
        IamInstanceProfile:
          Arn:
            Fn::GetAtt:
              - InstanceProfile
              - Arn
        MetadataOptions:
          HttpEndpoint: enabled
          HttpTokens: required
          HttpPutResponseHopLimit: 1
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              VolumeSize: 100
              VolumeType: gp3
              Encrypted: true
              DeleteOnTermination: true
        CapacityReservationSpecification:
          CapacityReservationTarget:
            CapacityReservationId: cr-04aa2566d1c81743e
        NetworkInterfaces:
          - NetworkCardIndex: 0
            DeviceIndex: 0
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 1
            DeviceIndex: 1
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 2
            DeviceIndex: 1
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 3
            DeviceIndex: 1
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 4
            DeviceIndex: 1
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 5
            DeviceIndex: 1
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 6
            DeviceIndex: 1
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 7
            DeviceIndex: 1
            InterfaceType: efa
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - Key: Name
                Value: groups-reserved
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: reserved
              - Key: kubernetes.io/cluster/groups
                Value: owned
              - Key: team
                Value: platform
          - ResourceType: volume
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: reserved
              - Key: team
                Value: platform
          - ResourceType: network-interface
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: reserved
              - Key: team
                Value: platform
        UserData:
          Fn::Base64:
            Fn::Sub: |
              MIME-Version: 1.0
              Content-Type: multipart/mixed; boundary="EKSMITH-1-PART"

              --EKSMITH-1-PART
              Content-Type: application/node.eks.aws

              apiVersion: node.eks.aws/v1alpha1
              kind: NodeConfig
              spec:
                cluster:
                  name: groups
                  apiServerEndpoint: ${ClusterEndpoint}
                  certificateAuthority: ${ClusterCertificateAuthorityData}
                  cidr: 172.20.0.0/16
                kubelet:
                  flags:
                    - "--node-labels=eksmith/efa=true,eksmith/node-group=reserved"
                  config:
                    maxPods: 247

              --EKSMITH-1-PART--
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: eksmith:cluster
              Value: groups
            - Key: eksmith:node-group
              Value: reserved
            - Key: team
              Value: platform
  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      MinSize: "2"
      MaxSize: "2"
      DesiredCapacity: "2"
      VPCZoneIdentifier:
        - Ref: NetworkPrivateSubnetD
      LaunchTemplate:
        LaunchTemplateId:
          Ref: LaunchTemplate
        Version:
          Fn::GetAtt:
            - LaunchTemplate
            - LatestVersionNumber
      Tags:
        - Key: Name
          Value: groups-reserved
          PropagateAtLaunch: true
        - Key: eksmith:cluster
          Value: groups
          PropagateAtLaunch: true
        - Key: eksmith:node-group
          Value: reserved
          PropagateAtLaunch: true
        - Key: kubernetes.io/cluster/groups
          Value: owned
          PropagateAtLaunch: true
        - Key: team
          Value: platform
          PropagateAtLaunch: true
    DependsOn:
      - RoleAccess
Outputs:
  GroupName:
    Value:
      Ref: Group
