apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  greeting: {{ quote .Values.greeting }}
  # Lets a test see exactly what the chart was given.
  values.json: {{ toJson .Values | quote }}
