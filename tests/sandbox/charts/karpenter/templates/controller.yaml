{{- $account := default .Release.Name .Values.serviceAccount.name }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: karpenter}
  template:
    metadata:
      labels: {{ merge (dict "app.kubernetes.io/name" "karpenter") .Values.podLabels | toJson }}
    spec:
      serviceAccountName: {{ $account }}
      dnsPolicy: {{ .Values.dnsPolicy }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints: {{ toJson .Values.topologySpreadConstraints }}
      containers:
        - name: controller
          image: {{ .Values.controller.image.repository }}:{{ .Chart.Version }}
          resources: {{ toJson .Values.controller.resources }}
          env:
            - name: CLUSTER_NAME
              value: {{ required "settings.clusterName is required" .Values.settings.clusterName | quote }}
            - name: FEATURE_GATES
              value: "NodeOverlay={{ .Values.settings.featureGates.nodeOverlay }}"
            - name: INTERRUPTION_QUEUE
              value: {{ quote .Values.settings.interruptionQueue }}
            - name: RESERVED_ENIS
              value: {{ quote .Values.settings.reservedENIs }}
