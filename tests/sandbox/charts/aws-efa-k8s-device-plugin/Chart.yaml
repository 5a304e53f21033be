apiVersion: v2
name: aws-efa-k8s-device-plugin
description: A stand-in for the EFA device plugin's chart
version: v0.5.20
