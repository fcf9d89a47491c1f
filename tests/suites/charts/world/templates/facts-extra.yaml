{{- if .Values.explode }}{{ fail "extra exploded" }}{{ end }}
kind: Extra
