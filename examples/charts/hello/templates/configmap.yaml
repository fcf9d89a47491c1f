apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "hello.metadata" . | nindent 2 }}
data:
  index.html: {{ .Values.greeting | html | quote }}
