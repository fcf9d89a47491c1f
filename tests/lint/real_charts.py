"""Lint and diff on the charts of the folder CHARTS, each in a folder with its chart.tgz."""

import json
import os
import re
import tarfile
from pathlib import Path

import pytest

CHARTS = Path(os.environ["CHARTS"])


@pytest.fixture
def lint(charthouse):
    def run(*args):
        return json.loads(charthouse("lint", *args, "--kube-version", "1.34.0", "-o", "json").stdout)["diagnostics"]

    return run


@pytest.mark.parametrize("chart", sorted(CHARTS.glob("*/chart.tgz")), ids=lambda chart: chart.parent.name)
def test_lint_fails_wherever_helm_does(helm, lint, chart):
    theirs = helm("lint", chart, "--kube-version", "1.34.0")
    levels = {finding["severity"] for finding in lint(chart)}
    assert "error" in levels or theirs.returncode == 0, theirs.stdout
    assert levels - {"info"} or "[WARNING]" not in theirs.stdout, theirs.stdout


@pytest.mark.parametrize(
    ("chart", "file"),
    [
        ("podinfo--podinfo", "templates/deployment.yaml"),
        ("kubernetes--ingress-nginx", "templates/controller-deployment.yaml"),
        ("prometheus--kube-prometheus-stack", "templates/prometheus-operator/deployment.yaml"),
        ("bitnami--nginx", "templates/deployment.yaml"),
    ],
)
@pytest.mark.parametrize(
    ("pattern", "mistake"),
    [
        (r"(?<=\n      labels:)([^@]*?indent) 8", r"\1 4"),
        (r"(?<=\n      labels:)([^@]*?indent) 8", r"\1 6"),
        (r"(\n      containers:)", r"\1{{ .Values.commonLables.a }}"),
        (r"(\n  replicas: ).*", r"\1three"),
        (r"\n      containers:", r"\n      contaners:"),
    ],
)
def test_a_planted_mistake_is_blamed_on_its_line(lint, tmp_path, chart, file, pattern, mistake):
    with tarfile.open(CHARTS / chart / "chart.tgz") as archive:
        archive.extractall(tmp_path, filter="data")
    [folder] = tmp_path.iterdir()
    text, before = (folder / file).read_text(), lint(folder)
    line = text.count("\n", 0, re.search(pattern, text).end()) + 1
    (folder / file).write_text(re.sub(pattern, mistake, text, count=1))
    found = {(finding["file"], finding["line"]) for finding in lint(folder) if finding not in before}
    assert found == {(f"{folder.name}/{file}", line)}


def test_harbor_has_one_real_change(charthouse):
    result = charthouse("diff", "local", CHARTS / "harbor--harbor/chart.tgz", "--new-set", "core.replicas=2")
    assert re.findall(r"^[-+] .*", result.stdout, re.MULTILINE) == ["-  replicas: 1", "+  replicas: 2"]
