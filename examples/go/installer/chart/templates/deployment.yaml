apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "agent.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "agent.labels" . | nindent 8 }}
    spec:
      containers:
        - name: agent
          image: {{ .Values.image | quote }}
