{{- range .Values.sizes }}
---
suite: rendered for {{ . }}, by {{ $.Release.Name }} with apps/v1 {{ $.Capabilities.APIVersions.Has "apps/v1" }}
templates: [charts/db/templates/own.yaml]
tests:
  - it: "passed: has its own snapshot file"
    set: {db.size: {{ . }} }
    asserts: [equal: {path: size, value: {{ . }} }, matchSnapshot: {}]
{{- end }}
