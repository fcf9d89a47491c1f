apiVersion: v2
name: generator
version: 0.1.0
