replicaCount: 1
image:
  repository: nginx
  # The chart's appVersion, if empty.
  tag: ""
ports:
  http: 80
env: {}
resources:
  requests:
    cpu: 10m
    memory: 32Mi
