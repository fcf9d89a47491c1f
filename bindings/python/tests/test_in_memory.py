"""The cluster in memory. tests/cluster runs the command's tests of releases on it too."""

import asyncio
import base64
import threading

import charthouse
import pytest
from charthouse import AsyncCluster, Chart, Cluster, Metadata

TEMPLATE = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}"}
spec:
  selector: {matchLabels: {app: "{{ .Values.app | default "web" }}"}}
  template: {spec: {containers: [{name: main, image: "{{ .Values.image | default "app:1" }}"}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}
"""


def chart_of(template):
    return Chart.from_files({"t.yaml": template}, metadata=Metadata(name="app", version="1.0.0"))


CHART = chart_of(TEMPLATE)


@pytest.fixture
def cluster():
    with Cluster.in_memory(namespace="shop") as made:
        made.install(CHART, "web", wait=True)
        yield made


def code_of(call, *arguments, **options):
    with pytest.raises(charthouse.Error) as caught:
        call(*arguments, **options)
    return caught.value.code


def statuses(cluster):
    return [release.status for release in cluster.history("web")]


def test_each_cluster_has_its_own_objects(cluster):
    assert cluster.object("Deployment", "web")["metadata"]["namespace"] == "shop"
    assert (Cluster.in_memory(namespace="shop").list(), cluster.object("Deployment", "web", "default")) == ([], None)
    assert len(cluster.objects("Secret", selector="owner=helm", all_namespaces=True)) == 1
    assert code_of(cluster.install, CHART, "web", namespace="absent") == "not_found"


def test_templates_see_the_version_the_apis_and_the_objects():
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "old"}}
    probe = """
version: {{ .Capabilities.KubeVersion.Version }}
{{- range list "example.com/v1/Thing" "bare.example/v2" "policy/v1beta1" "policy/v1" }}
{{ . }}: {{ $.Capabilities.APIVersions.Has . }}
{{- end }}
password: {{ (lookup "v1" "Secret" "default" "db").data.password }}
"""
    cluster = Cluster.in_memory(
        kube_version="1.20", api_versions=["example.com/v1/Thing", "bare.example/v2"], objects=[secret]
    )
    assert cluster.render(chart_of(probe), "web").objects[0].content == {
        "version": "v1.20.0",
        "example.com/v1/Thing": True,
        "bare.example/v2": True,
        "policy/v1beta1": True,
        "policy/v1": False,
        "password": base64.b64encode(b"old").decode(),
    }


def test_a_crd_that_is_put_is_served_at_once(cluster):
    probe = chart_of('has: {{ .Capabilities.APIVersions.Has "example.com/v1/Thing" }}')
    names, versions = {"kind": "Thing", "plural": "things"}, [{"name": "v1", "served": True, "storage": True}]
    spec = {"group": "example.com", "scope": "Cluster", "names": names, "versions": versions}
    header = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    cluster.put(header | {"metadata": {"name": "things.example.com"}, "spec": spec})
    assert cluster.render(probe, "web").objects[0].content == {"has": True}


def test_what_a_test_changes_is_drift_and_a_conflict(cluster):
    deployment = cluster.object("Deployment", "web")
    deployment["spec"]["template"]["spec"]["containers"][0]["image"] = "edited"
    cluster.put(deployment)
    assert [drift.fields for drift in cluster.drift("web")] == [["spec.template.spec.containers[name=main].image"]]
    with pytest.raises(charthouse.ConflictError) as caught:
        cluster.upgrade(CHART, "web")
    assert [found.manager for found in caught.value.diagnostics] == ["test"]
    cluster.upgrade(CHART, "web", force_conflicts=True)
    assert (cluster.drift("web"), code_of(cluster.upgrade, CHART, "web", set="app=other")) == ([], "rejected")


def test_a_status_that_a_test_puts_stays_until_the_next_write(cluster):
    cluster.put(cluster.object("Deployment", "web") | {"status": {"readyReplicas": 0}})
    assert [it.state for it in cluster.status("web").objects] == ["progressing"]
    cluster.upgrade(CHART, "web", wait=True)


def test_a_hook_fails_as_often_as_it_is_told(cluster):
    cluster.fail("hook", name="migrate", times=1, message="no database")
    with pytest.raises(charthouse.OperationError, match="no database") as caught:
        cluster.upgrade(CHART, "web")
    cluster.upgrade(CHART, "web")
    assert (caught.value.code, statuses(cluster)) == ("hook_failed", ["superseded", "failed", "deployed"])


def test_a_bad_image_fails_its_wait_and_is_rolled_back(cluster):
    cluster.fail("wait", image="app:2")
    assert code_of(cluster.upgrade, CHART, "web", set="image=app:2", rollback_on_failure=True) == "not_ready"
    assert statuses(cluster) == ["superseded", "failed", "deployed"]


@pytest.mark.parametrize("strategy", ["watcher", "legacy"])
def test_what_hangs_runs_out_until_it_is_mended(cluster, strategy):
    cluster.fail("hang", kind="Deployment")
    assert code_of(cluster.wait, "web", wait=strategy, timeout=0.05) == "timeout"
    cluster.mend()
    assert [it.state for it in cluster.wait("web", wait=strategy).objects] == ["ready"]


def test_requests_are_refused_and_tried_again_by_their_status(cluster):
    events = []
    cluster.fail("request", kind="Deployment", verb="write", status=503, times=2)
    cluster.upgrade(CHART, "web", on_event=events.append)
    assert [event.type for event in events].count("retrying") == 2
    cluster.fail("request", kind="Deployment", verb="delete")
    assert (code_of(cluster.uninstall, "web"), statuses(cluster)[-1]) == ("forbidden", "uninstalling")
    cluster.fail("request", status=500)
    assert code_of(cluster.upgrade, CHART, "web") == "unavailable"
    cluster.mend()
    cluster.uninstall("web")
    assert cluster.objects("Deployment") == []


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda cluster: cluster.objects("deployments"), "did you mean Deployment"),
        (lambda cluster: cluster.fail("wait", kind="deployment"), "did you mean Deployment"),
        (lambda cluster: cluster.fail("request", status=200), "from 400"),
        (lambda cluster: cluster.remove(""), "name the kind"),
        (lambda cluster: cluster.put({"kind": "Secret"}), "needs apiVersion"),
        (lambda cluster: cluster.put({"apiVersion": "a.b/v1", "kind": "Thing"}), "put its CRD first"),
        (
            lambda cluster: cluster.put({"apiVersion": "v1", "kind": "Service", "metadata": 1, "spec": []}),
            "metadata.name",
        ),
        (lambda _: Cluster.in_memory(kube_version="latest"), "write it as 1.34"),
        (lambda _: Cluster.in_memory(api_versions="Thing"), "group/version"),
    ],
)
def test_a_mistake_in_a_test_is_named(cluster, mistake, words):
    with pytest.raises(charthouse.Error, match=words):
        mistake(cluster)


def test_a_client_dry_run_needs_no_kubeconfig(monkeypatch, tmp_path):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "absent"))
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    with Cluster.connect() as cluster:
        assert "kind: Deployment" in cluster.install(CHART, "web", dry_run=True).release.manifest
        assert code_of(cluster.install, CHART, "web") == "invalid_kubeconfig"


def test_the_watches_of_asyncio_share_a_thread():
    async def main():
        async with AsyncCluster.in_memory() as cluster:
            await cluster.install(CHART, "web")
            watches = [cluster.watch_drift("web") for _ in range(50)]
            reports = asyncio.gather(*map(anext, watches))
            # The watches start only when this task gives way, which a call that ends at once does not do.
            await asyncio.sleep(0)
            await cluster.list()
            assert [thread.name for thread in threading.enumerate()].count("charthouse") == 1
            cluster.remove("Deployment")
            assert {drift.kind for drift in await reports} == {"missing"}
            for watch in watches:
                await watch.aclose()

    asyncio.run(asyncio.wait_for(main(), 60))
