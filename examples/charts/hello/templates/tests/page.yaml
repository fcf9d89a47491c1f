apiVersion: v1
kind: Pod
metadata:
  name: {{ include "hello.name" . }}-test
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - name: fetch
      image: {{ include "hello.image" . | quote }}
      command: [curl, --fail, "http://{{ include "hello.name" . }}:{{ .Values.service.port }}"]
