apiVersion: apps/v1
kind: DaemonSet
metadata:
  # The stand-in kubelet knows a device plugin by its name.
  name: aws-efa-k8s-device-plugin
spec:
  selector:
    matchLabels: {name: aws-efa-k8s-device-plugin}
  template:
    metadata:
      labels: {name: aws-efa-k8s-device-plugin}
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              {{- range .Values.supportedInstanceLabels.keys }}
              - matchExpressions:
                  - key: {{ . }}
                    operator: In
                    values: {{ toJson $.Values.supportedInstanceLabels.values }}
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [auto]}
              {{- end }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: plugin
          image: {{ .Values.image.repository }}
          resources: {{ toJson .Values.resources }}
