{{- define "agent.labels" -}}
app.kubernetes.io/name: {{ .Release.Name }}
{{- end }}
