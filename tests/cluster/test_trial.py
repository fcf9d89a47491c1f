"""An upgrade that the server will refuse writes nothing, and what Helm 3 gets through goes through."""

import json

import pytest
from clients import eventually
from manifests import chart_of, claim, config_map, define, definition, job, pod_spec, thing, workload
from releases import create, hook, statuses, uid, write_chart

MODES = pytest.mark.parametrize("mode", ["none", "server"])
METHODS = pytest.mark.parametrize("server_side", ["true", "false"])
RBAC = "rbac.authorization.k8s.io/v1"


def reselected(name="web"):
    deployment = workload(name, replicas=1)
    deployment["spec"]["selector"]["matchLabels"] = deployment["spec"]["template"]["metadata"]["labels"] = {"a": "b"}
    return deployment


def error_of(result):
    assert result.returncode == 1, result.stderr
    return json.loads(result.stdout)["error"]


def real_writes(user):
    return [uri for verb, uri in user.requests() if verb not in ("get", "list", "watch") and "dryRun=All" not in uri]


REFUSED = {
    "conflict": [workload("web", replicas=3)],
    "immutable": [reselected()],
    "unknown field": [workload("web", replicaz=1)],
    "invalid new object": [workload("web", replicas=1), config_map("Not_A_Name")],
    "missing namespace": [workload("web", replicas=1), thing("v1", "ConfigMap", "x", {"namespace": "absent"})],
}


@MODES
@pytest.mark.parametrize("fault", REFUSED)
def test_a_refusal_comes_before_any_write_or_hook(charthouse, kubectl, account, namespace, tmp_path, fault, mode):
    charthouse.ok("install", "web", chart_of(tmp_path, config_map("a", text="one"), workload("web", replicas=1)))
    if fault == "conflict":
        kubectl.ok("scale", "deployment/web", "--replicas=2")
    objects = config_map("a", text="two"), job("migrate", hook="pre-upgrade"), *REFUSED[fault]
    files = {f"templates/{number}.yaml": each for number, each in enumerate(objects)}
    chart, user = (
        write_chart(tmp_path, files | {"crds/a.yaml": definition(f"{namespace}.test", "Crate")}),
        account(True),
    )
    error = error_of(charthouse.using(user.kubeconfig)("upgrade", "web", chart, f"--dry-run={mode}", "-ojson"))
    assert (real_writes(user), statuses(kubectl)) == ([], {1: "deployed"})
    assert ("--recreate-immutable" in error["message"]) == (fault == "immutable")
    if fault == "conflict":
        (found,) = error["diagnostics"]
        assert (found["object"]["name"], found["field"], found["manager"]) == ("web", "spec.replicas", "kubectl")
        assert "--force-conflicts" in error["message"] and "--ignore 'Deployment/web:spec.replicas'" in error["message"]


def test_a_migration_to_server_side_apply_is_tried_too(charthouse, helm3, kubectl, tmp_path):
    helm3.ok("install", "web", chart_of(tmp_path, workload("web", replicas=1)))
    misspelt, right = (chart_of(tmp_path, workload("web", replicas=2, **more)) for more in ({"pausd": True}, {}))
    assert "pausd" in charthouse.fails("upgrade", "web", misspelt, "--server-side=true")
    charthouse.ok("upgrade", "web", right, "--server-side=true")
    assert statuses(kubectl) == {1: "superseded", 2: "deployed"}


def test_the_server_is_asked_only_about_what_changes(charthouse, account, tmp_path):
    def tried(*args):
        charthouse.using(user.kubeconfig).ok(*args)
        return [uri.partition("?")[0].rpartition("/")[2] for _, uri in user.requests() if "dryRun=All" in uri]

    user, maps = account(), [config_map(name, text="one") for name in "abcde"]
    assert sorted(tried("install", "web", chart_of(tmp_path, *maps), "--dry-run=server")) == list("abcde")
    assert tried("install", "web", chart_of(tmp_path, *maps)) == []
    changed = chart_of(tmp_path, config_map("a", text="two"), *maps[2:], config_map("f"))
    foreseen = charthouse.json("upgrade", "web", changed, "--dry-run=server")["changes"]
    assert sorted(tried("upgrade", "web", changed, "--dry-run=server")) == ["a", "f"]
    by_name = lambda change: change["object"]["name"]  # noqa: E731
    assert sorted(charthouse.json("upgrade", "web", changed)["changes"], key=by_name) == sorted(foreseen, key=by_name)


@pytest.mark.parametrize("by", ["an earlier object", "a hook"])
def test_what_may_still_become_valid_is_not_refused_early(charthouse, kubectl, namespace, tmp_path, by):
    charthouse.ok("install", "web", chart_of(tmp_path, config_map("a")))
    early = {"annotations": {"helm.sh/hook": "pre-upgrade"}} if by == "a hook" else {}
    objects = (
        thing("v1", "Namespace", f"{namespace}-new", early),
        thing("v1", "ConfigMap", "inside", {"namespace": f"{namespace}-new"}),
        thing("v1", "ServiceAccount", "runner", early),
        thing("v1", "Pod", "runs", spec=pod_spec(serviceAccountName="runner")),
    )
    for mode in "server", "none":
        charthouse.ok("upgrade", "web", chart_of(tmp_path, *objects), f"--dry-run={mode}")
    assert uid(kubectl, "pod", "runs")


@pytest.mark.needs_server("suspended Jobs")
def test_a_hook_that_may_delete_an_immutable_object_gets_its_chance(charthouse, kubectl, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, workload("web")))
    cleaner = job("cleaner", hook="pre-upgrade")
    cleaner["spec"]["suspend"] = True
    cleaner["spec"]["template"]["spec"]["serviceAccountName"] = "operator"
    kubectl.ok("create", "serviceaccount", "operator")
    with charthouse.start("upgrade", "web", chart_of(tmp_path, cleaner, reselected())) as process:
        eventually(lambda: uid(kubectl, "job", "cleaner"))
        kubectl.ok("delete", "deployment", "web")
        kubectl.ok("patch", "job", "cleaner", "-p", '{"spec": {"suspend": false}}')
        said = process.communicate()[1]
    assert process.returncode == 0, said


@pytest.mark.needs_server("validation")
@METHODS
def test_an_immutable_change_is_made_by_recreating_on_request(charthouse, kubectl, tmp_path, server_side):
    charthouse.ok("install", "web", chart_of(tmp_path, workload("web")), f"--server-side={server_side}")
    before, invalid = uid(kubectl, "deployment", "web"), reselected()
    invalid["spec"]["replicas"] = -1
    charthouse.fails("upgrade", "web", chart_of(tmp_path, invalid), "--recreate-immutable")
    assert uid(kubectl, "deployment", "web") == before
    changes = charthouse.json("upgrade", "web", chart_of(tmp_path, reselected()), "--recreate-immutable")["changes"]
    assert [change["action"] for change in changes] == ["deleted", "created"]
    spoiler = hook("spoiler", "post-upgrade", "Pod", "exit-1")
    flags = ("--recreate-immutable", "--rollback-on-failure", "--cleanup-on-fail")
    assert "has been rolled back" in charthouse.fails(
        "upgrade", "web", chart_of(tmp_path, workload("web"), spoiler), *flags
    )
    assert kubectl.json("get", "deployment", "web")["spec"]["selector"]["matchLabels"] == {"a": "b"}


def test_recreating_follows_the_rules_of_deletion(charthouse, kubectl, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, claim("data")))
    before, moved = uid(kubectl, "persistentvolumeclaim", "data"), claim("data")
    moved["spec"]["accessModes"] = ["ReadWriteMany"]
    args = ("upgrade", "web", chart_of(tmp_path, moved), "--recreate-immutable")
    assert "--force-delete" in charthouse.fails(*args)
    kubectl.ok("annotate", "persistentvolumeclaim", "data", "helm.sh/resource-policy=keep")
    assert "resource-policy" in charthouse.fails(*args, "--force-delete")
    assert (uid(kubectl, "persistentvolumeclaim", "data"), statuses(kubectl)) == (before, {1: "deployed"})
    kubectl.ok("annotate", "persistentvolumeclaim", "data", "helm.sh/resource-policy-")
    charthouse.ok(*args, "--force-delete")
    assert uid(kubectl, "persistentvolumeclaim", "data") not in (before, None)


def test_a_deployment_turns_to_recreate(charthouse, kubectl, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, workload("web", minReadySeconds=5)))
    for mode in "server", "none":
        turned = workload("web", strategy={"type": "Recreate"}, replicas=2)
        charthouse.ok("upgrade", "web", chart_of(tmp_path, turned), f"--dry-run={mode}")
    live = kubectl.json("get", "deployment", "web", "--show-managed-fields")
    assert (live["spec"]["strategy"], live["spec"].get("minReadySeconds")) == ({"type": "Recreate"}, None)
    assert [each["operation"] for each in live["metadata"]["managedFields"] if each["manager"] == "helm"] == ["Apply"]


@pytest.mark.needs_server("aggregated roles")
def test_an_aggregated_role_keeps_its_rules(charthouse, kubectl, namespace, tmp_path):
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]
    selectors = {"clusterRoleSelectors": [{"matchLabels": {namespace: "yes"}}]}
    whole = thing(RBAC, "ClusterRole", namespace, aggregationRule=selectors, rules=[])
    chart = chart_of(
        tmp_path, whole, thing(RBAC, "ClusterRole", f"{namespace}-part", {"labels": {namespace: "yes"}}, rules=rules)
    )
    charthouse.ok("install", "web", chart)
    eventually(lambda: kubectl.json("get", "clusterrole", namespace).get("rules"))
    assert {change["action"] for change in charthouse.json("upgrade", "web", chart)["changes"]} == {"unchanged"}
    assert kubectl.json("get", "clusterrole", namespace)["rules"] == rules


@pytest.mark.needs_server("schemas of CRDs")
def test_a_null_in_a_custom_resource_is_dropped_unless_its_schema_allows_it(charthouse, kubectl, namespace, tmp_path):
    crd, text = definition(f"{namespace}.test", "Crate"), {"type": "string"}
    fields = {"size": text, "tags": {"type": "object", "additionalProperties": text}, "note": text | {"nullable": True}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = schema
    for command, size in ("install", "small"), ("upgrade", "large"):
        crate = thing(f"{namespace}.test/v1", "Crate", "one", spec={"size": size, "tags": None, "note": None})
        charthouse.ok(command, "web", write_chart(tmp_path, {"crds/a.yaml": crd, "templates/a.yaml": crate}))
        assert kubectl.json("get", crd["metadata"]["name"], "one")["spec"] == {"size": size, "note": None}


@METHODS
def test_a_key_that_leaves_string_data_leaves_the_secret(charthouse, kubectl, tmp_path, server_side):
    def chart(*keys):
        return chart_of(tmp_path, thing("v1", "Secret", "login", stringData=dict.fromkeys(keys, "x")))

    charthouse.ok("install", "web", chart("stays", "goes", "rotated"), f"--server-side={server_side}")
    kubectl.ok("patch", "secret", "login", "-p", '{"stringData": {"rotated": "y", "theirs": "z"}}')
    charthouse.ok("upgrade", "web", chart("stays"))
    assert sorted(kubectl.json("get", "secret", "login")["data"]) == ["rotated", "stays", "theirs"]


@pytest.mark.needs_server("admission")
def test_a_policy_refuses_early_unless_its_parameter_is_about_to_change(charthouse, kubectl, namespace, tmp_path):
    version, kind = "admissionregistration.k8s.io/v1", define(kubectl, f"{namespace}.test", "Crate")
    rule = {"apiGroups": [f"{namespace}.test"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["crates"]}
    policy = {
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "params.data.open == 'yes'"}],
    }
    parameter = {"name": "gate", "parameterNotFoundAction": "Deny"}
    binding = {"policyName": namespace, "validationActions": ["Deny"], "paramRef": parameter}
    create(kubectl, thing(version, "ValidatingAdmissionPolicy", namespace, spec=policy))
    create(kubectl, thing(version, "ValidatingAdmissionPolicyBinding", namespace, spec=binding))
    charthouse.ok("install", "web", chart_of(tmp_path, config_map("gate", open="no")))
    closed, opened = (
        chart_of(tmp_path, config_map("gate", open=word), thing(kind, "Crate", "a")) for word in ("no", "yes")
    )
    eventually(lambda: "failed expression" in charthouse("upgrade", "web", closed, "--dry-run=server").stderr)
    assert "may be refused" in charthouse("upgrade", "web", opened, "--dry-run=server").stderr
    charthouse.ok("upgrade", "web", opened, "--dry-run=server")
