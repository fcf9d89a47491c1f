apiVersion: v2
name: login
version: 0.1.0
