{{- $installed := lookup "v1" "Secret" .Release.Namespace (include "shop.name" .) }}
{{- $kept := dig "data" "ADMIN_PASSWORD" "" $installed | b64dec -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
stringData:
  ADMIN_USER: {{ .Values.admin.user | quote }}
  ADMIN_PASSWORD: {{ coalesce .Values.admin.password $kept (randAlphaNum 20) | quote }}
