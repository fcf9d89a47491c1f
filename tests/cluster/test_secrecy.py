"""No value of a Secret reaches an error, an event or a description."""

import base64
import json

import pytest
from clients import eventually
from manifests import chart_of, config_map, job, thing
from releases import create, events, hook

WORDS = ("Quince", "8264", "8.264")
MISSHAPEN = {
    "stringData.pin must be a string": {"stringData": {"word": "QuinceNew", "pin": 82640193}},
    "stringData.rate must be a string": {"stringData": {"rate": 8264019377.5}},
    "stringData.key must be a string": {"stringData": {"pem": "A\nQuinceLine\nB", "key": {"private": "QuinceKey"}}},
    "data.word is not base64": {"data": {"word": "Quince!"}},
    "stringData must be a map": {"stringData": ["QuinceItem"]},
    "data[..] is invalid": {"stringData": {"..": "QuinceNew"}},
}


def secret(name="login", metadata=None, **fields):
    return thing("v1", "Secret", name, metadata, **fields)


def assert_discreet(text):
    encoded = base64.b64encode(b"Quince").decode()
    assert not [word for word in (*WORDS, encoded) if word in text], text


def all_that_is_said(charthouse, *args):
    """The error, the events and the descriptions. Names hold random digits, which could pass for a secret's."""
    result = charthouse(*args, "--retry-interval=1ms", "--progress=json")
    assert result.returncode == 1, result.stderr
    told = [
        each.get("message") or each.get("error") or ""
        for kind in ("change", "retrying", "warning")
        for each in events(result, kind)
    ]
    told += [line for line in result.stderr.splitlines() if not line.startswith("{")]
    told += [
        each["description"]
        for each in json.loads(charthouse("history", args[1], "-ojson").stdout or "[]")
        if "description" in each
    ]
    return "\n".join(told)


@pytest.mark.parametrize("server_side", ["true", "false"])
def test_a_refused_secret_is_explained_without_its_values(charthouse, namespace, tmp_path, server_side):
    flag = f"--server-side={server_side}"
    charthouse.ok("install", "web", chart_of(tmp_path, secret(stringData={"old": "QuinceOld"})), flag)
    for number, (explanation, fields) in enumerate(MISSHAPEN.items()):
        said = all_that_is_said(charthouse, "upgrade", "web", chart_of(tmp_path, secret(**fields)))
        said += all_that_is_said(
            charthouse, "install", f"new-{number}", chart_of(tmp_path, secret(f"s{number}", **fields)), flag
        )
        assert_discreet(said.replace(namespace, ""))
        assert said.count(explanation) >= 2


@pytest.mark.parametrize("action", ["Deny", "Warn"])
def test_a_policy_that_quotes_a_secret_is_not_repeated(charthouse, kubectl, namespace, tmp_path, action):
    version = "admissionregistration.k8s.io/v1"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["secrets"]}
    check = {"expression": "object.metadata.name != 'login'", "messageExpression": "'weak: ' + object.data.word"}
    here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}
    policy = {"matchConstraints": {"resourceRules": [rule]} | here, "validations": [check]}
    create(kubectl, thing(version, "ValidatingAdmissionPolicy", namespace, spec=policy))
    binding = {"policyName": namespace, "validationActions": [action]}
    create(kubectl, thing(version, "ValidatingAdmissionPolicyBinding", namespace, spec=binding))
    trial = ("create", "secret", "generic", "login", "--from-literal=word=x", "--dry-run=server")
    eventually(lambda: "weak: eA==" in kubectl(*trial).stderr)
    result = charthouse("install", "web", chart_of(tmp_path, secret(stringData={"word": "Quince"})))
    assert f'ValidatingAdmissionPolicy "{namespace}"' in result.stderr
    assert_discreet((result.stderr + charthouse("history", "web").stdout).replace(namespace, "").replace("0.", ""))


def test_a_secrets_value_in_another_object_is_not_quoted_either(charthouse, namespace, tmp_path):
    def chart(password):
        migration = job("migrate")
        migration["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "WORD", "value": password}]
        return chart_of(tmp_path, secret(stringData={"word": password}), migration)

    charthouse.ok("install", "web", chart("QuinceOld"))
    said = all_that_is_said(charthouse, "upgrade", "web", chart("QuinceNew"))
    assert "spec.template is invalid" in said and "field is immutable" in said
    assert_discreet(said.replace(namespace, ""))


@pytest.mark.parametrize("asked_by", ["nobody", "the policy", "the flag"])
def test_a_hooks_log_is_shown_only_on_request(charthouse, namespace, tmp_path, asked_by):
    policy = {"output_log_policy": "hook-failed"} if asked_by == "the policy" else {}
    chart = chart_of(tmp_path, hook("migrate", "pre-install", "Pod", "exit-1", **policy))
    said = charthouse.fails("install", "web", chart, *["--hook-logs"] * (asked_by == "the flag"))
    assert ("main says 50" in said) == (asked_by != "nobody")
    assert (f"`kubectl logs -n {namespace} pod/migrate`, --hook-logs" in said) == (asked_by == "nobody")
    assert "main says" not in charthouse.ok("history", "web", "-ojson")


@pytest.mark.parametrize("mode", ["client", "server"])
def test_hide_secret_hides_hooks_lists_and_copies(charthouse, tmp_path, mode):
    data = {"stringData": {"word": "Quince"}}
    copy = {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(secret(**data))}}
    chart = chart_of(
        tmp_path,
        secret("plain", **data),
        secret("hook", {"annotations": {"helm.sh/hook": "pre-install"}}, **data),
        {"apiVersion": "v1", "kind": "List", "items": [secret("item", **data)]},
        {"apiVersion": "v1", "kind": "SecretList", "items": [{"metadata": {"name": "typed"}} | data]},
        thing("v1", "ConfigMap", "copy", copy),
        config_map("open", word="visible"),
    )
    for command in ["install"], ["upgrade", "--install"]:
        for output in "table", "json":
            shown = charthouse.ok(*command, "web", chart, f"--dry-run={mode}", "--hide-secret", f"-o{output}")
            assert "Quince" not in shown and "visible" in shown and shown.count("# HIDDEN") == 5


def test_hide_secret_hides_the_stored_manifest_of_an_unchanged_release(charthouse, tmp_path):
    chart = chart_of(tmp_path, secret(stringData={"word": "Quince"}), config_map("open", word="visible"))
    charthouse.ok("install", "web", chart)
    shown = charthouse.ok("upgrade", "web", chart, "--skip-unchanged", "--dry-run=server", "--hide-secret")
    assert "Quince" not in shown and "visible" in shown


def test_hide_secret_prints_what_helm_prints(charthouse, helm, tmp_path):
    for objects in [secret()], [secret(), config_map("open")]:
        args = ("install", "web", chart_of(tmp_path, *objects), "--dry-run=client", "--hide-secret")
        assert charthouse.json(*args)["manifest"] == helm.json(*args)["manifest"]


def test_the_outcome_in_an_error_has_no_secret(charthouse, tmp_path):
    early = secret("early", {"annotations": {"helm.sh/hook": "pre-upgrade"}}, stringData={"word": "{{ .Values.word }}"})
    objects = early, secret(stringData={"word": "{{ .Values.word }}"}), config_map("copy", word="{{ .Values.word }}")
    chart = chart_of(tmp_path, *objects, hook("spoiler", "post-upgrade", "Pod", "exit-1"))
    charthouse.ok("install", "web", chart, "--set=word=QuinceOld")
    result = charthouse("upgrade", "web", chart, "--set=word=QuinceNew", "-ojson")
    assert json.loads(result.stdout)["error"]["outcome"]["release"]["status"] == "failed"
    assert "Quince" not in result.stdout + result.stderr
