"""`diff upgrade`, `diff revision`, and the diff in an upgrade's result."""

import json
from pathlib import Path

import pytest
from manifests import chart_of, claim, config_map, definition, pod_spec, thing, workload
from releases import hook, write_chart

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
        same = charthouse.json("diff", "upgrade", "web", chart, "--detailed-exitcode", "--include-tests", *mode)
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


@pytest.mark.parametrize("mode", [["--force-conflicts"], ["--server-side=false"], ["--live"]], ids=" ".join)
def test_a_diff_shows_what_the_upgrade_takes_back_from_others(charthouse, kubectl, chart, mode):
    charthouse.ok("install", "web", chart)
    image = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "httpd"}
    kubectl.ok("patch", "deployment/web", "--type=json", "--patch", json.dumps([image]))
    kubectl.ok("annotate", "deployment/web", "theirs=yes")
    refused = charthouse("diff", "upgrade", "web", chart, "--detailed-exitcode")
    assert refused.returncode == 0 and "containers[name=web].image, so the upgrade needs" in refused.stderr
    kubectl.ok("delete", "configmap", "x")
    changes = charthouse.json("diff", "upgrade", "web", chart, *mode)["changes"]
    assert summary(changes) == [
        ("added", "ConfigMap", []),
        ("modified", "Deployment", ["spec.template.spec.containers[0].image"]),
    ]
    assert changes[1]["fields"][0]["old"] == "httpd"


@pytest.mark.parametrize("mode", [[], ["--live"]], ids=["stored", "live"])
def test_a_diff_names_what_the_plan_deletes_and_keeps(charthouse, kubectl, account, tmp_path, mode):
    charthouse.ok("install", "web", chart_of(tmp_path, claim("dropped"), claim("marked"), config_map("a", text="one")))
    kubectl.ok("annotate", "persistentvolumeclaim", "marked", "helm.sh/resource-policy=keep")
    objects = claim("dropped"), claim("marked"), claim("late"), config_map("a", text="two"), config_map("b")
    charthouse.fails("upgrade", "web", chart_of(tmp_path, *objects, hook("h", "post-upgrade", "Pod", "exit-1")))
    user, chart = account(), chart_of(tmp_path, config_map("a", text="one"))
    diff = charthouse.using(user.kubeconfig).json("diff", "upgrade", "web", chart, *mode)
    assert {verb for verb, _ in user.requests()} <= {"get", "list"}
    assert [(each["action"], each["name"], each["holdsData"]) for each in diff["changes"]] == [
        ("modified", "a", False), ("removed", "dropped", True), ("removed", "b", False),
    ]  # fmt: skip
    assert [each["name"] for each in diff["kept"]] == ["marked", "late"]
    assert charthouse.json("upgrade", "web", chart)["diff"] == diff


@pytest.mark.parametrize(("event", "removed"), [("pre-install", []), ("pre-upgrade", ["data"])])
def test_a_diff_knows_that_a_hook_deletes_its_namesake(charthouse, tmp_path, event, removed):
    charthouse.ok("install", "web", chart_of(tmp_path, claim("data")))
    moved = chart_of(tmp_path, claim("data", {"annotations": {"helm.sh/hook": event}}))
    diff = charthouse.json("diff", "upgrade", "web", moved)
    assert ([each["name"] for each in diff["changes"] if each["holdsData"]], len(diff["kept"])) == (
        removed,
        1 - len(removed),
    )


def test_a_hook_that_moves_into_the_manifest_is_modified(charthouse, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, claim("data", {"annotations": {"helm.sh/hook": "pre-install"}})))
    changes = charthouse.json("diff", "upgrade", "web", chart_of(tmp_path, claim("data")), "--take-ownership")[
        "changes"
    ]
    (change,) = [each for each in changes if not each["hook"]]
    assert change["action"] == "modified"
    assert 'metadata.annotations["helm.sh/hook"]' in [field["path"] for field in change["fields"]]


def test_an_object_that_leaves_the_release_is_a_change_even_if_it_is_kept(charthouse, tmp_path):
    charthouse.ok(
        "install", "web", chart_of(tmp_path, claim("data", {"annotations": {"helm.sh/resource-policy": "keep"}}))
    )
    result = charthouse("diff", "upgrade", "web", write_chart(tmp_path, {}), "--detailed-exitcode")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (2, "# 0 added, 0 modified, 0 removed, 1 kept.")


def test_a_diff_knows_what_an_earlier_life_of_the_release_has_left(charthouse, tmp_path):
    kept = chart_of(tmp_path, claim("data", {"annotations": {"helm.sh/resource-policy": "keep"}, "labels": {}}))
    charthouse.ok("install", "web", kept)
    charthouse.ok("uninstall", "web")
    assert charthouse.json("diff", "upgrade", "--install", "web", kept)["changes"] == []
    changes = charthouse.json("diff", "upgrade", "--install", "web", chart_of(tmp_path, claim("data")))["changes"]
    assert summary(changes) == [("modified", "PersistentVolumeClaim", ["metadata.annotations"])]


@pytest.mark.parametrize("mode", [[], ["--live"]], ids=["stored", "live"])
def test_a_dropped_field_that_another_manager_shares_is_no_change(charthouse, kubectl, tmp_path, mode):
    charthouse.ok("install", "web", chart_of(tmp_path, config_map("a", shared="1", own="2")))
    (tmp_path / "theirs.json").write_text(json.dumps(config_map("a", shared="1")))
    kubectl.ok("apply", "--server-side", "--validate=false", "-f", tmp_path / "theirs.json")
    chart = chart_of(tmp_path, config_map("a"))
    assert summary(charthouse.json("diff", "upgrade", "web", chart, *mode)["changes"]) == [
        ("modified", "ConfigMap", ["data.own"])
    ]
    charthouse.ok("upgrade", "web", chart)
    assert kubectl.json("get", "configmap", "a")["data"] == {"shared": "1"}


def test_the_defaults_of_a_half_migrated_object_are_no_change(charthouse, kubectl, tmp_path):
    chart = chart_of(tmp_path, thing("v1", "Secret", "a", data={"key": "YQ=="}))
    charthouse.ok("install", "web", chart, "--server-side=false")
    migration = [{"op": "replace", "path": "/metadata/managedFields/0/operation", "value": "Apply"}]
    kubectl.ok("patch", "secret", "a", "--type=json", "--patch", json.dumps(migration))
    assert charthouse.json("diff", "upgrade", "web", chart, "--server-side=true")["changes"] == []


@pytest.mark.parametrize("mode", [[], ["--live"]], ids=["stored", "live"])
def test_a_zero_value_can_be_a_change(charthouse, tmp_path, mode):
    charthouse.ok("install", "web", chart_of(tmp_path, workload("web", pod_spec(schedulerName="own"), replicas=0)))
    zeroed = workload("web", pod_spec(schedulerName="", automountServiceAccountToken=False), replicas=0)
    (change,) = charthouse.json("diff", "upgrade", "web", chart_of(tmp_path, zeroed), *mode)["changes"]
    assert [field["path"].rpartition(".")[2] for field in change["fields"]] == [
        "automountServiceAccountToken",
        "schedulerName",
    ]


@pytest.mark.needs_server("zero values")
def test_a_changed_manifest_is_a_change_even_if_the_server_stores_the_same(charthouse, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, workload("web", replicas=0, minReadySeconds=0)))
    diff = ["diff", "upgrade", "web", chart_of(tmp_path, workload("web", replicas=0, minReadySeconds=None))]
    assert [charthouse(*diff, "--detailed-exitcode", *mode).returncode for mode in ([], ["--live"])] == [2, 0]


def test_a_diff_does_not_trust_a_revision_that_failed_before_it_wrote(charthouse, tmp_path):
    keep = {"annotations": {"helm.sh/resource-policy": "keep"}}
    old, new = (thing("v1", "ConfigMap", "a", keep, data={"text": text}) for text in ("one", "two"))
    charthouse.ok("install", "web", chart_of(tmp_path, old))
    charthouse.ok("upgrade", "web", chart_of(tmp_path, config_map("b")))
    failing = hook("h", "pre-upgrade", "Pod", "exit-1")
    charthouse.fails("upgrade", "web", chart_of(tmp_path, new, config_map("b"), failing))
    changes = charthouse.json("diff", "upgrade", "web", chart_of(tmp_path, new, config_map("b")))["changes"]
    assert summary(changes) == [("modified", "ConfigMap", ["data.text"])]


def test_a_new_field_that_the_object_has_already_is_no_change(charthouse, kubectl, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, claim("data")))
    kubectl.ok("annotate", "persistentvolumeclaim", "data", "team=blue")
    annotated = chart_of(tmp_path, claim("data", {"annotations": {"team": "blue"}}))
    assert charthouse.json("diff", "upgrade", "web", annotated)["changes"] == []


def test_a_diff_shows_that_an_object_changes_hands(charthouse, tmp_path):
    chart = chart_of(tmp_path, config_map("a"))
    charthouse.ok("install", "web", chart)
    charthouse.ok("install", "other", chart, "--take-ownership")
    assert summary(charthouse.json("diff", "upgrade", "web", chart)["changes"]) == [
        ("modified", "ConfigMap", ['metadata.annotations["meta.helm.sh/release-name"]'])
    ]


def test_a_diff_shows_a_new_crd_and_what_the_chart_renders_once_it_is_there(charthouse, namespace, tmp_path):
    crd, crate = definition(f"{namespace}.test", "Crate"), thing(f"{namespace}.test/v1", "Crate", "one")
    guarded = f'{{{{ if .Capabilities.APIVersions.Has "{namespace}.test/v1/Crate" }}}}{json.dumps(crate)} {{{{ end }}}}'
    charthouse.ok("install", "web", write_chart(tmp_path, {}))
    early = charthouse("diff", "upgrade", "other", chart_of(tmp_path, crate), "--install")
    assert "# Added Crate one" in early.stdout and "crd_missing" in early.stderr
    chart = write_chart(tmp_path, {"crds/crate.yaml": crd, "templates/crate.yaml": guarded})
    diff = charthouse.json("diff", "upgrade", "web", chart)
    assert summary(diff["changes"]) == [("added", "Crate", []), ("added", "CustomResourceDefinition", [])]
    assert charthouse.json("upgrade", "web", chart)["diff"] == diff

    crd["spec"]["names"]["shortNames"] = ["cr8"]
    (chart / "crds/crate.yaml").write_text(json.dumps(crd))
    changed = [("modified", "CustomResourceDefinition", ["spec.names.shortNames"])]
    diff = charthouse.json("diff", "upgrade", "web", chart)
    assert (diff["changes"], summary(diff["unapplied"])) == ([], changed)
    assert summary(charthouse.json("diff", "upgrade", "web", chart, "--crds=update")["changes"]) == changed


def test_an_absent_release_is_an_error_unless_it_would_be_installed(charthouse, chart):
    assert "has no deployed releases" in charthouse.fails("diff", "upgrade", "web", chart)
    changes = charthouse.json("diff", "upgrade", "web", chart, "--install", "--include-tests")["changes"]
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
    assert charthouse.ok("diff", "revision", "web", 3) == ""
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
