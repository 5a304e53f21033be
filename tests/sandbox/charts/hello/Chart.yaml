apiVersion: v2
name: hello
description: A small workload for tests
version: 1.0.0
