"""Fields that others have taken, or that a rule leaves to them."""

import base64
import json

import pytest
from manifests import chart_of, config_map, pod_spec, thing, workload
from releases import statuses, write_chart

METHODS = pytest.mark.parametrize("server_side", ["true", "false"])
REPLICAS = "--ignore=Deployment/w*:spec.replicas"
KEPT_PASSWORD = """apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) (lookup "v1" "Secret" .Release.Namespace "login") }}
"""


def ensure(charthouse, chart, *flags):
    return charthouse.json("upgrade", "--install", "--skip-unchanged", "web", chart, *flags)


def secret_text(kubectl, key):
    return base64.b64decode(kubectl.json("get", "secret", "login")["data"][key]).decode()


def patch(kubectl, kind, name, change):
    kubectl.ok("patch", kind, name, "--field-manager=other", "-p", json.dumps(change))


@METHODS
def test_ensure_leaves_and_reports_what_another_has_taken(charthouse, kubectl, account, tmp_path, server_side):
    secret = thing("v1", "Secret", "login", data={"tls.key": ""}, stringData={"user": "ada"})
    app = workload("web", pod_spec(container={"args": ["a", "b"]}), replicas=1, minReadySeconds=3)
    chart, flag = chart_of(tmp_path, secret, app, config_map("a", text="one")), f"--server-side={server_side}"
    ensure(charthouse, chart, flag)
    patch(kubectl, "secret", "login", {"stringData": {"tls.key": "issued", "user": "grace"}})
    pod = {"spec": {"containers": [{"name": "main", "args": ["a", "c"]}]}}
    patch(kubectl, "deployment", "web", {"spec": {"replicas": 4, "minReadySeconds": None, "template": pod}})
    kubectl.ok("delete", "configmap", "a")

    result = ensure(charthouse, chart, flag)
    assert result["reason"] == "objects_missing"
    assert [each["fields"] for each in result["drift"]] == [
        ['data["tls.key"]', "data.user"],
        ["spec.replicas", "spec.template.spec.containers[name=main].args[1]"],
    ]
    spec = kubectl.json("get", "deployment", "web")["spec"]
    assert (spec["replicas"], spec["minReadySeconds"], spec["template"]["spec"]["containers"][0]["args"]) == (
        4,
        3,
        ["a", "c"],
    )
    assert (secret_text(kubectl, "tls.key"), secret_text(kubectl, "user")) == ("issued", "grace")

    user = account()
    again = charthouse.using(user.kubeconfig)("upgrade", "--skip-unchanged", "web", chart, flag)
    assert "REASON: unchanged" in again.stdout and "--force-conflicts" in again.stderr
    assert {verb for verb, _ in user.requests()} <= {"get", "list"}
    assert ensure(charthouse, chart, flag, "--force-conflicts")["reason"] == "objects_drifted"
    assert (charthouse.json("drift", "web"), statuses(kubectl)) == ([], {1: "deployed"})


@pytest.mark.parametrize("flags", [[], ["--force-conflicts"]], ids=" ".join)
def test_ensure_never_puts_a_retired_password_back(charthouse, kubectl, tmp_path, flags):
    chart = write_chart(tmp_path, {"templates/login.yaml": KEPT_PASSWORD})
    ensure(charthouse, chart)
    patch(kubectl, "secret", "login", {"stringData": {"password": "rotated"}})
    assert charthouse.json("diff", "upgrade", "web", chart)["changes"] == []
    reasons = [ensure(charthouse, chart, *flags)["reason"] for _ in range(2)]
    assert (reasons[1], secret_text(kubectl, "password")) == ("unchanged", "rotated")


@METHODS
def test_an_injected_bundle_is_no_drift_but_an_upgrade_knows_of_it(
    charthouse, kubectl, namespace, tmp_path, server_side
):
    def bundle():
        return kubectl.json("get", kind, namespace)["webhooks"][0]["clientConfig"].get("caBundle")

    kind, client = "ValidatingWebhookConfiguration", {"url": "https://guard.invalid", "caBundle": ""}
    webhook = {
        "name": "a.guard.invalid",
        "clientConfig": client,
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    guard = thing("admissionregistration.k8s.io/v1", kind, namespace, {"labels": {"a": "b"}}, webhooks=[webhook])
    chart, flag = chart_of(tmp_path, guard), f"--server-side={server_side}"
    ensure(charthouse, chart, flag)
    injected = [{"name": "a.guard.invalid", "clientConfig": {"caBundle": "Q0E="}}]
    patch(kubectl, kind, namespace, {"webhooks": injected, "metadata": {"labels": {"a": None}}})
    assert (ensure(charthouse, chart, flag)["reason"], bundle(), charthouse.json("drift", "web")) == (
        "objects_drifted",
        "Q0E=",
        [],
    )
    charthouse.ok("upgrade", "web", chart, f"--ignore={kind}:webhooks[*].clientConfig.caBundle")
    assert bundle() == "Q0E="
    (change,) = charthouse.json("diff", "upgrade", "web", chart, "--force-conflicts")["changes"]
    assert [field["path"] for field in change["fields"]] == ["webhooks[0].clientConfig.caBundle"]
    assert (charthouse("upgrade", "web", chart).returncode, len(statuses(kubectl))) == (
        (1, 2) if server_side == "true" else (0, 3)
    )


def test_ensure_leaves_an_object_that_another_release_has_taken(charthouse, kubectl, tmp_path):
    chart = chart_of(tmp_path, config_map("a", text="ours"))
    ensure(charthouse, chart)
    charthouse.ok("install", "other", chart_of(tmp_path, config_map("a", text="theirs")), "--take-ownership")
    assert ensure(charthouse, chart)["reason"] == "unchanged"
    assert kubectl.json("get", "configmap", "a")["data"] == {"text": "theirs"}
    assert ensure(charthouse, chart, "--take-ownership")["reason"] == "objects_drifted"
    assert kubectl.json("get", "configmap", "a")["data"] == {"text": "ours"}


def test_for_ensure_an_empty_layer_means_no_values(charthouse, tmp_path):
    chart, empty = chart_of(tmp_path, config_map("a", text="{{ .Values.text }}")), tmp_path / "empty.yaml"
    empty.touch()
    ensure(charthouse, chart, "--set=text=one")
    assert ensure(charthouse, chart)["reason"] == "unchanged"
    assert ensure(charthouse, chart, "-f", empty, "--reuse-values")["reason"] == "unchanged"
    assert [ensure(charthouse, chart, "-f", empty)["reason"] for _ in range(2)] == ["values_changed", "unchanged"]
    assert not charthouse.json("get", "values", "web")


@METHODS
def test_an_ignored_field_is_set_at_creation_and_then_left_alone(charthouse, kubectl, tmp_path, server_side):
    def live():
        spec = kubectl.json("get", "deployment", "web")["spec"]
        return spec["replicas"], spec["template"]["spec"]["containers"][0]["image"]

    old, new = (
        chart_of(tmp_path, workload("web", pod_spec(image), replicas=count)) for image, count in (("a", 2), ("b", 3))
    )
    charthouse.ok("install", "web", old, REPLICAS, f"--server-side={server_side}")
    charthouse.ok("upgrade", "web", new, REPLICAS)
    assert live() == (2, "b")
    patch(kubectl, "deployment", "web", {"spec": {"replicas": 5}})
    assert (charthouse.json("drift", "web", REPLICAS), len(charthouse.json("drift", "web"))) == ([], 1)
    assert "drift" not in ensure(charthouse, new, REPLICAS, "--force-conflicts")
    for mode in [], ["--live"]:
        (change,) = charthouse.json("diff", "upgrade", "web", old, REPLICAS, *mode)["changes"]
        assert [field["path"] for field in change["fields"]] == ["spec.template.spec.containers[0].image"]
    charthouse.ok("rollback", "web", REPLICAS)
    assert live() == (5, "a")


@pytest.mark.parametrize(
    ("rule", "cause"), [("spec.replicas", "KIND:PATH"), ("Deployment:/spec/replicas", "with dots")]
)
def test_a_mistyped_rule_is_refused(charthouse, tmp_path, rule, cause):
    assert cause in charthouse("install", "web", chart_of(tmp_path, config_map("a")), "--ignore", rule).stderr


@pytest.mark.needs_server("strategic merge patches")
def test_drift_reports_added_fields_on_request(charthouse, kubectl, namespace, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, workload("web")), "--wait")
    pod = {"spec": {"containers": [{"name": "main", "stdin": True}, {"name": "sidecar", "image": "proxy"}]}}
    patch(kubectl, "deployment", "web", {"metadata": {"labels": {"team": "a"}}, "spec": {"template": pod}})
    assert charthouse.json("drift", "web") == []
    containers = "spec.template.spec.containers"
    assert charthouse.ok("drift", "web", "--added", "--ignore=*:metadata.labels") == (
        f"Deployment {namespace}/web added: {containers}[name=main].stdin, {containers}[name=sidecar]\n"
    )
