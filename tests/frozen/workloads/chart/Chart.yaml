apiVersion: v2
name: local
version: 0.1.0
