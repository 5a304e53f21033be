apiVersion: v2
name: nvidia-device-plugin
description: A stand-in for the NVIDIA device plugin's chart
version: 0.18.0
