{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "<CHARTNAME>.fullname" . }}
  labels: {{- include "<CHARTNAME>.labels" . | nindent 4 }}
spec:
  {{- pick .Values.autoscaling "minReplicas" "maxReplicas" | toYaml | nindent 2 }}
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "<CHARTNAME>.fullname" . }} }
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .Values.autoscaling.targetCPUUtilizationPercentage }} }
{{- end }}
