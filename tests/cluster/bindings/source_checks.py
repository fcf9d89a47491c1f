"""Python with a repository and a cluster."""

import re
import sys
from pathlib import Path

import charthouse as package
import pytest
from clients import Program

ROOT = Path(__file__).resolve().parents[3]


def test_the_example(kubeconfig, helm, repository):
    deploy, python = (
        (ROOT / "examples/python/deploy.py", "web", repository[0], "hello"),
        Program(sys.executable, kubeconfig),
    )
    exposed = "service.type=LoadBalancer"
    first = python.ok(*deploy, "1.0.0", exposed)
    assert "+kind: Deployment" in first and "web runs hello 1.0.0 (absent)" in first
    assert re.search(r"^Service web-hello: http://[\d.]+", first, re.MULTILINE), first
    second = python.ok(*deploy, "^1", exposed, "replicaCount=2")
    assert "-  replicas: 1\n+  replicas: 2\n" in second and "web runs hello 1.1.0" in second
    assert python.ok(*deploy, "^1", exposed, "replicaCount=2").startswith("web runs hello 1.1.0 (unchanged)\n")
    assert python.fails(*deploy, "2.0.0").startswith("chart_not_found: ")
    assert [revision["chart"] for revision in helm.json("history", "web")] == ["hello-1.0.0", "hello-1.1.0"]


def test_an_install_fetches_only_if_it_may(kubeconfig, repository):
    sources, values = package.Sources(in_memory=True), package.Values.file(repository[0] + "/ahoy.yaml")
    chart, cluster = sources.load("hello", repo=repository[0]), package.Cluster.connect(kubeconfig=kubeconfig)
    with pytest.raises(package.RequestError, match="not allowed"):
        cluster.install(chart, "web", values=values)
    assert cluster.install(sources.allow_fetching(chart), "web", values=values).release.values == {"greeting": "Ahoy"}
