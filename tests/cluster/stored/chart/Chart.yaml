apiVersion: v2
name: app
version: 0.1.0
appVersion: "1"
dependencies:
  - name: login
    version: 0.1.0
