"""Holding a release costs nothing that Helm does not."""

import base64
import json
import random
import signal
import time
from contextlib import ExitStack

import pytest
from clients import create_namespace, derive_kubeconfig, eventually
from interruptions import QUICK_RETRIES, SHORT_LEASE, signal_when
from manifests import job
from proxy import DROP, THROTTLE
from releases import statuses, uid, write_chart

SIZES = pytest.mark.parametrize("size", [0, 20_000], ids=["small", "large"])


def slow_chart(parent, size, hook=None):
    """Its Job waits for `finish`, and its record has `size` bytes of noise."""
    slow = job("slow", hook=hook)
    slow["spec"]["suspend"] = True
    noise = base64.b64encode(random.Random(1).randbytes(size)).decode()
    return write_chart(parent, {"templates/job.yaml": slow, "noise": noise})


def finish(kubectl):
    kubectl.ok("patch", "job", "slow", "-p", '{"spec": {"suspend": false}}')


def beats(proxy):
    return sum(request.is_write and request.is_heartbeat for request in proxy.seen)


def secret_names(kubectl):
    return [each["metadata"]["name"] for each in kubectl.json("get", "secrets")["items"]]


@SIZES
@pytest.mark.parametrize("fault", [DROP, 503])
def test_an_outage_shorter_than_the_timeout_is_outlasted(charthouse, kubectl, proxy, tmp_path, size, fault):
    flags = ("--rollback-on-failure", "--wait-for-jobs", SHORT_LEASE, QUICK_RETRIES)
    with charthouse.using(proxy.kubeconfig).start("install", "web", slow_chart(tmp_path, size), *flags) as process:
        eventually(lambda: beats(proxy))
        proxy.rule = lambda _request: fault
        finish(kubectl)
        time.sleep(7)
        proxy.rule = lambda _request: None
        said = process.communicate()[1]
    assert (process.returncode, statuses(kubectl)) == (0, {1: "deployed"}), said


@pytest.mark.parametrize("path", ["/jobs/", "/"], ids=["at a write", "at the start"])
def test_a_request_that_meets_an_outage_waits_for_its_end(charthouse, kubectl, proxy, tmp_path, path):
    ends = []

    def rule(request):
        if path in request.path and (request.is_write or path == "/") and not ends:
            ends.append(time.monotonic() + 5)
        return DROP if ends and time.monotonic() < ends[0] else None

    proxy.rule = rule
    charthouse.using(proxy.kubeconfig).ok("install", "web", slow_chart(tmp_path, 0), SHORT_LEASE, QUICK_RETRIES)
    assert ends and statuses(kubectl) == {1: "deployed"}


def test_an_outage_does_not_make_a_waiter_take_the_holder_for_dead(charthouse, kubectl, proxy, tmp_path):
    faulty, flags = charthouse.using(proxy.kubeconfig), ("--lease=4s", QUICK_RETRIES)
    with faulty.start("install", "web", slow_chart(tmp_path, 20_000, "pre-install"), *flags) as holder:
        eventually(lambda: beats(proxy))
        with faulty.start("upgrade", "web", write_chart(tmp_path, {}), *flags, "--progress=json") as waiter:
            assert "queue" in waiter.stderr.readline()
            proxy.rule = lambda _request: DROP
            time.sleep(6)
            proxy.rule = lambda _request: None
            before = beats(proxy)
            eventually(lambda: beats(proxy) > before + 4)
            finish(kubectl)
            holder.communicate()
            waiter.communicate()
    assert statuses(kubectl) == {1: "superseded", 2: "deployed"}


@SIZES
def test_helms_verbs_on_secrets_are_enough(charthouse, kubectl, proxy, tmp_path, size):
    kubectl.ok("create", "role", "records", "--verb=get,list,create,update,delete", "--resource=secrets")
    kubectl.ok("create", "role", "jobs", "--verb=*", "--resource=jobs")
    for role in "records", "jobs":
        kubectl.ok("create", "rolebinding", role, f"--role={role}", "--user=ci")
    args = ("install", "web", slow_chart(tmp_path, size, "pre-install"), "--kube-as-user=ci", SHORT_LEASE)
    with charthouse.start(*args) as process:
        eventually(lambda: uid(kubectl, "job", "slow"))
        time.sleep(4)
        finish(kubectl)
        said = process.communicate()[1]
    assert (process.returncode, secret_names(kubectl)) == (0, ["sh.helm.release.v1.web.v1"]), said


def test_a_quota_with_room_for_the_record_alone_is_enough(charthouse, kubectl, proxy, tmp_path):
    kubectl.ok("create", "quota", "few", "--hard=secrets=1")
    eventually(lambda: kubectl.json("get", "quota", "few")["status"].get("used"))
    args = ("install", "web", slow_chart(tmp_path, 20_000, "pre-install"), SHORT_LEASE)
    with charthouse.using(proxy.kubeconfig).start(*args) as process:
        eventually(lambda: beats(proxy) > 30)
        finish(kubectl)
        said = process.communicate()[1]
    assert process.returncode == 0, said


def test_a_long_wait_writes_a_large_record_no_more_often_than_helm(charthouse, kubectl, proxy, tmp_path):
    args = ("install", "web", slow_chart(tmp_path, 500_000), "--wait", "--wait-for-jobs", "--lease=8s")
    with charthouse.using(proxy.kubeconfig).start(*args) as process:
        eventually(lambda: beats(proxy) > 5)
        finish(kubectl)
        process.communicate()
    sizes = sorted(len(request.body) for request in proxy.seen if request.is_write and "/secrets" in request.path)
    # Five minutes under the default lease are 160 beats, and Helm writes the record twice.
    assert process.returncode == 0 and sizes[-2] > 700_000 and 160 * sizes[-3] < sizes[-1]


@pytest.mark.exhaustive
@pytest.mark.parametrize("hook", [None, "pre-install"])
def test_five_minutes_store_at_most_twice_the_bytes_of_helm(charthouse, helm, kubectl, tmp_path, hook):
    """etcd stores each version of an object whole, and a watch shows each."""
    chart = slow_chart(tmp_path, 500_000, hook)
    configs = [derive_kubeconfig(kubectl.kubeconfig, create_namespace(kubectl)) for _ in range(2)]
    with ExitStack() as stack:
        watches, installs = [], []
        for tool, config in zip((helm, charthouse), configs, strict=True):
            log = stack.enter_context(open(tmp_path / config.name, "w"))
            watches.append(
                kubectl.using(config).start("get", "secrets", "--watch", "--show-managed-fields", "-ojson", stdout=log)
            )
            stack.callback(watches[-1].kill)
            time.sleep(3)
            installs.append(
                tool.using(config).start("install", "web", chart, "--wait", "--wait-for-jobs", "--timeout=7m")
            )
        time.sleep(300)
        for config, install in zip(configs, installs, strict=True):
            finish(kubectl.using(config))
            assert install.wait() == 0
        time.sleep(3)
    stored = [len("".join((tmp_path / config.name).read_text().split())) for config in configs]
    print(f"Helm stored {stored[0]} bytes of JSON, and Charthouse {stored[1]}")
    assert stored[0] > 1_400_000 and stored[1] <= 2 * stored[0]


def test_a_large_record_promises_its_own_next_change_beside_its_pulse(charthouse, kubectl, tmp_path):
    """The first version reads only that promise, and takes a record over that has not kept it."""
    with charthouse.start("install", "web", slow_chart(tmp_path, 20_000, "pre-install"), SHORT_LEASE) as process:
        eventually(lambda: uid(kubectl, "secret", "charthouse.pulse.v1.web"))
        annotations = kubectl.json("get", "secret", "sh.helm.release.v1.web.v1")["metadata"]["annotations"]
        assert "in progress" in charthouse.fails("uninstall", "web", "--timeout=5s", "--recover")
        finish(kubectl)
        process.communicate()
    promise, _time, lease = annotations["charthouse/heartbeat"].split()
    assert (process.returncode, int(promise), int(lease)) == (0, 603_000, 3000)


@pytest.mark.parametrize("successor", ["charthouse", "helm"])
def test_a_dead_holder_leaves_no_pulse(charthouse, helm, kubectl, tmp_path, successor):
    args = ("install", "web", slow_chart(tmp_path, 20_000), "--wait", "--wait-for-jobs")
    signal_when(charthouse, args, lambda: uid(kubectl, "secret", "charthouse.pulse.v1.web"), signal.SIGKILL)
    assert [each["status"] for each in helm.json("list")] == ["pending-install"]
    {"charthouse": charthouse, "helm": helm}[successor].ok("uninstall", "web")
    eventually(lambda: secret_names(kubectl) == [])


def test_throttling_is_borne_as_long_as_client_go_bears_it(charthouse, proxy):
    proxy.rule = lambda _request: THROTTLE if len(proxy.seen) <= 10 else None
    assert json.loads(charthouse.using(proxy.kubeconfig).ok("list", "-ojson", QUICK_RETRIES)) == []
    assert len(proxy.seen) == 11
