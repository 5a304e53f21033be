apiVersion: v1
kind: ServiceAccount
metadata:
  name: reader
  namespace: apps
