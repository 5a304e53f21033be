apiVersion: v1
kind: ServiceAccount
metadata:
  name: orders
  namespace: apps
