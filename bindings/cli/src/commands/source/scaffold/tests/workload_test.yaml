# Run these with `charthouse unittest`.
suite: workload
templates:
  - deployment.yaml
  - hpa.yaml
  - ingress.yaml
tests:
  - it: runs the image that the values name
    template: deployment.yaml
    set:
      image.tag: "1.2.3"
    asserts:
      - isKind:
          of: Deployment
      - equal:
          path: spec.template.spec.containers[0].image
          value: nginx:1.2.3

  - it: leaves the number of replicas to the autoscaler
    set:
      autoscaling.enabled: true
    asserts:
      - template: deployment.yaml
        notExists:
          path: spec.replicas
      - template: hpa.yaml
        equal:
          path: spec.maxReplicas
          value: 10

  - it: has no Ingress by default
    template: ingress.yaml
    asserts:
      - hasDocuments:
          count: 0
