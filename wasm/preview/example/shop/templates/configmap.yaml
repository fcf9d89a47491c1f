apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
data:
  index.html: |
    <h1>{{ .Values.title | html }}</h1>
