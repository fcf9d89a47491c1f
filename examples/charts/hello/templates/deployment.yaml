apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "hello.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "hello.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "hello.selector" . | nindent 8 }}
      annotations:
        checksum/page: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum }}
    spec:
      containers:
        - name: web
          image: {{ include "hello.image" . | quote }}
          ports:
            - name: http
              containerPort: 80
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - name: page
              mountPath: /usr/share/nginx/html
      volumes:
        - name: page
          configMap:
            name: {{ include "hello.name" . }}
