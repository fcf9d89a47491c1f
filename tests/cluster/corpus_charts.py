"""Real charts install with --wait, show no drift or change, upgrade and uninstall: `make test-cluster-corpus`."""

import os
from pathlib import Path

import pytest

# The first five are the quick slice.
CHARTS = [
    "prometheus--kube-prometheus-stack",
    "argo--argo-cd",
    "eks--aws-load-balancer-controller",
    "harbor--harbor",
    "bitnami--postgresql",
    "argo--argo-events",
    "argo--argo-rollouts",
    "bitnami--cert-manager",
    "bitnami--kafka",
    "bitnami--keycloak",
    "bitnami--minio",
    "bitnami--nginx",
    "bitnami--rabbitmq",
    "bitnami--redis",
    "bitnami--sealed-secrets",
    "dandydeveloper--redis-ha",
    "eks--aws-for-fluent-bit",
    "grafana--grafana",
    "grafana--tempo",
    "kong--kong",
    "kubernetes--ingress-nginx",
    "otel--opentelemetry-ebpf",
    "podinfo--podinfo",
    "prometheus--alertmanager",
    "prometheus--prometheus",
    "stable--jenkins",
    "stable--mysql",
    "traefik--traefik",
    "victoria--victoria-metrics-cluster",
    "victoria--victoria-metrics-operator",
]
CHOSEN_CHARTS = CHARTS[: int(os.environ.get("CHART_COUNT") or len(CHARTS))]
VALUES = {
    "eks--aws-load-balancer-controller": "clusterName=test",
    "otel--opentelemetry-ebpf": "endpoint.address=collector",
}


@pytest.mark.parametrize("name", CHOSEN_CHARTS)
def test_a_chart_lives_its_whole_life(name, charthouse, helm, kubectl):
    release, chart = name.partition("--")[2], Path(os.environ["CHARTS"], name, "chart.tgz")
    flags = ["--offline", "--wait", "--timeout=5m", "--set", VALUES.get(name, "")]
    charthouse.ok("install", release, chart, *flags)
    assert charthouse.json("drift", release) == []
    assert charthouse.json("upgrade", release, chart, *flags, "--skip-unchanged")["reason"] == "unchanged"
    charthouse.ok("upgrade", release, chart, *flags, "--common-label", "turn=second")
    assert charthouse.json("drift", release) == []
    assert [entry["status"] for entry in helm.json("history", release)] == ["superseded", "deployed"]
    charthouse.ok("uninstall", release, "--wait")
    assert helm.json("list") == []
    assert kubectl.json("get", "deployments,statefulsets,daemonsets,services")["items"] == []


def test_a_changed_registry_password_of_harbor_is_a_change(charthouse):
    """It shows in the manifest as a salted hash, beside passwords and certificates that each render makes anew."""
    chart = Path(os.environ["CHARTS"], "harbor--harbor", "chart.tgz")
    ensure = ("upgrade", "--install", "--skip-unchanged", "harbor", chart, "--offline", "--set")
    reasons = [charthouse.json(*ensure, f"registry.credentials.password={word}")["reason"] for word in "aabb"]
    assert reasons == ["absent", "unchanged", "values_changed", "unchanged"]
