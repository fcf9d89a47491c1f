apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  settings: |
    password={{ randAlphaNum 16 }}

---
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  labels: {test: "yes"}
data:
  text: {{ .Values.text | default "one" }}


---
