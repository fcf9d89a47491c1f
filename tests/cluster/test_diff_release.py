"""`diff upgrade`, `diff revision`, and the diff in an upgrade's result."""

import json
from pathlib import Path

import pytest

FILES = {
    "values.yaml": "{replicas: 0, port: 80, password: hunter2, extra: true}",
    "templates/deployment.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: null}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: false
      volumes: []
      containers:
        - name: web
          image: nginx
          ports: [{containerPort: {{ .Values.port }} }]
          resources: {requests: {cpu: 0.5, memory: 1024Mi}}
""",
    "templates/secret.yaml": """\
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {given: {{ .Values.password }} }
data: {token: {{ randAlphaNum 16 | b64enc }} }
""",
    "templates/extra.yaml": "{{ if .Values.extra }}{apiVersion: v1, kind: ConfigMap, metadata: {name: x} }{{ end }}",
    "templates/test.yaml": """\
apiVersion: v1
kind: ConfigMap
metadata: {name: t-{{ randAlpha 8 | lower }}, annotations: {helm.sh/hook: test} }
""",
}


@pytest.fixture
def chart(make_chart):
    return make_chart(FILES)


def summary(objects):
    return [(item["action"], item["kind"], [field["path"] for field in item["fields"]]) for item in objects]


def test_an_upgrade_is_previewed_against_a_release_of_helm(charthouse, helm, chart):
    helm.ok("install", "web", chart)
    for mode in [], ["--live"]:
        same = charthouse.json("diff", "upgrade", "web", chart, "--detailed-exitcode", *mode)
        assert same["changes"] == []
        assert summary(same["regenerated"]) == [
            ("modified", "Secret", ["data.token"]),
            ("modified", "ConfigMap", ["metadata.name"]),
        ]
        command = ["diff", "upgrade", "web", chart, "--set", "port=81,password=hunter3,extra=false", *mode]
        result = charthouse(*command, "--detailed-exitcode", "-o", "json")
        assert result.returncode == 2 and "hunter" not in result.stdout
        assert summary(json.loads(result.stdout)["changes"]) == [
            ("modified", "Secret", ["stringData.given"]),
            ("modified", "Deployment", ["spec.template.spec.containers[0].ports[0].containerPort"]),
            ("removed", "ConfigMap", []),
        ]
        assert "+  given: hunter3\n" in charthouse.ok(*command, "--show-secrets")
    assert len(helm.json("history", "web")) == 1


def test_only_a_live_diff_sees_what_others_did(charthouse, kubectl, chart):
    charthouse.ok("install", "web", chart)
    kubectl.ok("set", "image", "deployment/web", "web=httpd")
    kubectl.ok("annotate", "deployment/web", "theirs=yes")
    kubectl.ok("delete", "configmap", "x")
    assert charthouse.json("diff", "upgrade", "web", chart)["changes"] == []
    changes = charthouse.json("diff", "upgrade", "web", chart, "--live")["changes"]
    assert summary(changes) == [
        ("added", "ConfigMap", []),
        ("modified", "Deployment", ["spec.template.spec.containers[0].image"]),
    ]
    assert changes[1]["fields"][0]["old"] == "httpd"


def test_an_absent_release_is_an_error_unless_it_would_be_installed(charthouse, chart):
    assert "has no deployed releases" in charthouse.fails("diff", "upgrade", "web", chart)
    changes = charthouse.json("diff", "upgrade", "web", chart, "--install")["changes"]
    assert [item["action"] for item in changes] == ["added"] * 4
    assert charthouse.json("list") == []


def test_an_upgrade_carries_its_diff_and_revisions_can_be_compared(charthouse, chart):
    charthouse.ok("install", "web", chart)
    upgraded = charthouse.json("upgrade", "web", chart, "--set", "extra=false")["diff"]
    assert summary(upgraded["changes"]) == [("removed", "ConfigMap", [])]
    assert charthouse.json("diff", "upgrade", "web", chart, "--reuse-values", "--set", "port=80")["changes"] == []
    assert charthouse.json("upgrade", "web", chart, "--skip-unchanged")["diff"]["changes"] == []
    assert "# No changes.\n" in charthouse.ok("upgrade", "web", chart, "--show-diff")
    assert ("modified", "Secret", ["data.token"]) in summary(charthouse.json("diff", "revision", "web", 1)["changes"])
    assert "# Added ConfigMap x\n" in charthouse.ok("diff", "revision", "web", 2, 1)
    assert charthouse.ok("diff", "revision", "web", 3) == "# No changes.\n"
    assert "not found" in charthouse.fails("diff", "revision", "web", 9)


def test_a_jinja_chart_installs_and_helm_can_roll_it_back(charthouse, helm, kubectl):
    example = Path(__file__).resolve().parents[2] / "examples/charts/hello-jinja"
    charthouse.ok("install", "web", example, "--set", "replicaCount=0")
    charthouse.ok("upgrade", "web", example, "--set", "replicaCount=0,ports.http=81")
    assert kubectl.json("get", "service", "web")["spec"]["ports"][0]["port"] == 81
    helm.ok("rollback", "web")
    assert kubectl.json("get", "service", "web")["spec"]["ports"][0]["port"] == 80


def test_install_and_upgrade_warn_of_mistyped_values(charthouse, chart, tmp_path):
    (tmp_path / "my.yaml").write_text("port: 81\nreplicsa: 1\n")
    installed = charthouse("install", "web", chart, "-f", tmp_path / "my.yaml")
    assert installed.returncode == 0 and "my.yaml:2:1" in installed.stderr
    assert "no template reads `replicsa`; did you mean `replicas`?" in installed.stderr
    assert "did you mean `port`?" in charthouse("upgrade", "web", chart, "--set", "prot=82").stderr
    assert "warning" not in charthouse("upgrade", "web", chart, "--set", "port=82").stderr


def test_values_that_violate_the_callers_schema_are_refused(charthouse, chart, tmp_path):
    schema = tmp_path / "policy.yaml"
    schema.write_text("properties: {port: {maximum: 100}}")
    assert "port" in charthouse.fails("install", "web", chart, "--schema", schema, "--set", "port=101")
    assert charthouse.json("list", "--all") == []
    charthouse.ok("install", "web", chart, "--set", "port=101")
    for command in ["upgrade"], ["diff", "upgrade"]:
        refused = charthouse(*command, "web", chart, "--schema", schema, "--reuse-values", "-o", "json")
        assert json.loads(refused.stdout)["error"]["code"] == "schema_violation"
    charthouse.ok("upgrade", "web", chart, "--schema", schema, "--set", "port=100")
