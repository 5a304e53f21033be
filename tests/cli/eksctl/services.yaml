apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: services, region: us-west-2, version: "1.35"}
kubernetesNetworkConfig: {serviceIPv4CIDR: 172.24.0.0/16}
vpc:
  id: vpc-0123456789abcdef0
  cidr: 10.30.0.0/16
  subnets:
    private:
      us-west-2a: {id: subnet-0aaaaaaaaaaaaaaa1}
      second: {id: subnet-0aaaaaaaaaaaaaaa2, az: us-west-2b}
    public:
      edge: {id: subnet-0bbbbbbbbbbbbbbb1}
  clusterEndpoints: {publicAccess: false, privateAccess: true}
  extraCIDRs: [10.99.0.0/16]
  controlPlaneSubnetIDs: [subnet-0aaaaaaaaaaaaaaa1, subnet-0aaaaaaaaaaaaaaa2]
  controlPlaneSecurityGroupIDs: [sg-0ccccccccccccccc1]
  securityGroup: sg-0ccccccccccccccc2
  sharedNodeSecurityGroup: sg-0ccccccccccccccc3
secretsEncryption: {keyARN: "arn:aws:kms:us-west-2:111122223333:key/11111111-2222-3333-4444-555555555555"}
cloudWatch:
  clusterLogging: {enableTypes: [audit], logRetentionInDays: 30}
upgradePolicy: {supportType: STANDARD}
zonalShiftConfig: {enabled: true}
controlPlaneScalingConfig: {tier: tier-xl}

accessConfig:
  authenticationMode: API
  bootstrapClusterCreatorAdminPermissions: false
  accessEntries:
    - principalARN: arn:aws:iam::111122223333:role/developers
      kubernetesUsername: developer
      kubernetesGroups: [developers]
      accessPolicies:
        - policyARN: arn:aws:eks::aws:cluster-access-policy/AmazonEKSEditPolicy
          accessScope: {namespaces: [apps]}
iamIdentityMappings:
  - {arn: "arn:aws:iam::111122223333:role/admins", username: admin, groups: ["system:masters"]}
  - {arn: "arn:aws:iam::111122223333:role/other-nodes", groups: ["system:nodes"]}
identityProviders:
  - {name: company, issuerURL: "https://login.example.com", clientID: kubernetes, groupsClaim: groups}

iam:
  serviceRolePermissionsBoundary: arn:aws:iam::111122223333:policy/control-plane
  fargatePodExecutionRoleARN: arn:aws:iam::111122223333:role/fargate
  serviceAccounts:
    - metadata: {name: reader, namespace: apps, labels: {app: reader}}
      wellKnownPolicies: {externalDNS: true}
      tags: {owner: apps}
  podIdentityAssociations:
    - namespace: apps
      serviceAccountName: writer
      permissionPolicyARNs: ["arn:aws:iam::111122223333:policy/write"]
      targetRoleARN: arn:aws:iam::444455556666:role/target

nodeGroups:
  - name: system
    subnets: [us-west-2a, second]
    securityGroups: {attachIDs: [sg-0ccccccccccccccc4]}
    iam: {instanceRoleARN: "arn:aws:iam::111122223333:role/nodes"}
fargateProfiles:
  - name: jobs
    selectors: [{namespace: jobs, labels: {size: small}}]
karpenter: {version: 1.14.1}
addons:
  - name: coredns
    version: v1.13.2-eksbuild.1
    configurationValues: '{"replicaCount": 3}'
  - name: adot
    serviceAccountRoleARN: arn:aws:iam::111122223333:role/adot
    tags: {owner: monitoring}
