apiVersion: v1
kind: Service
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: 80
  selector:
    {{- include "shop.selector" . | nindent 4 }}
