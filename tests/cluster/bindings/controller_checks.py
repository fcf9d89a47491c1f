"""Credentials from memory, impersonation, and what many handles and watches cost."""

import asyncio
import base64
import json
import os
import sys
from contextlib import aclosing
from pathlib import Path

import charthouse as package
import pytest
from charthouse import AsyncCluster, Chart, Cluster
from clients import Program
from manifests import config_map
from pki import Certificate, certificate
from releases import create

HERE = Path(__file__).resolve().parent
CHART = Chart.load(HERE / "chart")


@pytest.fixture
def address(kubeconfig, namespace):
    """The options that reach the cluster with no kubeconfig, but for the credentials."""
    cluster = json.loads(kubeconfig.read_text())["clusters"][0]["cluster"]
    authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
    return {"api_server": cluster["server"], "ca_pem": authority, "namespace": namespace}


def token_of(kubeconfig):
    return json.loads(kubeconfig.read_text())["users"][0]["user"]["token"]


def code_of(call, *arguments, **options):
    with pytest.raises(package.Error) as caught:
        call(*arguments, **options)
    return caught.value.code


def test_credentials_come_from_memory_and_not_from_the_machine(address, cluster, kubectl, tmp_path):
    assert os.environ["KUBECONFIG"] and code_of(Cluster.connect(**address).list) == "forbidden"
    authority = Certificate(cluster.with_name("ca.crt"), cluster.with_name("ca.key"))
    own = certificate(tmp_path, "ada", "-addext", "basicConstraints=CA:FALSE", issuer=authority)
    kubectl.ok("create", "rolebinding", "ada", "--clusterrole=cluster-admin", "--user=ada")
    client = Cluster.connect(**address, cert_pem=own.pem.read_text(), key_pem=own.key.read_text())
    assert client.install(CHART, "web").release.status == "deployed"
    assert code_of(Cluster.connect, **address, cert_pem=own.pem.read_text()) == "invalid_request"


def test_a_running_watch_goes_on_with_a_new_token(address, account, kubectl):
    old, new = account(), account()
    client = Cluster.connect(**address, token=token_of(old.kubeconfig))
    client.install(CHART, "web")
    kubectl.ok("delete", "service", "web")
    watch = client.watch_drift("web")
    assert next(watch).object.kind == "Service"
    client.set_token(token_of(new.kubeconfig) + "\n")
    kubectl.ok("delete", "configmap", "web")
    assert next(watch).object.kind == "ConfigMap"
    assert any("configmaps/web" in uri for _, uri in new.requests())
    client.set_token("wrong")
    assert (code_of(client.list), code_of(client.set_token, " ")) == ("forbidden", "invalid_request")


def test_a_token_does_not_go_over_plain_http():
    client = Cluster.connect(kubeconfig_text="", api_server="http://cluster.invalid")
    assert code_of(client.set_token, "secret") == "invalid_request"


def test_each_request_impersonates_whom_it_names(kubeconfig, kubectl):
    kubectl.ok("create", "rolebinding", "team", "--clusterrole=cluster-admin", "--group=team")
    admin, team = Cluster.connect(kubeconfig=kubeconfig), {"as_user": "ada", "as_groups": "team"}
    assert code_of(admin.install, CHART, "web", as_user="ada") == "forbidden"
    admin.install(CHART, "web", **team)
    for method in (admin.get, admin.history, admin.status, admin.drift, admin.uninstall, admin.diff_revision):
        assert code_of(method, "web", as_user="ada") == "forbidden"
    assert code_of(admin.diff_upgrade, CHART, "web", as_user="ada") == "forbidden"
    assert code_of(next, admin.watch_drift("web", as_user="ada")) == "forbidden"
    assert [code_of(admin.list, as_user=""), code_of(admin.list, as_groups="team")] == ["invalid_request"] * 2
    assert len(admin.list()) == 1
    # The handle's groups do not pass to the request's user.
    assert code_of(Cluster.connect(kubeconfig=kubeconfig, **team).list, as_user="bob") == "forbidden"


def test_an_owner_that_the_user_may_not_read_is_taken_by_its_uid(kubeconfig, kubectl):
    create(kubectl, config_map("boss"))
    uid, client = kubectl.json("get", "configmap", "boss")["metadata"]["uid"], Cluster.connect(kubeconfig=kubeconfig)
    kubectl.ok("create", "role", "some", "--verb=*", "--resource=secrets")
    kubectl.ok("create", "rolebinding", "some", "--role=some", "--user=ada")
    template = "{apiVersion: v1, kind: Secret, metadata: {name: own}}"
    chart = Chart.from_files({"t.yaml": template}, metadata=package.Metadata(name="app", version="1.0.0"))

    def install(uid, **options):
        owner = package.OwnerReference(api_version="v1", kind="ConfigMap", name="boss", uid=uid, controller=True)
        return client.install(chart, "web", owner_references=[owner], **options)

    assert [code_of(install, "stale"), code_of(install, None, as_user="ada")] == ["not_found", "forbidden"]
    install(uid, as_user="ada")
    (reference,) = kubectl.json("get", "secret", "own")["metadata"]["ownerReferences"]
    assert (reference["uid"], reference["controller"]) == (uid, True)


def test_releases_share_one_watch_for_each_kind(account, kubectl):
    user, names = account(), [f"web-{number}" for number in range(6)]

    async def main():
        async with await AsyncCluster.connect(kubeconfig=user.kubeconfig) as client:
            await asyncio.gather(*(client.install(CHART, name) for name in names))
            user.requests()
            watches = [client.watch_drift(name) for name in names]
            for kind in ("Service", "ConfigMap"):
                kubectl.ok("delete", kind, *names)
                reports = await asyncio.gather(*map(anext, watches))
                assert [(it.object.kind, it.object.name) for it in reports] == [(kind, name) for name in names]
            async with aclosing(watches.pop()) as last:
                await asyncio.gather(*(watch.aclose() for watch in watches))
                await client.upgrade(CHART, names[-1], skip_unchanged=True)
                assert (await anext(last)).kind == "restored"

    asyncio.run(asyncio.wait_for(main(), 120))
    watched = [uri.split("?")[0].rpartition("/")[2] for verb, uri in user.requests() if verb == "watch"]
    assert sorted(watched) == ["configmaps", "pods", "secrets", "services"]


def test_handles_share_their_threads(kubeconfig):
    program = """
import charthouse, os, sys, time
count = lambda: len(os.listdir("/proc/self/task"))
handles = [charthouse.Cluster.connect() for _ in range(50)] + [charthouse.Sources() for _ in range(50)]
print(count())
del handles
while count() > 1:
    time.sleep(0.01)
"""
    assert int(Program(sys.executable, kubeconfig).ok("-c", program, timeout=60)) < 12


def test_the_recipe_for_a_rest_config(kubeconfig, account, helm, tmp_path):
    helm.ok("install", "web", HERE / "chart")
    config, token = json.loads(kubeconfig.read_text()), tmp_path / "token"
    token.write_text(token_of(account().kubeconfig))
    config["users"][0]["user"] = {"tokenFile": str(token)}
    (tmp_path / "config").write_text(json.dumps(config))
    for path in (kubeconfig, tmp_path / "config"):
        assert Program(HERE.parents[2] / "target/stage/programs/restconfig", path).ok() == "web 1 deployed\n"
