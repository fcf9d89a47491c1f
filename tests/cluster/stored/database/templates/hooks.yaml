{{- range $name, $event := dict "format" "pre-install" "seed" "post-install" "stuck" "pre-delete" }}
---
apiVersion: v1
kind: Pod
metadata: {name: {{ $.Release.Name }}-{{ $name }}, annotations: {helm.sh/hook: {{ $event }}}}
spec: {restartPolicy: Never, containers: [{name: main, image: {{ eq $name "stuck" | ternary "never-ready" "app" }}}]}
{{- end }}
