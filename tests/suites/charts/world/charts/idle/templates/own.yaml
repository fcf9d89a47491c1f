kind: {{ .Chart.Name }}
version: {{ .Chart.Version }}
size: {{ .Values.size | default 1 }}
region: {{ .Values.global.region }}
