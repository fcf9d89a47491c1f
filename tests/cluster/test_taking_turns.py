"""Helm 4.3.3, Helm 3.22.2 and Charthouse share releases. Each story is told twice, in two namespaces: once with
Charthouse, and once with a Helm in its place. The live objects must agree after every step."""

import itertools
import json

import pytest
from clients import create_namespace, derive_kubeconfig
from manifests import chart_of, config_map, define, pod_spec, service, thing, workload

KINDS = "deployments,services,configmaps,poddisruptionbudgets"


def live(kubectl, namespace, kinds):
    """The release's objects, without what differs from one install to the next."""
    listed = kubectl.ok("get", kinds, "-l", "app.kubernetes.io/managed-by=Helm", "-o", "json", "--show-managed-fields")
    objects = {}
    for each in json.loads(listed.replace(f'"{namespace}"', '"NAMESPACE"'))["items"]:
        metadata = each.pop("metadata")
        metadata["annotations"].pop("deployment.kubernetes.io/revision", None)
        each |= {field: metadata.get(field) for field in ("labels", "annotations", "finalizers")} | {"status": None}
        each["methods"] = sorted(
            entry["operation"] for entry in metadata["managedFields"] if entry["manager"] == "helm"
        )
        objects[each["kind"], metadata["name"]] = each
    return objects


@pytest.fixture
def agree(charthouse, helm, helm3, kubectl, namespace):
    """Runs steps, each a program's name and its arguments; `stand_in` is the Helm that replaces Charthouse."""

    def run(steps, stand_in="helm", kinds=KINDS):
        results = []
        other = create_namespace(kubectl)
        theirs = derive_kubeconfig(kubectl.kubeconfig, other)
        programs = {"ours": charthouse, "helm": helm, "helm3": helm3, "kubectl": kubectl}
        for name, *args in steps:
            expected = programs[stand_in if name == "ours" else name].using(theirs)(*args)
            actual = programs[name](*args)
            assert actual.returncode == expected.returncode, f"{name} {args}: {actual.stderr} {expected.stderr}"
            results.append(actual)
            if name != "kubectl":
                assert live(kubectl, namespace, kinds) == live(kubectl.using(theirs), other, kinds), f"{name} {args}"
        return results

    return run


def with_env(*pairs, image="app", **spec):
    return workload("web", pod_spec(image, {"env": [{"name": name, "value": value} for name, value in pairs]}), **spec)


def headless(*ports):
    return service("web", [{"name": f"p{port}", "port": port} for port in ports], clusterIP="None")


ORDERS = [
    pytest.param(order, id="-".join(order), marks=[pytest.mark.exhaustive] * (len(set(order)) < 3))
    for order in itertools.product(["helm", "helm3", "ours"], repeat=3)
    if "ours" in order
]


@pytest.mark.parametrize("order", ORDERS)
def test_the_three_take_turns(order, agree, tmp_path, charthouse, helm, helm3):
    hook = thing("v1", "Secret", "hook", {"annotations": {"helm.sh/hook": "pre-upgrade"}})
    old = chart_of(tmp_path, with_env(("A", "1"), ("B", "2")), headless(80), config_map("old", a="1"), hook)
    new = chart_of(tmp_path, with_env(("C", "3"), ("A", "1"), image="next"), headless(81), config_map("new"), hook)
    first, second, third = order
    steps = [
        (first, "install", "app", old, "--set", "a=1"),
        (second, "upgrade", "app", new, "--reuse-values", "--set", "b=2"),
        (third, "rollback", "app"),
        (first, "upgrade", "app", new),
        (second, "uninstall", "app", "--keep-history"),
    ]
    assert [result.stderr for result in agree(steps) if result.returncode] == []
    for part, expected in {"manifest": '"next"', "values": "a: 1\nb: 2\n", "hooks": "pre-upgrade"}.items():
        (text,) = {program.ok("get", part, "app", "--revision=2") for program in (charthouse, helm, helm3)}
        assert expected in text
    assert [entry["status"] for entry in helm.json("history", "app")] == ["superseded"] * 3 + ["uninstalled"]


def test_a_scaled_deployment_is_scaled_back_until_migration_makes_that_a_conflict(agree, tmp_path, charthouse):
    chart, scale = (
        chart_of(tmp_path, workload("web", replicas=1)),
        ("kubectl", "scale", "deployment/web", "--replicas=2"),
    )
    results = agree(
        [
            ("helm3", "install", "app", chart),
            scale,
            ("ours", "upgrade", "app", chart),
            ("ours", "upgrade", "app", chart, "--server-side=true"),
            scale,
            ("ours", "upgrade", "app", chart),
            ("ours", "upgrade", "app", chart, "--force-conflicts"),
        ]
    )
    assert [result.returncode for result in results] == [0, 0, 0, 0, 0, 1, 0]
    assert "conflict" in results[5].stderr
    assert charthouse.json("get", "metadata", "app")["applyMethod"] == "ssa"


def test_duplicate_env_names_upgrade_client_side_but_do_not_migrate(agree, tmp_path):
    env = ("A", "1"), ("B", "2"), ("A", "3")
    old, new = chart_of(tmp_path, with_env(*env)), chart_of(tmp_path, with_env(*env, ("C", "4"), image="next"))
    steps = [("helm3", "install", "app", old), ("ours", "upgrade", "app", new)]
    results = agree([*steps, ("ours", "upgrade", "app", new, "--server-side=true")])
    assert [result.returncode for result in results] == [0, 0, 1]
    assert "duplicate" in results[2].stderr


@pytest.mark.parametrize("server_side", ["true", "false"])
def test_odd_values_and_a_reused_name_end_as_under_helm(server_side, agree, tmp_path, charthouse):
    odd = thing("v1", "ConfigMap", "odd", {"labels": {"blank": None}}, data={"text": "a \u2028 é"})
    chart = chart_of(tmp_path, odd, workload("web", replicas=0, progressDeadlineSeconds=1e6))
    flag = f"--server-side={server_side}"
    steps = [
        ("ours", "upgrade", "--install", "app", chart, flag, "--force-replace"),
        ("ours", "uninstall", "app", "--keep-history"),
        ("ours", "install", "app", chart, flag, "--replace"),
    ]
    assert [result.stderr for result in agree(steps) if result.returncode] == []
    assert charthouse.json("history", "app")[0]["description"] == "superseded by new release"


def budget(**labels):
    return thing("policy/v1", "PodDisruptionBudget", "web", spec={"selector": {"matchLabels": labels}})


def mounting(**source):
    return workload("web", pod_spec(volumes=[{"name": "data"} | source]))


def finalized(*names):
    return thing("v1", "ConfigMap", "web", {"finalizers": [f"example.com/{name}" for name in names]})


def patch(kind, change):
    return "kubectl", "patch", kind, "web", "-p", json.dumps(change)


SIDECAR = {"spec": {"template": {"spec": {"containers": [{"name": "sidecar", "image": "proxy"}]}}}}
# The old object, what someone does to it, and the new object.
MERGES = {
    "additions by others stay": (with_env(("A", "1")), patch("deployment", SIDECAR), with_env(("B", "2"))),
    "an unset replica count stays": (workload("web"), patch("deployment", {"spec": {"replicas": 0}}), workload("web")),
    "items are reordered": (with_env(("A", "1"), ("B", "2")), None, with_env(("B", "2"), ("A", "1"))),
    "a list is emptied": (with_env(("A", "1")), ("kubectl", "set", "env", "deployment/web", "X=9"), with_env()),
    "a duplicate changes": (with_env(("A", "1"), ("A", "2")), None, with_env(("A", "1"), ("A", "3"))),
    "a duplicate goes": (with_env(("A", "1"), ("A", "2"), ("B", "3")), None, with_env(("A", "2"), ("B", "3"))),
    "a strategy drops its defaults": (workload("web"), None, workload("web", strategy={"type": "Recreate"})),
    "a volume changes its source": (mounting(), None, mounting(configMap={"name": "web"})),
    "a selector is replaced": (budget(a="1", b="2"), None, budget(a="1", c="3")),
    "finalizers merge as a set": (
        finalized("a", "b"),
        patch("configmap", {"metadata": {"finalizers": ["example.com/x"]}}),
        finalized("c", "b"),
    ),
    "keys are set, dropped and nulled": (
        config_map("web", a="1", b="2", c="3"),
        patch("configmap", {"data": {"a": "edited", "x": "9"}}),
        config_map("web", a="1", c=None),
    ),
}


@pytest.mark.parametrize("case", MERGES)
def test_a_client_side_upgrade_merges_as_helm_3_does(case, agree, tmp_path):
    old, edit, new = MERGES[case]
    steps = [
        ("helm3", "install", "app", chart_of(tmp_path, old)),
        edit,
        ("ours", "upgrade", "app", chart_of(tmp_path, new)),
    ]
    assert [result.stderr for result in agree(filter(None, steps), "helm3") if result.returncode] == []


def test_a_client_side_upgrade_leaves_the_drift_of_a_custom_resource(agree, tmp_path, kubectl, namespace):
    version = define(kubectl, f"{namespace}.example.com", "Widget")
    kind = f"widgets.{namespace}.example.com"
    old, new = (
        chart_of(tmp_path, thing(version, "Widget", "web", spec=spec))
        for spec in ({"a": 1, "b": [1]}, {"a": 1, "c": 3})
    )
    edit = *patch(kind, {"spec": {"a": 2}}), "--type=merge"
    agree([("helm3", "install", "app", old), edit, ("ours", "upgrade", "app", new)], "helm3", kind)
    assert kubectl.json("get", kind, "web")["spec"] == {"a": 2, "c": 3}
