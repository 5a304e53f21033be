apiVersion: v2
name: karpenter
description: A stand-in for Karpenter's controller chart
version: 1.14.1
