"""Operations that are killed, paused, cancelled, raced or cut off."""

import json
import random
import signal
import time

import pytest
from clients import eventually
from interruptions import QUICK_RETRIES, SHORT_LEASE, kill_at_write, nth_write, signal_at
from manifests import chart_of, define, thing
from proxy import DROP, EXPIRE, LOSE_ANSWER, QUOTA_RACE, STALL, Proxy
from releases import deployment, hook, live_maps, maps_chart, statuses


def writes_map(name):
    return lambda request: request.is_write and f"/configmaps/{name}?" in request.path


@pytest.mark.parametrize("write", [1, 2, 4, 5, 7])
def test_a_killed_install_recovers_by_the_same_command(charthouse, kubectl, proxy, tmp_path, write):
    setup = hook("setup", "pre-install", delete_policy="hook-succeeded")
    chart = maps_chart(tmp_path, "abc", {"templates/hook.yaml": setup})
    kill_at_write(proxy, charthouse, write, "install", "web", chart)
    # A timeout that is shorter than the lease does not stand in the way.
    charthouse.ok("install", "web", chart, "--timeout=2s")
    assert live_maps(kubectl) == dict.fromkeys("abc", "one")
    assert statuses(kubectl) == {1: "failed", 2: "deployed"}
    assert "NotFound" in kubectl.fails("get", "configmap", "setup")


def test_a_killed_install_leaves_no_orphan_under_another_chart(charthouse, kubectl, proxy, tmp_path):
    kill_at_write(proxy, charthouse, 3, "install", "web", maps_chart(tmp_path, "ab"))
    eventually(lambda: len(live_maps(kubectl)) == 2)
    charthouse.ok("install", "web", maps_chart(tmp_path, "bc"), "--set=text=two")
    assert live_maps(kubectl) == dict.fromkeys("bc", "two")


@pytest.mark.exhaustive
@pytest.mark.parametrize("write", range(1, 11))
@pytest.mark.parametrize("command", ["install", "upgrade"])
def test_twenty_kills_recover_within_thirty_seconds(charthouse, kubectl, proxy, tmp_path, command, write):
    if command == "upgrade":
        charthouse.ok("install", "web", maps_chart(tmp_path, "az"))
    more = {"templates/hook.yaml": hook("job", "pre-install,pre-upgrade", "Pod"), "templates/web.yaml": deployment()}
    args = (command, "web", maps_chart(tmp_path, "abcdef", more), "--wait")
    signal_at(proxy, charthouse, args, nth_write(write)).communicate()
    killed = time.monotonic()
    charthouse.ok(*args)
    assert time.monotonic() - killed < 30
    assert live_maps(kubectl) == dict.fromkeys("abcdef", "one")
    assert list(statuses(kubectl).values())[-2:] == ["failed", "deployed"]


@pytest.mark.parametrize(("write", "names"), [(1, "bc"), (3, "ad"), (4, "bc"), (4, "ad"), (5, "ad")])
def test_a_killed_upgrade_leaves_no_orphan(charthouse, kubectl, proxy, tmp_path, write, names):
    charthouse.ok("install", "web", maps_chart(tmp_path, "ab"))
    kill_at_write(proxy, charthouse, write, "upgrade", "web", maps_chart(tmp_path, "bc"), "--set=text=two")
    charthouse.ok("upgrade", "web", maps_chart(tmp_path, names), "--set=text=three")
    assert live_maps(kubectl) == dict.fromkeys(names, "three")
    assert statuses(kubectl) == {1: "superseded", 2: "failed", 3: "deployed"}


@pytest.mark.parametrize("write", [1, 3])
def test_a_killed_rollback_goes_to_the_same_revision_again(charthouse, kubectl, proxy, tmp_path, write):
    charthouse.ok("install", "web", maps_chart(tmp_path, "ab"))
    charthouse.ok("upgrade", "web", maps_chart(tmp_path, "bc"), "--set=text=two")
    kill_at_write(proxy, charthouse, write, "rollback", "web")
    charthouse.ok("rollback", "web")
    assert live_maps(kubectl) == dict.fromkeys("ab", "one")


@pytest.mark.parametrize("write", [1, 3, 5])
def test_a_killed_uninstall_finishes(charthouse, kubectl, proxy, tmp_path, write):
    charthouse.ok("install", "web", maps_chart(tmp_path, "ab"))
    charthouse.ok("upgrade", "web", maps_chart(tmp_path, "bc"))
    kill_at_write(proxy, charthouse, write, "uninstall", "web")
    charthouse.ok("uninstall", "web")
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {})


def test_a_resumed_uninstall_spares_what_the_release_dropped_long_ago(charthouse, kubectl, proxy, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "abc"))
    kubectl.ok("annotate", "configmap", "c", "helm.sh/resource-policy=keep")
    charthouse.ok("upgrade", "web", maps_chart(tmp_path, "a"))
    charthouse.ok("install", "other", maps_chart(tmp_path, "b"))
    kill_at_write(proxy, charthouse, 3, "uninstall", "web")
    charthouse.ok("uninstall", "web")
    assert live_maps(kubectl) == dict.fromkeys("bc", "one")


def test_a_hook_that_outlives_its_operation_is_awaited(charthouse, kubectl, proxy, tmp_path):
    stuck = maps_chart(tmp_path, "a", {"templates/hook.yaml": hook("migrate", "pre-install", "Pod", "endless")})
    args = ("install", "web", stuck, SHORT_LEASE)
    signal_at(proxy, charthouse, args, lambda request: request.method == "PATCH" and "/pods/" in request.path).wait()
    for _ in range(2):
        assert "still runs" in charthouse.fails("install", "web", maps_chart(tmp_path, "a"), "--timeout=3s")
    assert live_maps(kubectl) == {}


def test_a_holder_that_is_paused_before_it_applies_starts_over(charthouse, kubectl, proxy, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    args = ("upgrade", "web", maps_chart(tmp_path, "ab"), "--set=text=stale", SHORT_LEASE)
    paused = signal_at(proxy, charthouse, args, lambda request: request.method == "POST", signal.SIGSTOP)
    try:
        eventually(lambda: 2 in statuses(kubectl))
        charthouse.ok("upgrade", "web", maps_chart(tmp_path, "ac"), "--set=text=fresh")
        paused.send_signal(signal.SIGCONT)
        # It has not begun to apply, so it can only start over behind the other.
        assert paused.wait(60) == 0, paused.stderr.read()
    finally:
        paused.kill()
    assert live_maps(kubectl) == dict.fromkeys("ab", "stale")
    assert list(statuses(kubectl).values()).count("deployed") == 1


def test_a_holder_that_is_paused_while_it_applies_gives_up(charthouse, kubectl, proxy, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    chart = maps_chart(tmp_path, "a", {"templates/web.yaml": deployment()})
    args = ("upgrade", "web", chart, "--set=text=stale", SHORT_LEASE)
    paused = signal_at(proxy, charthouse, args, writes_map("a"), signal.SIGSTOP)
    try:
        charthouse.ok("upgrade", "web", maps_chart(tmp_path, "ac"), "--set=text=fresh")
        paused.send_signal(signal.SIGCONT)
        assert "took the release over" in paused.communicate(timeout=60)[1]
    finally:
        paused.kill()
    assert live_maps(kubectl) == dict.fromkeys("ac", "fresh")
    assert kubectl.json("get", "deployments")["items"] == []
    assert statuses(kubectl) == {1: "superseded", 2: "failed", 3: "deployed"}


@pytest.fixture
def waiting_upgrade(charthouse, kubectl, tmp_path):
    """An upgrade to revision 2 that waits for a Deployment which is never ready."""
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    chart = maps_chart(tmp_path, "ab", {"templates/web.yaml": deployment("never-ready")})
    process = charthouse.start("upgrade", "web", chart, "--wait", "--lease=5s")
    try:
        eventually(lambda: kubectl.json("get", "deployments")["items"])
        yield process
    finally:
        process.kill()
        process.communicate()


def test_a_live_operation_is_never_taken_over(charthouse, kubectl, waiting_upgrade, tmp_path):
    assert "in progress" in charthouse.fails("upgrade", "web", maps_chart(tmp_path, "c"), "--timeout=8s", "--recover")
    assert statuses(kubectl) == {1: "deployed", 2: "pending-upgrade"}
    waiting_upgrade.send_signal(signal.SIGINT)
    assert waiting_upgrade.wait(60) != 0
    assert statuses(kubectl) == {1: "deployed", 2: "failed"}
    assert "cancelled" in charthouse.json("history", "web")[-1]["description"]


def test_a_rollback_by_helm_stops_our_operation(helm, kubectl, waiting_upgrade):
    helm.ok("rollback", "web", 1)
    assert "with revision 3" in waiting_upgrade.communicate(timeout=60)[1]
    assert statuses(kubectl) == {1: "superseded", 2: "failed", 3: "deployed"}
    assert live_maps(kubectl) == {"a": "one"}


def test_a_pending_record_of_helm_is_taken_only_with_recover(charthouse, helm, kubectl, tmp_path):
    process = helm.start(
        "install", "web", maps_chart(tmp_path, "a", {"templates/w.yaml": deployment("never-ready")}), "--wait"
    )
    try:
        eventually(lambda: kubectl.json("get", "deployments")["items"])
    finally:
        process.kill()
        process.communicate()
    chart = maps_chart(tmp_path, "b")
    assert "--recover" in charthouse.fails("upgrade", "--install", "web", chart, SHORT_LEASE)
    charthouse.ok("upgrade", "--install", "web", chart, "--recover")
    assert live_maps(kubectl) == {"b": "one"}
    assert kubectl.json("get", "deployments")["items"] == []


def test_four_upgrades_at_once_take_turns(charthouse, kubectl, tmp_path):
    charts = {name: maps_chart(tmp_path, ["shared", name]) for name in "abcd"}
    upgrades = [charthouse.start("upgrade", "-i", "web", charts[name], f"--set=text={name}") for name in charts]
    errors = [process.communicate(timeout=120)[1] for process in upgrades]
    assert [process.returncode for process in upgrades] == [0] * 4, errors
    assert list(statuses(kubectl).values()) == ["superseded"] * 3 + ["deployed"]
    last = charthouse.json("get", "values", "web")["text"]
    assert live_maps(kubectl) == {"shared": last, last: last}


@pytest.mark.parametrize(("seed", "server_side"), [(1, "true"), (2, "false")])
def test_operations_finish_through_a_faulty_network(charthouse, kubectl, proxy, tmp_path, seed, server_side):
    chance = random.Random(seed)

    def rule(request):
        faults = (
            [DROP, LOSE_ANSWER, 429, 500] + [EXPIRE] * 4 * ("watch=" in request.path) + [QUOTA_RACE] * request.is_write
        )
        return chance.choice(faults) if chance.random() < 0.3 else None

    proxy.rule, proxy.page_size, proxy.aggregates_discovery = rule, 2, server_side == "true"
    faulty = charthouse.using(proxy.kubeconfig)
    flags = (QUICK_RETRIES, "--retry-attempts=20", "--wait")
    more = {"templates/web.yaml": deployment(), "templates/hook.yaml": hook("job", "pre-install,post-upgrade", "Pod")}
    faulty.ok("install", "web", maps_chart(tmp_path, "abcde", more), f"--server-side={server_side}", *flags)
    faulty.ok("upgrade", "web", maps_chart(tmp_path, "cdefg", more), "--set=text=two", *flags)
    assert live_maps(kubectl) == dict.fromkeys("cdefg", "two")
    faulty.ok("rollback", "web", *flags)
    assert live_maps(kubectl) == dict.fromkeys("abcde", "one")
    assert statuses(kubectl) == {1: "superseded", 2: "superseded", 3: "deployed"}
    faulty.ok("uninstall", "web", *flags)
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {})
    assert any("continue=" in request.path for request in proxy.seen)


def test_refused_connections_are_tried_again_by_the_policy(charthouse, kubectl, kubeconfig, tmp_path):
    late, args = Proxy(kubeconfig), ("install", "web", maps_chart(tmp_path, "a"), "--retry-interval=50ms")
    args += ("--progress=plain",)
    result = charthouse.using(late.kubeconfig)(*args, "--retry-attempts=3", "-ojson")
    error = json.loads(result.stdout)["error"]
    assert (error["code"], error["retryable"], result.stderr.count("trying again")) == ("unreachable", True, 2)
    with charthouse.using(late.kubeconfig).start(*args, "--retry-attempts=600") as installer:
        assert "refused" in installer.stderr.readline()
        with late:
            installer.communicate(timeout=60)
    assert (installer.returncode, statuses(kubectl)) == (0, {1: "deployed"})


@pytest.mark.parametrize("fault", [500, DROP, 200])
def test_a_wait_ends_although_no_watch_works(charthouse, kubectl, proxy, tmp_path, fault):
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    kubectl.ok("delete", "configmap", "a")
    proxy.rule = lambda request: fault if "watch=" in request.path else None
    with charthouse.using(proxy.kubeconfig).start("wait", "web", QUICK_RETRIES, "--timeout=60s") as waiter:
        eventually(lambda: any("watch=" in request.path for request in proxy.seen))
        kubectl.ok("create", "configmap", "a")
        assert waiter.wait() == 0


def test_objects_of_an_api_that_is_down_are_not_taken_for_gone(charthouse, kubectl, proxy, namespace, tmp_path):
    version = define(kubectl, f"{namespace}.example.com", "Widget")
    charthouse.ok("install", "web", chart_of(tmp_path, thing(version, "Widget", "w")))
    proxy.aggregates_discovery, proxy.rule = False, lambda request: 503 if version in request.path else None
    assert "is not available" in charthouse.using(proxy.kubeconfig).fails("uninstall", "web", QUICK_RETRIES)
    assert statuses(kubectl) == {1: "deployed"}


def test_a_hook_with_a_generated_name_is_not_created_twice(charthouse, kubectl, proxy, tmp_path):
    once = hook("", "pre-install", "Pod")
    once["metadata"]["generateName"] = "migrate-"
    proxy.rule = lambda request: LOSE_ANSWER if request.is_write and "/pods" in request.path else None
    charthouse.using(proxy.kubeconfig).fails("install", "web", chart_of(tmp_path, once), QUICK_RETRIES)
    assert len(kubectl.json("get", "pods")["items"]) == 1


@pytest.mark.parametrize(("fault", "status"), [(500, "failed"), (STALL, "failed"), (DROP, "pending-install")])
def test_a_failure_leaves_a_truthful_record_and_a_second_run_converges(
    charthouse, kubectl, proxy, tmp_path, fault, status
):
    is_down = False

    def rule(request):
        nonlocal is_down
        is_down = (is_down and fault == DROP) or writes_map("b")(request)
        return fault if is_down else None

    proxy.rule, chart = rule, maps_chart(tmp_path, "ab")
    flags = (QUICK_RETRIES, "--retry-attempts=2", "--request-timeout=4s", "--lease=6s", "--timeout=6s", "-ojson")
    result = charthouse.using(proxy.kubeconfig)("install", "web", chart, *flags)
    error = json.loads(result.stdout)["error"]
    assert error["retryable"]
    assert {change["object"]["name"]: change["action"] for change in error["outcome"]["changes"]}["b"] == "failed"
    assert statuses(kubectl) == {1: status}
    charthouse.ok("install", "web", chart)
    assert live_maps(kubectl) == dict.fromkeys("ab", "one")
