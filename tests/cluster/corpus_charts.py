"""Real charts install with --wait, show no drift, upgrade and uninstall. `make test-cluster-corpus` runs this file."""

import os
from pathlib import Path

import pytest

# The first five are the quick slice.
CHARTS = ["prometheus--kube-prometheus-stack", "argo--argo-cd", "eks--aws-load-balancer-controller", "harbor--harbor", "bitnami--postgresql", "argo--argo-events", "argo--argo-rollouts", "bitnami--cert-manager", "bitnami--kafka", "bitnami--keycloak", "bitnami--minio", "bitnami--nginx", "bitnami--rabbitmq", "bitnami--redis", "bitnami--sealed-secrets", "dandydeveloper--redis-ha", "eks--aws-for-fluent-bit", "grafana--grafana", "grafana--tempo", "kong--kong", "kubernetes--ingress-nginx", "otel--opentelemetry-ebpf", "podinfo--podinfo", "prometheus--alertmanager", "prometheus--prometheus", "stable--jenkins", "stable--mysql", "traefik--traefik", "victoria--victoria-metrics-cluster", "victoria--victoria-metrics-operator"]
VALUES = {
    "eks--aws-load-balancer-controller": "clusterName=test",
    "otel--opentelemetry-ebpf": "endpoint.address=collector",
}


@pytest.mark.parametrize("name", CHARTS[: int(os.environ.get("CHART_COUNT") or len(CHARTS))])
def test_a_chart_lives_its_whole_life(name, charthouse, helm, kubectl):
    release, chart = name.partition("--")[2], Path(os.environ["CHARTS"], name, "chart.tgz")
    flags = ["--wait", "--timeout=100s", "--set", VALUES.get(name, "")]
    charthouse.ok("install", release, chart, *flags)
    assert charthouse.json("drift", release) == []
    charthouse.ok("upgrade", release, chart, *flags, "--common-label", "turn=second")
    assert charthouse.json("drift", release) == []
    assert [entry["status"] for entry in helm.json("history", release)] == ["superseded", "deployed"]
    charthouse.ok("uninstall", release, "--wait")
    assert helm.json("list") == []
    assert kubectl.json("get", "deployments,statefulsets,daemonsets,services")["items"] == []
