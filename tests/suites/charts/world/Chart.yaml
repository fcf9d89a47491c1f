apiVersion: v2
name: world
version: 1.2.3
appVersion: "4.5"
kubeVersion: ">=9.0.0"
dependencies:
  - {name: db, version: 0.1.0, condition: db.enabled}
  - {name: db, version: 0.1.0, alias: replica, tags: [spare]}
  - {name: idle, version: 0.1.0, condition: idle.enabled}
