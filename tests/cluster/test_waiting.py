"""--wait, `wait` and `status`, and what a failed wait or hook says."""

import json
import signal

import pytest
from clients import eventually
from manifests import chart_of, config_map, define, job, pod_spec, service, thing, workload


def read_until(stream, text):
    assert any(text in line for line in iter(stream.readline, "")), f"{text} never came"


@pytest.mark.parametrize("strategy", ["watcher", "legacy"])
def test_every_kind_is_awaited_with_rights_to_one_namespace(strategy, charthouse, account, tmp_path):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    chart = chart_of(
        tmp_path,
        *(workload(kind.lower(), kind=kind) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")),
        *(config_map(f"map-{number}") for number in range(5)),
        workload("second"),
        thing("v1", "PersistentVolumeClaim", "data", spec=claim),
        thing("v1", "Pod", "pod", spec=pod_spec()),
        service("front", [{"port": 80}], type="LoadBalancer"),
        job("once"),
    )
    user = account()
    confined = charthouse.using(user.kubeconfig)
    confined.ok("install", "app", chart, f"--wait={strategy}", "--wait-for-jobs")
    watches = [uri.partition("?")[0] for verb, uri in user.requests() if verb == "watch"]
    assert len(watches) == len(set(watches)) and not any("configmaps" in uri for uri in watches)
    assert confined.ok("wait", "app", "--wait-for-jobs") == 'Release "app" is ready.\n'
    assert [each["state"] for each in confined.json("status", "app")["objects"]] == ["ready"] * 14
    confined.ok("uninstall", "app", "--wait")


def test_a_wait_that_times_out_names_the_object_its_pod_and_its_events(charthouse, kubectl, namespace, tmp_path):
    homeless = workload("homeless", pod_spec(serviceAccountName="absent"))
    charthouse.ok(
        "install", "app", chart_of(tmp_path, workload("web", pod_spec("never-ready")), homeless, config_map("a"))
    )
    kubectl.ok("wait", "deployment/homeless", "--for=condition=ReplicaFailure", "--timeout=60s")
    kubectl.ok("wait", "deployment/web", "--for=jsonpath={.status.replicas}=1", "--timeout=60s")
    kubectl.ok("wait", "pod", "-l", "app=web", "--for=condition=Ready=False", "--timeout=60s")
    kubectl.ok("delete", "configmap", "a")
    error = charthouse.fails("wait", "app", "--timeout=3s", "--progress=none")
    assert error.startswith(f"Error: timed out: ConfigMap {namespace}/a is not ready: it does not exist\n")
    assert f"Deployment {namespace}/web is not ready: 0 of 1 pods are ready\n  pod web-" in error
    assert "container main is waiting (ImagePullBackOff)" in error
    assert "event FailedCreate" in error and 'serviceaccount "absent" not found' in error
    states = {each["object"]["name"]: each["state"] for each in charthouse.json("status", "app")["objects"]}
    assert states == {"a": "missing", "web": "progressing", "homeless": "progressing"}


def test_a_failed_hook_shows_its_exit_code(charthouse, namespace, tmp_path):
    error = charthouse.fails("install", "app", chart_of(tmp_path, job("migrate", "exit-1", hook="pre-install")))
    assert f"Job {namespace}/migrate failed: BackoffLimitExceeded" in error
    assert "container main exited with code 1" in error


def test_a_failed_job_ends_the_wait_at_once(charthouse, tmp_path):
    chart = chart_of(tmp_path, job("once", "exit-1"))
    error = json.loads(charthouse("install", "app", chart, "--wait", "--wait-for-jobs", "-o", "json").stdout)["error"]
    assert (error["code"], error["retryable"]) == ("not_ready", False)


def test_a_job_that_removes_itself_is_not_missed(charthouse, kubectl, tmp_path):
    brief = job("once")
    brief["spec"]["ttlSecondsAfterFinished"] = 0
    chart = chart_of(tmp_path, brief)
    charthouse.ok("install", "app", chart)
    eventually(lambda: not kubectl.json("get", "jobs")["items"])
    assert [each["state"] for each in charthouse.json("wait", "app", "--wait-for-jobs")] == ["ready"]
    assert charthouse.json("upgrade", "app", chart, "--skip-unchanged", "--wait")["reason"] == "unchanged"


def test_a_custom_resource_is_awaited_until_its_condition_holds(charthouse, kubectl, namespace, tmp_path):
    version = define(kubectl, f"{namespace}.example.com", "Widget")
    status = {"conditions": [{"type": "Ready", "status": "False", "message": "warming up"}]}
    charthouse.ok("install", "app", chart_of(tmp_path, thing(version, "Widget", "w", status=status)), "--wait=legacy")
    with charthouse.start("wait", "app", "--timeout=60s", "--progress=plain") as waiter:
        read_until(waiter.stderr, f"waiting for Widget {namespace}/w: warming up")
        kubectl.ok("patch", f"widgets.{namespace}.example.com", "w", "--type=merge", "-p", '{"status": null}')
        assert waiter.wait() == 0


def test_an_uninstall_names_the_finalizer_that_holds_an_object(charthouse, tmp_path):
    charthouse.ok(
        "install", "app", chart_of(tmp_path, thing("v1", "ConfigMap", "a", {"finalizers": ["example.com/x"]}))
    )
    assert "held by the finalizers example.com/x" in charthouse.fails("uninstall", "app", "--wait", "--timeout=3s")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_wait_and_leaves_a_failed_revision(number, charthouse, helm, tmp_path):
    chart = chart_of(tmp_path, workload("web", pod_spec("never-ready")))
    with charthouse.start("install", "app", chart, "--wait", "--timeout=60s", "--progress=plain") as installer:
        read_until(installer.stderr, "waiting for Deployment")
        installer.send_signal(number)
        assert "cancelled" in installer.stderr.read()
        assert installer.wait() == 1
    assert [entry["status"] for entry in helm.json("history", "app")] == ["failed"]
