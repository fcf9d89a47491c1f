{{- $name := .Release.Name }}
{{- $policy := replace "+" "," .Values.policy }}
{{- if .Values.root }}
{"apiVersion": "v1", "kind": "Secret",
 "metadata": {"name": "{{ $name }}-root", "annotations": {"helm.sh/hook": "pre-install", "helm.sh/hook-weight": "-1"}},
 "data": {"password": "{{ include "password" . }}"}}
{{- end }}
{{- with .Values.token }}
{{- $hook := ternary "" (printf "%q: %q" "helm.sh/hook" .) (eq . "manifest") }}
---
{{ include "secret" (dict "top" $ "name" (print $name "-token") "annotations" $hook) }}
{{- end }}
{{- with .Values.migrate }}
---
{"apiVersion": "batch/v1", "kind": "Job",
 "metadata": {"name": "{{ $name }}-migrate", "annotations": {
  "helm.sh/hook": "pre-install,pre-upgrade,pre-rollback", "helm.sh/hook-delete-policy": "{{ $policy }}"}},
 "spec": {"backoffLimit": 0,
  "template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "{{ . }}"}]}}}}
{{- end }}
{{- with .Values.check }}
---
{"apiVersion": "v1", "kind": "Pod",
 "metadata": {"name": "{{ $name }}-check", "annotations": {
  "helm.sh/hook": "post-install,post-upgrade,post-rollback,post-delete",
  "helm.sh/hook-delete-policy": "{{ $policy }}"}},
 "spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "{{ . }}"}]}}
{{- end }}
