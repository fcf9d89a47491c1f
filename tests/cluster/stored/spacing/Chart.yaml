apiVersion: v2
name: spacing
version: 1.0.0
