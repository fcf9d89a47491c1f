apiVersion: v2
name: app
version: 1.0.0
description: Each value adds an object. The documents are JSON, which Python reads without a library.
