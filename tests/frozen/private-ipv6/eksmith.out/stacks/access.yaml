AWSTemplateFormatVersion: "2010-09-09"
Description: "EKS cluster private: who may use it"
Metadata:
  eksmith:
    format: 1
    cluster: private
    step: access
    needs:
      - cluster
    inputs:
      ClusterSecurityGroupId:
        step: cluster
        output: ClusterSecurityGroupId
Parameters:
  ClusterSecurityGroupId:
    Type: String
    Description: The output ClusterSecurityGroupId of cluster
Resources:
  ApiIngress638E1131:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId:
        Ref: ClusterSecurityGroupId
      Description: The private endpoint of the Kubernetes API
      IpProtocol: tcp
      FromPort: 443
      ToPort: 443
      CidrIp: 10.0.0.0/16
