apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shop.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "shop.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "shop.selector" . | nindent 8 }}
    spec:
      containers:
        - name: web
          image: {{ include "shop.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          envFrom:
            - secretRef:
                name: {{ include "shop.name" . }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - name: pages
              mountPath: /usr/share/nginx/html
            - name: pictures
              mountPath: /srv/pictures
      volumes:
        - name: pages
          configMap:
            name: {{ include "shop.name" . }}
        - name: pictures
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ include "shop.name" . }}
          {{- else }}
          emptyDir: {}
          {{- end }}
