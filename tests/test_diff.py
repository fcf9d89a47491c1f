"""`charthouse diff local`."""

import json
import shutil

import pytest

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app.kubernetes.io/name: {{ .Values.app }} } }
  template:
    metadata:
      annotations:
        checksum: {{ include "app/templates/secret.yaml" . | sha256sum }}
        started: {{ now | quote }}
    spec:
      containers:
        {{- if .Values.sidecar }}
        - {name: sidecar, image: proxy}
        {{- end }}
        - {name: web, image: {{ .Values.image }} }
"""
SECRET = """\
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData:
  given: {{ .Values.password }}
  random: {{ randAlphaNum 16 | quote }}
  certificate: {{ (genCAWithKey "ca" 1 (genPrivateKey "ecdsa")).Cert | quote }}
"""


@pytest.fixture
def chart(make_chart):
    return make_chart(
        {
            "values.yaml": "{replicas: 1, app: web, image: nginx, password: hunter2}",
            "templates/deployment.yaml": DEPLOYMENT,
            "templates/secret.yaml": SECRET,
        }
    )


@pytest.fixture
def changes(charthouse, chart):
    def run(*args):
        result = charthouse("diff", "local", chart, *args, "-o", "json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["changes"]

    return run


def test_randomness_and_time_are_not_changes(charthouse, chart):
    result = charthouse("diff", "local", chart, "--detailed-exitcode")
    assert (result.returncode, result.stdout, result.stderr) == (0, "# No changes.\n", "")


def test_one_change_is_shown_with_three_lines_of_context(charthouse, chart):
    result = charthouse("diff", "local", chart, "--new-set", "replicas=2")
    assert result.returncode == 0
    assert result.stdout.splitlines() == [
        "# Modified Deployment web: spec.replicas",
        "--- app/templates/deployment.yaml",
        "+++ app/templates/deployment.yaml",
        "@@ -3,7 +3,7 @@",
        " metadata:",
        "   name: web",
        " spec:",
        "-  replicas: 1",
        "+  replicas: 2",
        "   selector:",
        "     matchLabels:",
        "       app.kubernetes.io/name: web",
        "# 0 added, 1 modified, 0 removed.",
    ]


def test_the_detailed_exit_code_tells_changes_from_failures(charthouse, chart):
    assert charthouse("diff", "local", chart, "--new-set", "replicas=2", "--detailed-exitcode").returncode == 2
    failed = charthouse("diff", "local", chart, "--new-set", "image={", "--detailed-exitcode", "-o", "json")
    assert (failed.returncode, json.loads(failed.stdout)["error"]["code"]) == (1, "invalid_values")


def test_shared_values_reach_both_sides_and_new_ones_win(changes, tmp_path):
    (tmp_path / "new.yaml").write_text("replicas: 7")
    [change] = changes("--set", "replicas=5,image=httpd", "--new-values", tmp_path / "new.yaml")
    assert [(field["path"], field["old"], field["new"]) for field in change["fields"]] == [("spec.replicas", 5, 7)]
    assert not change["restartsPods"]


def test_an_inserted_item_is_one_field_and_restarts_pods(changes):
    [change] = changes("--new-set", "sidecar=true")
    assert [(field["path"], field["action"]) for field in change["fields"]] == [
        ("spec.template.spec.containers[0]", "added")
    ]
    assert change["restartsPods"] and "pods will restart" in change["unified"]


def test_an_immutable_field_is_noted(changes):
    [change] = changes("--new-set", "app=other")
    [field] = change["fields"]
    assert (field["path"], field["immutable"]) == ('spec.selector.matchLabels["app.kubernetes.io/name"]', True)
    assert "Immutable" in change["unified"]


@pytest.mark.parametrize("form", ["diff", "json"])
def test_secret_data_is_masked_unless_asked_for(charthouse, chart, form):
    command = ["diff", "local", chart, "--new-set", "password=hunter3", "-o", form]
    masked = charthouse(*command).stdout
    assert "given: (hidden, new)" in masked and "hunter" not in masked and "BEGIN" not in masked
    assert "given: hunter3" in charthouse(*command, "--show-secrets").stdout


def test_two_charts_differ_by_their_objects_not_their_lines(changes, chart, tmp_path):
    new = shutil.copytree(chart, tmp_path / "new")
    (new / "templates/secret.yaml").write_text("{{/* Moves every line. */ -}}\n" + SECRET)
    (new / "templates/job.yaml").write_text("{kind: Job, metadata: {name: j, annotations: {helm.sh/hook: test} } }")
    assert [(change["action"], change["kind"], change["hook"]) for change in changes(new)] == [("added", "Job", True)]
