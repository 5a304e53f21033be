apiVersion: apps/v1
kind: DaemonSet
metadata:
  # The stand-in kubelet knows a device plugin by its name.
  name: nvidia-device-plugin
spec:
  selector:
    matchLabels: {name: nvidia-device-plugin}
  template:
    metadata:
      labels: {name: nvidia-device-plugin}
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      affinity: {{ toJson .Values.affinity }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: plugin
          image: {{ .Values.image.repository }}
