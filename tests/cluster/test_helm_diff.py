"""`diff` takes the flags of helm-diff, and honours them."""

import json

from manifests import chart_of, claim, config_map, thing
from releases import hook, maps_chart, write_chart

SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password: {{ b64enc .Values.text }} } }"
CAPABILITIES = """apiVersion: v1
kind: ConfigMap
metadata: {name: caps}
data:
  has: "{{ .Capabilities.APIVersions.Has "a.b/v1" }}"
  minor: "{{ .Capabilities.KubeVersion.Minor }}"
  version: {{ .Capabilities.KubeVersion }}
"""


def names(diff):
    return [change["name"] for change in diff["changes"]]


def test_hooks_count_unless_left_out_and_tests_only_on_request(charthouse, tmp_path):
    hooks = {"migrate": "pre-upgrade", "check": "test", "both": "test,post-upgrade"}
    chart = chart_of(tmp_path, *(hook(name, events) for name, events in hooks.items()))
    charthouse.ok("install", "web", chart_of(tmp_path))

    def changed(*flags):
        return sorted(names(charthouse.json("diff", "upgrade", "web", chart, *flags)))

    assert changed() == ["both", "migrate"]
    assert changed("--include-tests") == ["both", "check", "migrate"]
    done = charthouse("diff", "upgrade", "web", chart, "--no-hooks", "--include-tests", "--detailed-exitcode")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_given_capabilities_go_over_the_clusters(charthouse, kubectl, tmp_path):
    chart = write_chart(tmp_path, {"templates/caps.yaml": CAPABILITIES})
    charthouse.ok("install", "web", chart)
    own = kubectl.json("version")["serverVersion"]["gitVersion"].lstrip("v").split("-")[0].split("+")[0]
    assert charthouse.ok("diff", "upgrade", "web", chart, "--kube-version", own) == ""
    for mode in ("none", "client"):
        text = charthouse.ok("diff", "upgrade", "web", chart, "--kube-version=1.20.3", "-a=a.b/v1", f"--dry-run={mode}")
        assert '+  has: "true"\n+  minor: "20"\n+  version: v1.20.3\n' in text
        assert ("# Added" in text) == (mode == "client")


def test_what_is_suppressed_is_a_change_that_is_not_shown(charthouse, tmp_path):
    chart = maps_chart(tmp_path, "a", {"templates/secret.yaml": SECRET})
    charthouse.ok("install", "web", chart, "--set=text=old")

    def text(*flags, **env):
        done = charthouse("diff", "upgrade", "web", chart, "--set=text=new", "--detailed-exitcode", *flags, env=env)
        assert done.returncode == 2, done.stderr
        return done.stdout

    for flags in (["--suppress-secrets", "--show-secrets"], ["--suppress", "Secret", "-ojson"], ["-q"]):
        assert "login" in text(*flags) and "password" not in text(*flags)
    assert "-  password: old\n+  password: new\n" in text("--show-secrets-decoded")
    assert "text: new" not in text("--suppress-output-line-regex", "^ +text:")
    assert "metadata:" in text("-C", "-1") and "metadata:" not in text(HELM_DIFF_OUTPUT_CONTEXT="0")
    assert "\x1b[" in text("--color", "--normalize-manifests") and "\x1b[" in text(HELM_DIFF_COLOR="true")
    assert "\x1b[" not in text("--no-color", "--strip-trailing-cr", HELM_COLOR="always")
    assert text("--wait", "--timeout", "5m", "--atomic=true", HELM_DIFF_IGNORE_UNKNOWN_FLAGS="true") == text()
    assert "--wait" in charthouse.fails("diff", "upgrade", "web", chart, "--wait")
    assert "suppress" in charthouse.fails("diff", "upgrade", "web", chart, "--suppress-output-line-regex", "(")


def test_the_reports_of_helm_diff(charthouse, namespace, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "ab"))
    args = ("diff", "upgrade", "web", maps_chart(tmp_path, "a"), "--set=text=two")
    assert charthouse.ok(*args, "--output=simple").splitlines() == [
        f"{namespace}, a, ConfigMap (v1) to be changed.",
        f"{namespace}, b, ConfigMap (v1) to be removed.",
        "Plan: 0 to add, 1 to change, 1 to destroy, 0 to change ownership.",
    ]
    field = {"path": "data", "field": "text", "change": "replace", "oldValue": "one", "newValue": "two"}
    assert json.loads(charthouse.ok(*args, env={"HELM_DIFF_OUTPUT": "structured"}))[0]["changes"] == [field]
    assert [each["change"] for each in json.loads(charthouse.ok(*args, "--output=template"))] == ["MODIFY", "REMOVE"]
    (tmp_path / "report").write_text("{{ range . }}{{ .Name }}={{ .Change }} {{ end }}")
    assert (
        charthouse.ok(*args, "--output=template", env={"HELM_DIFF_TPL": str(tmp_path / "report")})
        == "a=MODIFY b=REMOVE "
    )


def test_a_rename_still_warns_of_the_data_that_goes(charthouse, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, claim("old"), config_map("a", x="1")))
    chart = chart_of(tmp_path, claim("new"), thing("v1", "ServiceAccount", "a"))
    changes = charthouse.json("diff", "upgrade", "web", chart, "--find-renames=0.5")["changes"]
    found = {(each["kind"], each["action"], each.get("renamedFrom"), each["holdsData"]) for each in changes}
    assert found == {
        ("PersistentVolumeClaim", "modified", "old", True),
        ("ServiceAccount", "added", None, False),
        ("ConfigMap", "removed", None, False),
    }
    assert len(charthouse.json("diff", "upgrade", "web", chart, "--find-renames=0.01")["changes"]) == 4


def test_without_validation_foreign_objects_and_unknown_kinds_pass(charthouse, kubectl, tmp_path):
    kubectl.ok("create", "configmap", "a")
    args = (
        "diff",
        "upgrade",
        "web",
        chart_of(tmp_path, config_map("a"), thing("no.such/v1", "Kind", "b")),
        "--install",
    )
    assert "cannot be imported" in charthouse.fails(*args, "--disable-openapi-validation")
    done = charthouse(*args, "--disable-validation")
    assert (done.returncode, done.stderr) == (0, "") and "# Added Kind b" in done.stdout


def test_three_way_merge_compares_with_the_cluster(charthouse, kubectl, tmp_path):
    chart = maps_chart(tmp_path, "a")
    charthouse.ok("install", "web", chart, "--server-side=false")
    kubectl.ok("patch", "configmap", "a", "-p", '{"data": {"text": "edited"}}')
    assert "-  text: edited\n+  text: one\n" in charthouse.ok("diff", "upgrade", "web", chart, "--three-way-merge")


def test_rollback_and_release(charthouse, namespace, tmp_path):
    named = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: {t: {{ .Values.t }} } }"
    chart = write_chart(tmp_path, {"templates/map.yaml": named})
    for text in "abc":
        charthouse.ok("upgrade", "--install", "web", chart, f"--set=t={text}")
    assert "-  t: c\n+  t: b\n" in charthouse.ok("diff", "rollback", "web")
    assert "-  t: c\n+  t: a\n" in charthouse.ok("diff", "rollback", "web", 1)
    assert "release: not found" in charthouse.fails("diff", "rollback", "web", 9)
    charthouse.ok("install", "blog", chart, "--set=t=z")
    [change] = charthouse.json("diff", "release", "web", f"{namespace}/blog")["changes"]
    assert [field["path"] for field in change["fields"]] == ["data.t", "metadata.name"]
