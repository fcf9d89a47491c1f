{{- define "password" -}}
{{ print "Quincejam" (randAlphaNum 12) | b64enc }}
{{- end }}

{{- define "secret" -}}
{{- $live := lookup "v1" "Secret" .top.Release.Namespace .name -}}
{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "{{ .name }}", "annotations": { {{ .annotations }} }},
 "data": {"password": "{{ if $live }}{{ $live.data.password }}{{ else }}{{ include "password" . }}{{ end }}"}}
{{- end }}

{{- define "keep" -}}
{{ if .Values.keep }}"helm.sh/resource-policy": "keep"{{ end }}
{{- end }}

{{- define "claim" -}}
{"apiVersion": "v1", "kind": "PersistentVolumeClaim",
 "metadata": {"name": "{{ .name }}", "namespace": "{{ .top.Release.Namespace }}{{ .suffix | default "" }}",
  "annotations": { {{ include "keep" .top }} }},
 "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}
{{- end }}
