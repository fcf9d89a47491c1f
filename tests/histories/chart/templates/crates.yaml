{{- $api := print .Release.Namespace ".example.test/v1" }}
{{- $inFolder := .Files.Get "crds/crates.json" }}
{{- if and .Values.crd (not $inFolder) }}
{{ .Files.Get "crates.json" }}
{{- end }}
{{- if and .Values.crate (or .Values.crd $inFolder) (.Capabilities.APIVersions.Has $api) }}
---
{"apiVersion": "{{ $api }}", "kind": "Crate",
 "metadata": {"name": "{{ .Release.Name }}-crate", "annotations": { {{ include "keep" . }} }}, "spec": {"size": 1}}
{{- end }}
