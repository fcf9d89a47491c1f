apiVersion: v2
name: shop
description: A web shop behind an Ingress, with a cache as a subchart
version: 1.2.0
appVersion: "1.27"
dependencies:
  - name: cache
    version: 0.3.0
    condition: cache.enabled
