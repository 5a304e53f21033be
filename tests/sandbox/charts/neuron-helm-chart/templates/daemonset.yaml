apiVersion: apps/v1
kind: DaemonSet
metadata:
  # The stand-in kubelet knows a device plugin by its name.
  name: neuron-device-plugin
spec:
  selector:
    matchLabels: {name: neuron-device-plugin}
  template:
    metadata:
      labels: {name: neuron-device-plugin}
    spec:
      nodeSelector: {{ toJson .Values.devicePlugin.nodeSelector }}
      affinity: {{ toJson .Values.devicePlugin.affinity }}
      tolerations: {{ toJson .Values.devicePlugin.tolerations }}
      containers:
        - name: plugin
          image: {{ .Values.devicePlugin.image.repository }}
