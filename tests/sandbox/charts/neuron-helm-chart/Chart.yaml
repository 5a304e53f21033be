apiVersion: v2
name: neuron-helm-chart
description: A stand-in for the Neuron chart
version: 1.4.0
