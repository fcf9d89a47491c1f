apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {test: "yes"}
data:
  text: {{ .Values.text }}
