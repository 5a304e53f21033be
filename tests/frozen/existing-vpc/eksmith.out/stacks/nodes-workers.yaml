AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster existing: the node group workers"
Metadata:
  eksmith:
    format: 1
    cluster: existing
    step: nodes-workers
    needs:
      - cluster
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
    group:
      name: workers
      managed: true
      version: "1.36"
      min: 2
      max: 2
      initial: 2
      update:
        strategy: surge
        maxUnavailable: 1
        drainTimeoutSeconds: 900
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
Resources:
  LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-0c335f00240103c40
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
        SecurityGroupIds:
          - Ref: ClusterSecurityGroupId
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - Key: Name
                Value: existing-workers
              - Key: eksmith:cluster
                Value: existing
              - Key: eksmith:node-group
                Value: workers
          - ResourceType: volume
            Tags:
              - Key: eksmith:cluster
                Value: existing
              - Key: eksmith:node-group
                Value: workers
          - ResourceType: network-interface
            Tags:
              - Key: eksmith:cluster
                Value: existing
              - Key: eksmith:node-group
                Value: workers
        UserData:
          Fn::Base64:
            Fn::Sub: |
              [settings.kubernetes]
              api-server = "${ClusterEndpoint}"
              cluster-certificate = "${ClusterCertificateAuthorityData}"
              cluster-dns-ip = "172.20.0.10"
              cluster-name = "existing"

              [settings.kubernetes.node-labels]
              "eksmith/node-group" = "workers"
      TagSpecifications:
        - ResourceType: launch-template
          Tags:
            - Key: eksmith:cluster
              Value: existing
            - Key: eksmith:node-group
              Value: workers
  Group:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: existing
      NodeRole: arn:aws:iam::111122223333:role/nodes
      Subnets:
        - subnet-0a88c82d03a02f9c8
        - subnet-09bac2641d2dab446
      CapacityType: ON_DEMAND
      InstanceTypes:
        - m6i.large
      LaunchTemplate:
        Id:
          Ref: LaunchTemplate
        Version:
          Fn::GetAtt:
            - LaunchTemplate
            - LatestVersionNumber
      ScalingConfig:
        MinSize: 2
        MaxSize: 2
        DesiredSize: 2
      UpdateConfig:
        MaxUnavailable: 1
        UpdateStrategy: DEFAULT
      Labels:
        eksmith/node-group: workers
      Tags:
        eksmith:cluster: existing
        eksmith:node-group: workers
Outputs:
  GroupName:
    Value:
      Fn::GetAtt:
        - Group
        - NodegroupName
