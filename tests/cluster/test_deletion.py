"""What upgrade, rollback, uninstall, undo and takeover may delete."""

import json
import signal

import pytest
from clients import eventually
from interruptions import signal_when
from manifests import chart_of, claim, config_map, definition, job, thing
from releases import create, hook, kept, statuses, uid, write_chart

KEEP = {"annotations": {"helm.sh/resource-policy": "keep"}}
CLAIM, CRD = "persistentvolumeclaim", "customresourcedefinition"
JSON = "--progress=json"
# It fails a revision after all its objects are applied.
SPOILER = hook("spoiler", "post-install,post-upgrade", "Pod", "exit-1")


def secret(name):
    return thing("v1", "Secret", name, stringData={"password": "hunter22"})


def namespace_object(name):
    return thing("v1", "Namespace", name)


def test_a_claim_that_the_new_values_drop_is_deleted(charthouse, kubectl, tmp_path):
    charthouse.fails("install", "web", chart_of(tmp_path, claim("first"), claim("second"), SPOILER))
    charthouse.ok("upgrade", "web", chart_of(tmp_path, claim("second")))
    assert (uid(kubectl, CLAIM, "first"), bool(uid(kubectl, CLAIM, "second"))) == (None, True)
    charthouse.ok("upgrade", "web", chart_of(tmp_path, config_map("a")))
    assert uid(kubectl, CLAIM, "second") is None


@pytest.mark.parametrize("command", ["upgrade", "rollback", "uninstall"])
def test_the_live_object_must_be_ours_and_not_kept(charthouse, kubectl, tmp_path, command):
    empty = chart_of(tmp_path, config_map("a"))
    charthouse.ok("install", "web", empty)
    objects = claim("marked"), claim("handed"), claim("unmarked", KEEP), claim("plain")
    charthouse.ok("upgrade", "web", chart_of(tmp_path, *objects))
    kubectl.ok("annotate", CLAIM, "marked", "helm.sh/resource-policy=keep")
    kubectl.ok("annotate", CLAIM, "unmarked", "helm.sh/resource-policy-")
    charthouse.ok("install", "other", chart_of(tmp_path, claim("handed")), "--take-ownership")
    result = charthouse(command, "web", *[empty] * (command == "upgrade"), JSON)
    assert kept(result) == {"marked": "resource_policy", "unmarked": "resource_policy", "handed": "not_owned"}
    assert [name for name in ("marked", "handed", "unmarked", "plain") if not uid(kubectl, CLAIM, name)] == ["plain"]


def test_what_is_kept_is_said_on_the_terminal_and_in_the_outcome(charthouse, namespace, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, *(claim(name, KEEP) for name in "abc"), config_map("d")))
    charthouse.ok("install", "other", chart_of(tmp_path, config_map("d")), "--take-ownership")
    changes = charthouse.json("upgrade", "web", chart_of(tmp_path, claim("b", KEEP), claim("c", KEEP)))["changes"]
    assert [(each["reason"], each["detail"]) for each in changes if each["action"] == "kept"] == [
        ("not_owned", f'it belongs to release "other" in namespace "{namespace}"'),
        ("resource_policy", "its helm.sh/resource-policy says so"),
    ]
    said = charthouse("upgrade", "web", chart_of(tmp_path, claim("c", KEEP)), "--progress=none").stderr
    assert said == f"PersistentVolumeClaim {namespace}/b kept: its helm.sh/resource-policy says so\n"
    for flags in ["--dry-run"], []:
        listed = charthouse.ok("uninstall", "web", *flags)
        assert listed.startswith("These resources were kept due to the resource policy:\n[PersistentVolumeClaim] c\n")


@pytest.mark.parametrize("meanwhile", ["replaced", "marked"])
def test_an_object_that_changes_at_the_last_moment_is_safe(charthouse, kubectl, proxy, tmp_path, meanwhile):
    charthouse.ok("install", "web", chart_of(tmp_path, secret("login")))
    copy = kubectl.json("get", "secret", "login")

    def rule(request):
        if request.method == "DELETE" and request.path.endswith("/login"):
            proxy.rule = lambda _request: None
            if meanwhile == "replaced":
                kubectl.ok("replace", "--force", "-f-", input=json.dumps(copy))
            else:
                kubectl.ok("annotate", "secret", "login", "helm.sh/resource-policy=keep")

    proxy.rule = rule
    result = charthouse.using(proxy.kubeconfig)("uninstall", "web", JSON)
    assert kept(result) == {"login": "not_created" if meanwhile == "replaced" else "resource_policy"}
    assert (result.returncode, bool(uid(kubectl, "secret", "login"))) == (0, True)


def test_a_claim_that_a_failed_upgrade_kept_outlasts_the_uninstall(charthouse, kubectl, tmp_path):
    charthouse.ok("install", "web", chart_of(tmp_path, claim("marked"), claim("data"), config_map("a")))
    kubectl.ok("annotate", CLAIM, "marked", "helm.sh/resource-policy=keep")
    charthouse.fails("upgrade", "web", chart_of(tmp_path, hook("early", "pre-upgrade", "Pod", "exit-1")))
    assert kept(charthouse("uninstall", "web", JSON)) == {"marked": "resource_policy", "data": "holds_data"}
    assert uid(kubectl, CLAIM, "marked") and uid(kubectl, CLAIM, "data") and not uid(kubectl, "configmap", "a")


@pytest.mark.parametrize("ending", ["failed", pytest.param("killed", marks=pytest.mark.needs_server("pulling images"))])
def test_of_a_failed_revision_only_what_it_made_and_holds_no_data_goes(charthouse, kubectl, tmp_path, ending):
    plain = chart_of(tmp_path, config_map("a"))
    charthouse.ok("install", "web", plain)
    create(kubectl, claim("found-claim"))
    create(kubectl, config_map("found-map"))
    objects = claim("found-claim"), config_map("found-map"), claim("made-claim"), secret("made"), config_map("made")
    last = SPOILER if ending == "failed" else hook("stuck", "post-upgrade", "Pod", "never-ready")
    args = ("upgrade", "web", chart_of(tmp_path, *objects, last), "--take-ownership")
    if ending == "failed":
        # The second attempt finds everything there.
        charthouse.fails(*args)
        charthouse.fails(*args)
    else:
        signal_when(charthouse, args, lambda: uid(kubectl, "pod", "stuck"), signal.SIGKILL)
    assert kept(charthouse("upgrade", "web", plain, JSON)) == {
        "found-claim": "not_created", "found-map": "not_created", "made-claim": "holds_data", "made": "holds_data",
    }  # fmt: skip
    gone = [each for each in objects if not uid(kubectl, each["kind"], each["metadata"]["name"])]
    assert gone == [config_map("made")]


@pytest.mark.parametrize("flags", ["install --atomic", "upgrade --atomic", "upgrade --cleanup-on-fail"])
def test_an_undo_removes_only_what_that_run_created(charthouse, kubectl, tmp_path, flags):
    command, flag = flags.split()
    expected = {"adopted": "not_created", "marked": "resource_policy"}
    if command == "upgrade":
        charthouse.ok("install", "web", chart_of(tmp_path, config_map("a")))
        charthouse.fails("upgrade", "web", chart_of(tmp_path, claim("earlier"), SPOILER))
        expected["earlier"] = "not_created"
    create(kubectl, claim("adopted"))
    objects = claim("adopted"), claim("earlier"), claim("new"), claim("marked", KEEP)
    result = charthouse(command, "web", chart_of(tmp_path, *objects, SPOILER), flag, "--take-ownership", JSON)
    assert (result.returncode, kept(result)) == (1, expected)
    assert {name for name in ("adopted", "earlier", "new", "marked") if uid(kubectl, CLAIM, name)} == set(expected)


@pytest.mark.parametrize("server_side", ["true", "false"])
def test_an_undo_spares_what_appeared_while_a_hook_ran(charthouse, kubectl, tmp_path, server_side):
    slow = job("slow", hook="pre-install")
    slow["spec"]["suspend"] = True
    args = ("web", chart_of(tmp_path, slow, claim("data"), SPOILER), "--atomic", f"--server-side={server_side}")
    with charthouse.start("install", *args) as process:
        eventually(lambda: uid(kubectl, "job", "slow"))
        create(kubectl, claim("data"))
        kubectl.ok("patch", "job", "slow", "-p", '{"spec": {"suspend": false}}')
        assert "has been uninstalled" in process.communicate()[1]
    assert uid(kubectl, CLAIM, "data")


def test_what_moves_to_a_hook_or_to_crds_is_not_dropped(charthouse, kubectl, namespace, tmp_path):
    crd = definition(f"{namespace}.test", "Crate")
    charthouse.ok("install", "web", chart_of(tmp_path, crd, claim("data")))
    moved = claim("data", {"annotations": {"helm.sh/hook": "pre-install"}})
    chart = write_chart(tmp_path, {"crds/crate.yaml": crd, "templates/data.yaml": moved})
    expected = {"data": "still_shipped", crd["metadata"]["name"]: "still_shipped"}
    assert kept(charthouse("upgrade", "web", chart, JSON)) == expected
    charthouse.ok("rollback", "web", 1)
    assert kept(charthouse("rollback", "web", 2, JSON)) == expected
    assert uid(kubectl, CRD, crd["metadata"]["name"]) and uid(kubectl, CLAIM, "data")


def test_a_crd_stays_while_it_has_resources_of_others(charthouse, kubectl, namespace, tmp_path):
    crd, version = definition(f"{namespace}.test", "Crate"), f"{namespace}.test/v1"
    name = crd["metadata"]["name"]

    def install():
        charthouse.ok("install", "web", chart_of(tmp_path, crd), "--wait")
        with_own = chart_of(tmp_path, crd, thing(version, "Crate", "own"))
        eventually(lambda: charthouse("upgrade", "web", with_own).returncode == 0)

    install()
    assert kept(charthouse("uninstall", "web", "--wait", JSON)) == {}
    assert uid(kubectl, CRD, name) is None
    install()
    create(kubectl, thing(version, "Crate", "theirs"))
    assert kept(charthouse("uninstall", "web", JSON)) == {name: "in_use"}
    assert [each["metadata"]["name"] for each in kubectl.json("get", name)["items"]] == ["theirs"]
    install()
    charthouse.ok("upgrade", "web", chart_of(tmp_path, config_map("a")), "--force-delete")
    assert uid(kubectl, CRD, name) is None


@pytest.mark.parametrize("holds", ["nothing", "a kept claim", "a claim kept long ago", "another release"])
def test_a_namespace_stays_while_it_holds_what_is_to_stay(charthouse, kubectl, namespace, tmp_path, holds):
    inner = f"{namespace}-inner"
    objects = [namespace_object(inner), thing("v1", "ConfigMap", "a", {"namespace": inner})]
    ledger = [claim("ledger", KEEP | {"namespace": inner})] * ("claim" in holds)
    charthouse.ok("install", "web", chart_of(tmp_path, *objects, *ledger))
    if holds == "a claim kept long ago":
        charthouse.ok("upgrade", "web", chart_of(tmp_path, *objects))
    if holds == "another release":
        charthouse.ok("install", "guest", write_chart(tmp_path, {}), "-n", inner)
    result = charthouse("uninstall", "web", JSON)
    assert kept(result).get(inner) == (None if holds == "nothing" else "in_use")
    assert bool(uid(kubectl, "namespace", inner)) == (holds != "nothing")


def test_what_a_forced_deletion_takes_along_is_not_called_kept(charthouse, kubectl, namespace, tmp_path):
    inner = f"{namespace}-inner"
    charthouse.ok(
        "install", "web", chart_of(tmp_path, namespace_object(inner), claim("a", KEEP | {"namespace": inner}))
    )
    assert charthouse.ok("uninstall", "web", "--force-delete") == 'release "web" uninstalled\n'
    assert uid(kubectl, "namespace", inner) is None


def test_the_namespace_of_the_records_goes_only_with_them(charthouse, kubectl, namespace, tmp_path):
    with_home = chart_of(tmp_path, namespace_object(namespace), config_map("a"))
    charthouse.ok("install", "web", with_home, "--take-ownership")
    result = charthouse("upgrade", "web", write_chart(tmp_path, {}), "--force-delete", JSON)
    assert (kept(result), statuses(kubectl)) == ({namespace: "in_use"}, {1: "superseded", 2: "deployed"})
    charthouse.ok("upgrade", "web", with_home)
    charthouse.ok("uninstall", "web")
    assert uid(kubectl, "namespace", namespace) is None
