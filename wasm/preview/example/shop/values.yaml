# How many web servers run.
replicaCount: 2

image:
  repository: nginx
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

# The heading of the front page.
title: Charts and compasses

admin:
  user: admin
  # Generated if empty, and then kept on upgrades.
  password: ""

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: true
  host: shop.example.com

# A volume for product pictures.
persistence:
  enabled: true
  size: 1Gi

resources:
  requests:
    cpu: 50m
    memory: 64Mi

cache:
  enabled: true
