release: {{ toJson .Release }}
chart: {version: "{{ .Chart.Version }}", app: "{{ .Chart.AppVersion }}"}
kube: {{ .Capabilities.KubeVersion.Version }}
apis: {{ join "," .Capabilities.APIVersions | quote }}
values: {{ omit .Values "db" "replica" "idle" | toJson }}
types: {{ .Values.typed | default list | toJson | quote }}
kinds: [{{ range .Values.typed }}{{ kindOf . }}, {{ end }}]
