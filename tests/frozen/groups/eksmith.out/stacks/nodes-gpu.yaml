AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster groups: the node group gpu"
Metadata:
  eksmith:
    format: 1
    cluster: groups
    step: nodes-gpu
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
      NetworkPrivateSubnetA:
        step: network
        output: PrivateSubnetA
      NetworkVpc:
        step: network
        output: Vpc
    group:
      name: gpu
      managed: false
      version: "1.36"
      min: 2
      max: 2
      initial: 2
      update:
        strategy: terminateFirst
        maxUnavailable: 2
        drainTimeoutSeconds: 1800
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
  NetworkPrivateSubnetA:
    Type: String
    Description: The output PrivateSubnetA of network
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
          Value: gpu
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
          Value: gpu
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
          Value: gpu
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
  PlacementGroupA:
    Type: AWS::EC2::PlacementGroup
    Properties:
      Strategy: cluster
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-0c7c0202240103c40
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
              VolumeType: gp3
              Encrypted: true
              DeleteOnTermination: true
          - DeviceName: /dev/xvdb
            Ebs:
              VolumeSize: 100
              VolumeType: gp3
              Encrypted: true
              DeleteOnTermination: true
        Placement:
          GroupName:
            Ref: PlacementGroupA
        NetworkInterfaces:
          - NetworkCardIndex: 0
            DeviceIndex: 0
            InterfaceType: interface
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 0
            DeviceIndex: 1
            InterfaceType: efa-only
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 1
            DeviceIndex: 0
            InterfaceType: efa-only
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 2
            DeviceIndex: 0
            InterfaceType: efa-only
            Groups:
              - Ref: ClusterSecurityGroupId
              - Fn::GetAtt:
                  - EfaSecurityGroup
                  - GroupId
            DeleteOnTermination: true
          - NetworkCardIndex: 3
            DeviceIndex: 0
            InterfaceType: efa-only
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
                Value: groups-gpu
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: gpu
              - Key: kubernetes.io/cluster/groups
                Value: owned
              - Key: team
                Value: platform
          - ResourceType: volume
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: gpu
              - Key: team
                Value: platform
          - ResourceType: network-interface
            Tags:
              - Key: eksmith:cluster
                Value: groups
              - Key: eksmith:node-group
                Value: gpu
              - Key: team
                Value: platform
        UserData:
          Fn::Base64:
            Fn::Sub: |
              [settings.bootstrap-commands.000-instance-store]
              commands = [["apiclient", "ephemeral-storage", "init"], ["apiclient", "ephemeral-storage", "bind", "--dirs", "/var/lib/containerd", "/var/lib/kubelet", "/var/log/pods"]]
              essential = true
              mode = "always"

              [settings.kernel.sysctl]
              "vm.nr_hugepages" = "5128"

              [settings.kubernetes]
              api-server = "${ClusterEndpoint}"
              cluster-certificate = "${ClusterCertificateAuthorityData}"
              cluster-dns-ip = "172.20.0.10"
              cluster-name = "groups"
              max-pods = 250

              [settings.kubernetes.node-labels]
              "eksmith/efa" = "true"
              "eksmith/node-group" = "gpu"

              [settings.kubernetes.node-taints]
              "nvidia.com/gpu" = [":NoSchedule"]
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: eksmith:cluster
              Value: groups
            - Key: eksmith:node-group
              Value: gpu
            - Key: team
              Value: platform
  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      MinSize: "2"
      MaxSize: "2"
      DesiredCapacity: "2"
      VPCZoneIdentifier:
        - Ref: NetworkPrivateSubnetA
      MixedInstancesPolicy:
        InstancesDistribution:
          OnDemandAllocationStrategy: prioritized
          OnDemandPercentageAboveBaseCapacity: 100
        LaunchTemplate:
          LaunchTemplateSpecification:
            LaunchTemplateId:
              Ref: LaunchTemplate
            Version:
              Fn::GetAtt:
                - LaunchTemplate
                - LatestVersionNumber
          Overrides:
            - InstanceType: p4d.24xlarge
      Tags:
        - Key: Name
          Value: groups-gpu
          PropagateAtLaunch: true
        - Key: eksmith:cluster
          Value: groups
          PropagateAtLaunch: true
        - Key: eksmith:node-group
          Value: gpu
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
