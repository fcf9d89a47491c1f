{{- $name := .Release.Name }}
{{- $keep := include "keep" . }}
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "{{ $name }}-settings"},
 "data": {"colour": "{{ .Values.colour }}"}}
{{- if .Values.extra }}
---
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "{{ $name }}-extra"}}
{{- end }}
{{- if .Values.data }}
---
{{ include "claim" (dict "top" . "name" (print $name "-data")) }}
{{- end }}
{{- if and .Values.login (not .Values.refused) }}
---
{{ include "secret" (dict "top" . "name" (print $name "-login") "annotations" "") }}
{{- end }}
{{- if .Values.shared }}
---
{{ include "claim" (dict "top" . "name" "shared") }}
---
{{ include "secret" (dict "top" . "name" "shared" "annotations" $keep) }}
---
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "shared"}}
{{- end }}
{{- if .Values.annex }}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "{{ .Release.Namespace }}-annex"}}
---
{{ include "claim" (dict "top" . "name" (print $name "-ledger") "suffix" "-annex") }}
{{- end }}
{{- with .Values.web }}
---
{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "{{ $name }}-web"},
 "spec": {"selector": {"matchLabels": {"app": "{{ $name }}"}}, "template": {
  "metadata": {"labels": {"app": "{{ $name }}"}}, "spec": {"containers": [{"name": "main", "image": "{{ . }}"}]}}}}
{{- end }}
