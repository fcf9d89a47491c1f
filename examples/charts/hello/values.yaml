# The text of the page.
greeting: Hello, world

replicaCount: 1

image:
  repository: nginx
  # By default, the chart's appVersion.
  tag: ""

service:
  type: ClusterIP
  port: 80

resources:
  requests:
    cpu: 10m
    memory: 16Mi
