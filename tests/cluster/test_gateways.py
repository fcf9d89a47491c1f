"""Certificates, credentials and proxies on the way to a cluster, and what a live render sees, beside Helm."""

import json
import os
import re
import signal
import subprocess

import pytest
from gateway import Gateway
from pki import LEAF, Certificate, certificate, openssl, refused_servers, trusted_servers, version_1
from releases import write_chart
from tunnel import Tunnel


@pytest.fixture
def both(helm, charthouse):
    return [helm, charthouse]


@pytest.fixture
def config(kubeconfig, tmp_path):
    """Writes the test's kubeconfig with another cluster and user, and gives the flag that names it."""

    def write(cluster=None, user=None):
        content = json.loads(kubeconfig.read_text())
        content["clusters"][0]["cluster"] = cluster or content["clusters"][0]["cluster"]
        content["users"][0]["user"] = user or content["users"][0]["user"]
        (tmp_path / "config").touch(0o600)
        (tmp_path / "config").write_text(json.dumps(content, default=str))
        return f"--kubeconfig={tmp_path / 'config'}"

    return write


@pytest.fixture
def ca(tmp_path):
    return certificate(tmp_path, "gateway")


@pytest.fixture
def gateway(kubeconfig, ca):
    with Gateway(kubeconfig, ca.serving()) as gateway:
        gateway.cluster = {"server": gateway.url, "certificate-authority": ca.pem}
        yield gateway


def test_servers_that_go_trusts(both, kubeconfig, config, tmp_path):
    for name, (tls, authority) in trusted_servers(tmp_path).items():
        with Gateway(kubeconfig, tls) as gateway:
            flag = config({"server": gateway.url, "certificate-authority": authority.pem})
            assert [program("list", flag).stderr for program in both] == ["", ""], name


def test_names_dates_and_signatures_are_still_checked(helm, charthouse, kubeconfig, config, tmp_path):
    for name, (tls, authority, reason) in refused_servers(tmp_path).items():
        with Gateway(kubeconfig, tls) as gateway:
            flag = config({"server": gateway.url, "certificate-authority": authority.pem})
            assert "x509" in helm.fails("list", flag), name
            assert re.search(reason, charthouse.fails("list", flag)) and not gateway.shown, name


def test_the_api_server_takes_client_certificates_of_every_kind(both, cluster, config, tmp_path):
    issuer = Certificate(cluster.with_name("ca.crt"), cluster.with_name("ca.key"))
    for key in ("rsa:2048", "P-256", "P-521"):
        client = version_1(tmp_path, "admin/O=system:masters", issuer, key)
        if key.startswith("P-"):
            # As `openssl ecparam -genkey` writes a key.
            client.key.write_bytes(openssl("ecparam", "-name", key) + openssl("ec", "-in", client.key))
        flag = config(user={"client-certificate": client.pem, "client-key": client.key})
        assert [program.ok("list", "-q", flag) for program in both] == ["", ""]


def test_a_token_flag_keeps_the_client_certificate(both, kubeconfig, config, ca, tmp_path):
    client = certificate(tmp_path, "client", *LEAF, issuer=ca)
    with Gateway(kubeconfig, ca.serving(clients_of=ca)) as gateway:
        user = {"client-certificate": client.pem, "client-key": client.key, "token": "old"}
        for program in both:
            program.ok(
                "list", "--kube-token=new", config({"server": gateway.url, "certificate-authority": ca.pem}, user)
            )
        assert gateway.shown == {"Bearer new"}


def test_a_token_file_wins_over_a_token_while_it_can_be_read(both, gateway, config, tmp_path):
    (tmp_path / "token").write_text("fresh\n")
    for user, expected in [
        ({"token": "stale", "tokenFile": "token"}, "Bearer fresh"),
        ({"token": "stale", "tokenFile": "absent"}, "Bearer stale"),
        ({"username": "ada", "password": "pass"}, "Basic YWRhOnBhc3M="),
    ]:
        for program in both:
            gateway.shown.clear()
            program.ok("list", config(gateway.cluster, user))
            assert gateway.shown == {expected}, program.path


def test_credentials_do_not_leave_this_machine_without_tls(both, kubeconfig, config):
    with Gateway(kubeconfig, None) as gateway:
        for program in both:
            # This address reaches the same server, but is not known as this machine's.
            program.ok("list", config({"server": gateway.url.replace("127.0.0.1", "0.0.0.0")}))
        assert gateway.shown == {None}


def test_a_proxy_gets_its_login_and_the_server_its_name(both, kubeconfig, config, ca):
    tls, names = ca.serving(), set()
    tls.sni_callback = lambda _socket, name, _context: names.add(name)
    with Gateway(kubeconfig, tls) as gateway, Tunnel(gateway.server_port, login="ada@corp.test:p@ss") as proxy:
        cluster = {
            "server": "https://api.corp.test",
            "tls-server-name": "charts.corp.test",
            "certificate-authority": ca.pem,
        }
        for scheme in ("http", "socks5"):
            for program in both:
                url = f"{scheme}://{proxy.login}@{proxy.address}"
                program.ok("list", config(cluster | {"proxy-url": url}))
                program.ok("list", config(cluster), env={"HTTPS_PROXY": url, "NO_PROXY": "*.api.corp.test"})
        assert (proxy.seen, names) == ({("api.corp.test", proxy.login)}, {"charts.corp.test"})


def test_a_plugin_prompts_and_leaves_an_agent(both, gateway, config, tmp_path):
    version = "client.authentication.k8s.io/v1beta1"
    printed = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": "t"}})
    script = f"echo Enter the code ABCD >&2; sleep 120 >/dev/null & echo $! >>{tmp_path}/agents; echo '{printed}'"
    flag = config(gateway.cluster, {"exec": {"apiVersion": version, "command": "sh", "args": ["-c", script]}})
    for program in both:
        with open(tmp_path / "stderr", "w") as stderr:
            program.ok("list", flag, capture_output=False, stdout=subprocess.DEVNULL, stderr=stderr, timeout=50)
        assert "ABCD" in (tmp_path / "stderr").read_text()
    for agent in (tmp_path / "agents").read_text().split():
        os.kill(int(agent), signal.SIGKILL)


def notes_of(program, folder, template, *flags):
    chart = write_chart(folder, {"templates/NOTES.txt": template})
    return program("install", "web", chart, "--dry-run=server", *flags).stdout.partition("NOTES:\n")[2]


def test_the_version_of_a_managed_cluster_is_as_it_says(both, gateway, config, tmp_path):
    gateway.answers["/version"] = {"major": "1", "minor": "33+", "gitVersion": "v1.33.5-eks-0123abc"}
    template = "{{ with .Capabilities.KubeVersion }}{{ . }} {{ .GitVersion }} {{ toJson . }}{{ end }}"
    theirs, ours = (notes_of(program, tmp_path, template, config(gateway.cluster)) for program in both)
    assert ours == theirs and ours.startswith("v1.33.5-eks-0123abc ") and '"33+"' in ours


def test_lookup_of_a_kind_that_the_cluster_lacks(both, tmp_path):
    for query, expected in [
        ('"networking.k8s.io/v1" "FutureKind" "default" "a"', "{}\n"),
        ('"v1" "secret" "default" "a"', "{}\n"),
        ('"absent.test/v1" "Widget" "default" "a"', ""),
    ]:
        template = "{{ lookup " + query + " | toJson }}"
        assert [notes_of(program, tmp_path, template) for program in both] == [expected] * 2, query


def test_an_extension_that_lists_no_verbs_does_not_spoil_discovery(charthouse, gateway, config, tmp_path):
    kind = {"resource": "gauges", "responseKind": {"kind": "Gauge"}, "scope": "Cluster", "verbs": None}
    group = {"metadata": {"name": "metrics.test"}, "versions": [{"version": "v1", "resources": [kind]}]}
    gateway.answers["/apis"] = {"items": [group]}
    template = '{{ .Capabilities.APIVersions.Has "metrics.test/v1/Gauge" }}'
    assert notes_of(charthouse, tmp_path, template, config(gateway.cluster)) == "true\n"
