apiVersion: {{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" | ternary "policy/v1" "policy/v1beta1" }}
kind: PodDisruptionBudget
metadata:
  name: dns
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      k8s-app: dns
