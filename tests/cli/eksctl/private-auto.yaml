apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: private-auto, region: us-west-2, version: "1.35"}
kubernetesNetworkConfig: {ipFamily: IPv6}
privateCluster: {enabled: true, additionalEndpointServices: [logs]}
autoModeConfig: {enabled: true, nodePools: [system]}
addonsConfig: {disableDefaultAddons: true}
iam:
  withOIDC: true
  serviceRoleARN: arn:aws:iam::111122223333:role/control-plane
