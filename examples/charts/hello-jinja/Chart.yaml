apiVersion: v2
name: hello-jinja
description: A web page, in Jinja templates that share a Go helper
version: 0.1.0
appVersion: "1.29"
annotations:
  charthouse/jinja: "true"
