apiVersion: v2
name: hello
description: A web server that shows one line of text
version: 1.0.0
appVersion: "1.27"
