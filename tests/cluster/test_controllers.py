"""What a controller adds to a release: owners, a field manager, and a namespace for the records."""

import json

import pytest
from clients import create_namespace, eventually
from manifests import chart_of, config_map, thing
from releases import create, hook, kept, live_maps, maps_chart, statuses, uid

KEEP = {"annotations": {"helm.sh/resource-policy": "keep"}}
OWNED = "--owner=v1/ConfigMap/boss"
BOTH_WAYS = pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])


def owners(kubectl, kind, name):
    return [owner["name"] for owner in kubectl.json("get", kind, name)["metadata"].get("ownerReferences", [])]


def managers(kubectl, name):
    entries = kubectl.json("get", "configmap", name, "--show-managed-fields")["metadata"]["managedFields"]
    return [entry["manager"] for entry in entries]


@BOTH_WAYS
def test_an_owner_takes_along_only_what_an_uninstall_would(charthouse, kubectl, namespace, tmp_path, method):
    elsewhere = create_namespace(kubectl)
    create(kubectl, config_map("boss"))
    chart = chart_of(
        tmp_path,
        config_map("plain"),
        hook("setup", "pre-install"),
        thing("v1", "ConfigMap", "kept", KEEP),
        hook("password", "pre-install", "Secret"),
        thing("v1", "ConfigMap", "far", {"namespace": elsewhere}),
        thing("rbac.authorization.k8s.io/v1", "ClusterRole", namespace),
    )
    charthouse.ok("install", "web", chart, OWNED, method)
    assert [owners(kubectl, "configmap", name) for name in ("plain", "setup", "kept")] == [["boss"], ["boss"], []]
    assert owners(kubectl, "secret", "password") == owners(kubectl, "clusterrole", namespace) == []
    assert "ownerReferences" not in kubectl.ok("get", "configmap", "far", "-n", elsewhere, "-ojson")
    assert "ownerReferences" not in charthouse.ok("get", "manifest", "web")
    kubectl.ok("delete", "configmap", "boss")
    eventually(lambda: uid(kubectl, "configmap", "plain") is None)
    assert uid(kubectl, "configmap", "kept") and statuses(kubectl) == {1: "deployed"}


def test_an_owner_that_is_absent_is_refused_before_any_write(charthouse, kubectl, tmp_path):
    chart = maps_chart(tmp_path, "a")
    assert 'the owner ConfigMap "boss": there is no' in charthouse.fails("install", "web", chart, OWNED)
    assert "does not serve" in charthouse.fails("install", "web", chart, "--owner=example.com/v1/App/web")
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {})


@BOTH_WAYS
def test_diff_ensure_and_rollback_know_the_owners(charthouse, kubectl, tmp_path, method):
    create(kubectl, config_map("boss"))
    chart = maps_chart(tmp_path, "a")
    ensure = ("upgrade", "web", chart, "--install", "--skip-unchanged", method)
    charthouse.ok(*ensure)
    assert "+  ownerReferences:" in charthouse.ok("diff", "upgrade", "web", chart, OWNED)
    assert [charthouse.json(*ensure, OWNED)["reason"] for _ in range(2)] == ["manifest_changed", "unchanged"]
    assert charthouse.ok("diff", "upgrade", "web", chart, OWNED) == ""
    assert "ownerReferences" not in charthouse.ok(
        "diff", "upgrade", "web", chart, OWNED, "--set=text=two", "--context=0"
    )
    kubectl.ok("delete", "configmap", "a")
    assert charthouse.json(*ensure, OWNED)["reason"] == "objects_missing"
    charthouse.ok("rollback", "web", 1, method)
    assert owners(kubectl, "configmap", "a") == ["boss"]
    assert "-  ownerReferences:" in charthouse.ok("diff", "upgrade", "web", chart)
    charthouse.ok(*ensure)
    assert owners(kubectl, "configmap", "a") == []


def test_a_rollback_leaves_out_an_owner_that_has_been_replaced(charthouse, kubectl, tmp_path):
    create(kubectl, config_map("boss"))
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"), OWNED)
    kubectl.ok("delete", "configmap", "boss", "--cascade=orphan")
    create(kubectl, config_map("boss"))
    assert "has another UID" in charthouse("rollback", "web", 1).stderr
    assert (owners(kubectl, "configmap", "a"), statuses(kubectl)[2]) == ([], "deployed")


def test_what_a_release_keeps_loses_its_owner(charthouse, kubectl, tmp_path):
    create(kubectl, config_map("boss"))
    chart = maps_chart(tmp_path, "abc")
    charthouse.ok("install", "web", chart, OWNED)
    kubectl.ok("annotate", "configmap", "a", "b", "helm.sh/resource-policy=keep")
    assert kept(charthouse("upgrade", "web", chart, OWNED, "--set=maps={b,c}", "--progress=json")) == {
        "a": "resource_policy"
    }
    assert [owners(kubectl, "configmap", name) for name in "abc"] == [[], [], ["boss"]]
    charthouse.ok("drift", "web", "--detailed-exitcode")
    kubectl.ok("annotate", "configmap", "c", "helm.sh/resource-policy=keep")
    charthouse.ok("uninstall", "web")
    assert owners(kubectl, "configmap", "c") == []


def test_another_field_manager_takes_over_from_helm(charthouse, kubectl, tmp_path):
    own = "--field-manager=operator"
    charthouse.ok("install", "web", chart_of(tmp_path, config_map("a", text="one", old="x")))
    chart = chart_of(tmp_path, config_map("a", text="two"))
    charthouse.ok("upgrade", "web", chart, own)
    assert (kubectl.json("get", "configmap", "a")["data"], managers(kubectl, "a")) == ({"text": "two"}, ["operator"])
    charthouse.ok("drift", "web", "--added", "--detailed-exitcode", own)
    assert charthouse.json("upgrade", "web", chart, "--skip-unchanged", own)["reason"] == "unchanged"
    assert 'conflict with "operator"' in charthouse.fails(
        "upgrade", "web", chart_of(tmp_path, config_map("a", text="3"))
    )


def test_records_can_be_kept_in_another_namespace(charthouse, kubectl, namespace, tmp_path):
    store, other, chart = create_namespace(kubectl), create_namespace(kubectl), maps_chart(tmp_path, "a")
    apart = f"--storage-namespace={store}"
    charthouse.ok("install", "web", chart, apart)
    charthouse.ok("install", "shop", chart, apart, "-n", other)
    charthouse.ok("upgrade", "web", chart, apart, "--set=text=two")
    assert (live_maps(kubectl), statuses(kubectl), charthouse.json("list")) == ({"a": "two"}, {}, [])
    assert [release["name"] for release in charthouse.json("list", apart)] == ["web"]
    listed = charthouse.json("list", "-n", store)
    assert [(release["name"], release["namespace"]) for release in listed] == [("shop", other), ("web", namespace)]

    for flags in (("-n", other, apart), ("-n", store)):
        for command in (("upgrade", "--install", "web", chart), ("uninstall", "web"), ("get", "values", "web")):
            assert f'belong to a release in namespace "{namespace}"' in charthouse.fails(*command, *flags)
    charthouse.ok("rollback", "web", apart)
    assert live_maps(kubectl) == {"a": "one"}
    charthouse.ok("uninstall", "web", apart)
    assert (live_maps(kubectl), len(charthouse.json("list", "-A", apart))) == ({}, 1)


def test_helm_reads_records_that_are_kept_apart(charthouse, helm, helm3, kubectl, namespace, tmp_path):
    store = create_namespace(kubectl)
    create(kubectl, config_map("boss"))
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"), OWNED, f"--storage-namespace={store}")
    for tool in (helm, helm3):
        assert tool.json("status", "web", "-n", store)["namespace"] == namespace


def test_a_namespace_that_holds_the_records_stays(charthouse, kubectl, tmp_path):
    store = create_namespace(kubectl)
    apart = f"--storage-namespace={store}"
    charthouse.ok("install", "web", chart_of(tmp_path, thing("v1", "Namespace", store)), apart, "--take-ownership")
    upgrade = charthouse("upgrade", "web", maps_chart(tmp_path, "a"), apart, "--force-delete", "--progress=json")
    assert kept(upgrade) == {store: "in_use"}


def test_qps_holds_requests_back(charthouse, account, tmp_path):
    user, chart = account(), maps_chart(tmp_path, "a")
    charthouse.ok("install", "web", chart)
    for flags, env in ((["--qps=0.001", "--burst-limit=1"], {}), ([], {"HELM_QPS": "0.001", "HELM_BURST_LIMIT": "1"})):
        process = charthouse.using(user.kubeconfig).start("history", "web", *flags, env=env)
        seen = eventually(user.requests)
        charthouse.ok("history", "web")
        process.terminate()
        process.communicate()
        assert len(seen + user.requests()) == 1
    assert json.loads(charthouse.ok("history", "web", "--qps=50", "--burst-limit=1", "-ojson"))[0]["revision"] == 1
