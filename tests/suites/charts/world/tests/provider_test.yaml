suite: kubernetesProvider
templates: [found.yaml]
kubernetesProvider:
  scheme:
    v1/Secret: {gvr: {version: v1, resource: secrets}, namespaced: true}
    v1/Namespace: {gvr: {version: v1, resource: namespaces}}
    v1/Pod: {gvr: {version: v1, resource: pods}, namespaced: true}
    networking.k8s.io/v1/Ingress: {gvr: {group: networking.k8s.io, version: v1, resource: ingresses}, namespaced: true}
  objects:
    - {apiVersion: v1, kind: Secret, metadata: {name: key, namespace: shop}, data: {a: b}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}
tests:
  - {it: "passed: by name", set: {ask: [v1, Secret, shop, key]}, asserts: [equal: {path: found.data.a, value: b}]}
  - {it: "passed: in another namespace", set: {ask: [v1, Secret, other, key]}, asserts: [isEmpty: {path: found}]}
  - {it: "passed: in no namespace", set: {ask: [v1, Secret, "", key]}, asserts: [isEmpty: {path: found}]}
  - {it: "passed: a kind without any", set: {ask: [v1, Namespace, any, shop]}, asserts: [isNotEmpty: {path: found}]}
  - {it: "passed: outside the scheme", set: {ask: [v1, ConfigMap, shop, settings]}, asserts: [isEmpty: {path: found}]}
  - it: "passed: a list, with the test's own objects"
    set: {ask: [v1, Secret, "", ""]}
    kubernetesProvider: {objects: [{apiVersion: v1, kind: Secret, metadata: {name: more, namespace: other}}]}
    asserts:
      - lengthEqual: {path: found.items, count: 2}
      - isSubset: {path: found, content: {apiVersion: v1, kind: SecretList, metadata: {continue: "", resourceVersion: "3"}}}
  - {it: "passed: an empty list", set: {ask: [v1, Secret, other, ""]}, asserts: [equal: {path: found.items, value: []}]}
  - {it: "error: a list of a kind with no object", set: {ask: [v1, Pod, shop, ""]}, asserts: [exists: {path: found}]}
  - it: "passed: a plural in -es"
    set: {ask: [networking.k8s.io/v1, Ingress, shop, web]}
    kubernetesProvider: {objects: [{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}}]}
    asserts: [equal: {path: found.kind, value: Ingress}]
