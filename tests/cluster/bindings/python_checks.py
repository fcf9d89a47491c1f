"""The Python package on a real cluster."""

import asyncio
import dataclasses
import multiprocessing
import os
import signal
import threading
from contextlib import aclosing, closing
from datetime import timedelta
from pathlib import Path

import charthouse as package
import pytest
from charthouse import AsyncCluster, Chart, Cluster
from charthouse._generated import release_keywords
from gateway import Gateway, Provider
from pki import certificate
from test_oidc import Login

CHART = Chart.load(Path(__file__).with_name("chart"))
READER = Chart.from_files(
    {"t.yaml": 'text: {{ (lookup "v1" "ConfigMap" .Release.Namespace .Release.Name).data.text }}'},
    metadata=package.Metadata(name="reader", version="1.0.0"),
)
METHODS = "install upgrade diff_upgrade diff_revision rollback uninstall test get history status wait"
STUCK = {"values": {"image": "never-ready"}, "wait": True}


@pytest.fixture
def client(kubeconfig):
    with Cluster.connect(kubeconfig=kubeconfig) as connected:
        yield connected


def test_a_whole_life(client, namespace, helm, kubectl):
    events = []
    outcome = client.install(CHART, "web", wait=True, on_event=lambda it: events.append((it, threading.get_ident())))
    assert {thread for _, thread in events} == {threading.get_ident()}
    assert {"phase_started", "phase_ended", "change", "ready"} <= {event.type for event, _ in events}
    assert {(str(it.object), it.action) for it in outcome.changes} == {
        (f"{kind} {namespace}/web", "created") for kind in ("ConfigMap", "Service", "Pod")
    }
    assert outcome.release.first_deployed.tzinfo and outcome.release.chart.name == "app"
    assert client.namespace == namespace

    assert client.upgrade(CHART, "web", skip_unchanged=True).reason == "unchanged"
    assert client.upgrade(CHART, "web", skip_unchanged=True, set="text=two").reason == "values_changed"
    assert helm.json("get", "values", "web") == client.get("web").values == {"text": "two"}
    assert client.get("web", all_values=True).all_values["image"] == "nginx"
    assert client.rollback("web", revision=1, timeout=timedelta(minutes=1)).release.revision == 3
    assert [release.status for release in client.history("web")] == ["superseded", "superseded", "deployed"]
    assert [release.name for release in client.list(statuses="deployed")] == ["web"]
    assert {it.state for it in client.wait("web").objects + client.status("web").objects} == {"ready"}
    assert client.test("web").release.hooks[0].last_run.phase == "Succeeded"
    assert client.endpoints("web")[0].port == 80

    kubectl.ok("delete", "configmap", "web")
    assert [(drift.object.kind, drift.kind) for drift in client.drift("web")] == [("ConfigMap", "missing")]
    with closing(client.watch_drift("web")) as watch:
        assert next(watch) == client.drift("web")[0]
    client.uninstall("web")
    with pytest.raises(package.ReleaseError) as caught:
        client.get("web")
    assert caught.value.code == "release_not_found"


def test_what_is_left_to_others(client, kubectl):
    client.install(CHART, "web", set="text=two")
    assert client.upgrade(CHART, "web", skip_unchanged=True, values={}).reason == "values_changed"
    kubectl.ok("patch", "configmap", "web", "--patch", '{"data": {"text": "edited"}}')
    assert [it.fields for it in client.upgrade(CHART, "web", skip_unchanged=True).drift] == [["data.text"]]
    with pytest.raises(package.Error) as caught:
        client.upgrade(CHART, "web")
    (conflict,) = caught.value.diagnostics
    assert (conflict.object.kind, conflict.field, conflict.manager) == ("ConfigMap", "data.text", "kubectl-patch")
    ignore = [package.IgnoreRule(kind="ConfigMap", fields=["data.text"])]
    assert (client.upgrade(CHART, "web", ignore=ignore).diff.changes, client.drift("web", ignore=ignore)) == ([], [])
    kubectl.ok("annotate", "configmap", "web", "helm.sh/resource-policy=keep")
    assert [it.reason for it in client.uninstall("web").changes if it.action == "kept"] == ["resource_policy"]


def test_diffs_and_preview(client, kubectl):
    assert {it.action for it in client.diff_upgrade(CHART, "web", install=True).changes} == {"added"}
    client.install(CHART, "web")
    planned = client.diff_upgrade(CHART, "web", set="text=two")
    assert [(it.path, it.old, it.new) for it in planned.changes[0].fields] == [("data.text", "one", "two")]
    assert client.upgrade(CHART, "web", set="text=two").diff == planned == client.diff_revision("web", old=1, new=2)
    assert len(client.diff_revision("web", context=0).unified) < len(planned.unified)

    kubectl.ok("patch", "configmap", "web", "--patch", '{"data": {"text": "edited"}}')
    assert not client.diff_upgrade(CHART, "web").has_changes
    assert client.diff_upgrade(CHART, "web", live=True).changes[0].fields[0].old == "edited"
    assert client.render(READER, "web").objects[0].content == {"text": "edited"}


@pytest.mark.parametrize("method", METHODS.split())
def test_the_library_knows_every_keyword(client, method):
    """A request is read before the release's name is checked, and only unknown fields fail that."""
    for keyword in getattr(release_keywords, f"{method.title()}Options".replace("_", "")).__annotations__:
        if keyword == "on_event":
            continue
        arguments = [CHART] if method in ("install", "upgrade", "diff_upgrade") else []
        with pytest.raises(package.Error) as caught:
            getattr(client, method)(*arguments, "Not A Name", **{keyword: [[]]})
        assert "unknown field" not in caught.value.message


def test_a_failure_has_its_outcome(client):
    with pytest.raises(package.OperationError, match="ImagePullBackOff") as caught:
        client.install(CHART, "web", timeout=3, **STUCK)
    assert (caught.value.code, caught.value.outcome.release.status) == ("timeout", "failed")
    assert len(dataclasses.asdict(caught.value.outcome)["changes"]) == 3


def test_values_must_meet_the_callers_schema(client):
    with pytest.raises(package.ValuesError) as caught:
        client.install(CHART, "web", schemas={"properties": {"text": {"type": "integer"}}})
    assert (caught.value.code, client.list()) == ("schema_violation", [])


def test_post_renderers(client, kubectl):
    client.install(CHART, "a", post_renderer=lambda manifest: manifest.replace("one", "function"))
    client.install(CHART, "b", post_renderer=["sed", "s/one/program/"])
    assert [kubectl.json("get", "configmap", name)["data"]["text"] for name in "ab"] == ["function", "program"]
    for broken, cause in (lambda _: 1 / 0, ZeroDivisionError), (lambda _: None, TypeError):
        with pytest.raises(package.OperationError) as caught:
            client.install(CHART, "c", post_renderer=broken)
        assert caught.value.code == "post_renderer_failed" and isinstance(caught.value.__cause__, cause)


def test_ctrl_c_leaves_a_truthful_record(client, helm):
    def interrupt_once(event):
        if event.type == "waiting" and event.object.kind == "Pod" and timer.ident is None:
            timer.start()

    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            client.install(CHART, "web", on_event=interrupt_once, **STUCK)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert helm.json("history", "web")[0]["status"] == "failed"


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_connects_again(client, kubeconfig):
    def child():
        with pytest.raises(package.RequestError, match="forked"):
            client.list()
        client.close()
        Cluster.connect(kubeconfig=kubeconfig).install(CHART, "child")

    assert client.list() == []
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    assert [release.name for release in client.list()] == ["child"]


def test_bad_connections(kubeconfig, client):
    with pytest.raises(package.ClusterError):
        Cluster.connect(kubeconfig_text="[")
    for options in {"kubeconfig": kubeconfig.read_text() + "\n"}, {"kubeconfig": kubeconfig, "in_cluster": True}:
        with pytest.raises(package.RequestError):
            Cluster.connect(**options)
    retry = package.RetryPolicy(attempts=1, interval=timedelta(0))
    with pytest.raises(package.ClusterError) as caught:
        Cluster.connect(kubeconfig=kubeconfig, as_user="nobody", as_groups="none", retry=retry, lease=5).list()
    assert caught.value.code == "forbidden"
    client.close()
    with pytest.raises(package.RequestError, match="closed"):
        client.list()


def test_asyncio(kubeconfig, kubectl):
    async def post_render(manifest):
        await asyncio.sleep(0)
        return manifest.replace("one", "awaited")

    async def main():
        async with await AsyncCluster.connect(kubeconfig_text=kubeconfig.read_text()) as client:
            waiting = asyncio.Event()

            async def on_event(event):
                if event.type == "waiting":
                    waiting.set()

            stuck = asyncio.create_task(client.install(CHART, "stuck", on_event=on_event, **STUCK))
            await asyncio.gather(*(client.install(CHART, name, post_renderer=post_render) for name in "ab"))
            await asyncio.wait_for(waiting.wait(), 60)
            stuck.cancel()
            with pytest.raises(asyncio.CancelledError):
                await stuck
            statuses = {release.name: release.status for release in await client.list()}
            assert statuses == {"a": "deployed", "b": "deployed", "stuck": "failed"}

            assert (await client.render(READER, "a")).objects[0].content == {"text": "awaited"}
            assert not (await client.diff_upgrade(CHART, "a", post_renderer=post_render)).has_changes
            assert not (await client.diff_revision("a", old=1)).has_changes

            kubectl.ok("delete", "configmap", "b")
            async with aclosing(client.watch_drift("b")) as watch:
                assert (await anext(watch)).kind == "missing"

    asyncio.run(main())
    assert kubectl.json("get", "configmap", "a")["data"]["text"] == "awaited"


def test_a_kubeconfig_in_text_hands_its_new_tokens_to_the_caller(kubeconfig, tmp_path):
    ca, events = certificate(tmp_path, "ca"), []
    with Gateway(kubeconfig, ca.serving()) as gateway, Provider(ca.serving()) as provider:
        login = Login(tmp_path, gateway, provider, ca.pem)
        login.write()
        with Cluster.connect(kubeconfig_text=login.path.read_text()) as client:
            assert client.refreshed_tokens() is None
            client.render(CHART, name="web", on_event=events.append)
            tokens = client.refreshed_tokens()
        assert ([tokens.id_token], {tokens.refresh_token}) == (provider.issued, provider.valid)
        assert "tokens_refreshed" in {event.type for event in events}
        assert tokens.refresh_token not in f"{events} {tokens}"
        with Cluster.connect(kubeconfig_text=tokens.kubeconfig) as client:
            assert (client.list(), client.refreshed_tokens()) == ([], None)
