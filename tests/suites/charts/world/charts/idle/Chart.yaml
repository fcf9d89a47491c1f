apiVersion: v2
name: idle
version: 0.1.0
