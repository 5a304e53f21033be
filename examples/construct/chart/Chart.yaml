apiVersion: v2
name: worker
description: A pod that stands in for a queue's worker
version: 0.1.0
