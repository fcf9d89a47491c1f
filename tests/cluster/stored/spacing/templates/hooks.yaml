apiVersion: v1
kind: ConfigMap
metadata:
  name: last-in-the-record
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
data:
  script: |
    echo {{ randAlphaNum 16 }}

---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: first-in-the-record
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
