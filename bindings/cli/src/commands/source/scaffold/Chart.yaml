apiVersion: v2
name: "<CHARTNAME>"
description: A Helm chart for Kubernetes
type: application
# Of the chart. Raise it with every change.
version: 0.1.0
# Of what the chart installs, and the default tag of its image.
appVersion: "1.27"
