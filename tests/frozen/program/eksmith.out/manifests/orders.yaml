apiVersion: v1
data:
  url: ${custom-inboxes-orders-ee4abdd2.Queue}
  vpc: ${network.Vpc}
kind: ConfigMap
metadata:
  name: orders
  namespace: apps
