apiVersion: v1
kind: ConfigMap
metadata:
  name: local
data:
  vpc: {{ .Values.vpc | quote }}
