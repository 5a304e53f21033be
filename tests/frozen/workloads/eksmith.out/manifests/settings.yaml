apiVersion: v1
data:
  endpoint: ${cluster.ClusterEndpoint}
  literal: ${x} {{y}}
kind: ConfigMap
metadata:
  name: settings
  namespace: apps
