# The table for every surface that hides Secrets. Each `hunter2` must be hidden, and each `visible` may not be. A document
# holds a Secret if it has a `hunter2` or the name `empty`.
kind: Secret
metadata: {name: empty}
---
kind: SecretList
metadata: {name: empty}
items: []
---
apiVersion: v1
kind: Secret
metadata:
  name: plain
data:
  a: hunter2
stringData:
  b: hunter2
---
{"kind": "Secret", "metadata": {"name": "json"}, "data": {"a": "hunter2"}}
---
kind: Secret
metadata:
  name: hook
  annotations: {helm.sh/hook: pre-install}
data:
  a: hunter2
---
kind: Secret
metadata: {name: scalar}
stringData: hunter2
---
kind: Secret
metadata: {name: misnamed}
stringdata:
  a: hunter2
---
kind: Secret
metadata: {name: indented-too-little}
stringData:
a: hunter2
---
kind: Secret
metadata:
  name: indented-too-far
  data:
    a: hunter2
---
apiVersion: a.example/v1
kind: Secret
metadata: {name: custom-resource}
data:
  a: hunter2
---
kind: List
items:
- {kind: ConfigMap, metadata: {name: beside}}
- kind: Secret
  metadata: {name: item}
  data:
    a: hunter2
---
kind: List
items:
- null
- kind: Secret
  data:
    a: hunter2
---
kind: SecretList
items:
- metadata: {name: no-kind}
  data:
    a: hunter2
- kind: ""
  metadata: {name: empty-kind}
  data:
    a: hunter2
---
kind: SecretList
items:
- hunter2
---
kind: SecretList
item:
- data:
    a: hunter2
---
kind: List
items:
- kind: List
  items:
  - kind: SecretList
    items:
    - metadata: {name: nested}
      stringData:
        a: hunter2
---
kind: Bundle
items:
- kind: Secret
  data:
    a: hunter2
---
kind: Secret
metadata:
  name: copy-on-secret
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"data":{"a":"hunter2"}}
---
kind: List
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: hunter2
items:
- {kind: Secret, metadata: {name: copy-on-list}}
---
kind: List
items:
- kind: Secret
  metadata:
    name: copy-on-item
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: hunter2
---
kind: ConfigMap
metadata:
  name: copy-of-secret
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: "{\"kind\":\"Secret\",
      \"data\":{\"a\":\"hunter2\"}}"
---
kind: ConfigMap
metadata:
  name: copy-of-list
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"items": [{"data": {"a": "hunter2"}}],
       "kind": "SecretList"}
---
kind: ConfigMap
metadata:
  name: copy-in-yaml
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      data: {a: hunter2}
      kind: Secret
---
kind: ConfigMap
metadata: {name: open}
data:
  a: visible
---
kind: SecretStore
metadata: {name: other-kind}
data:
  a: visible
---
kind: ConfigMapList
items:
- metadata: {name: open-item}
  data:
    a: visible
---
kind: Pod
metadata:
  name: copy-that-names-one
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"kind": "Pod", "spec": {"imagePullSecrets": [],
      "a": "visible"}}
