{{- with .Values.ask }}
found: {{ lookup (index . 0) (index . 1) (index . 2) (index . 3) | toJson }}
{{- end }}
