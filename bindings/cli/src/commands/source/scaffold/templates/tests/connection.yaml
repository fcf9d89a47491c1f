{{- $name := include "<CHARTNAME>.fullname" . -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}-test
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - name: fetch
      image: busybox:1.37
      command: [wget, --spider, "http://{{ $name }}:{{ .Values.service.port }}/"]
