apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "shop.name" . }}-check
  annotations:
    helm.sh/hook: post-install
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: check
          image: {{ include "shop.image" . | quote }}
          command: [curl, --fail, "http://{{ include "shop.name" . }}:{{ .Values.service.port }}"]
