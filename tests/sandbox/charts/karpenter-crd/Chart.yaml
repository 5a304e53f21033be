apiVersion: v2
name: karpenter-crd
description: A stand-in for Karpenter's CRD chart
version: 1.14.1
