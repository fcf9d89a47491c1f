"""Which servers are trusted and through which proxy they are reached, beside Helm."""

import re
from dataclasses import replace

import pytest
from pki import LEAF, certificate, refused_servers, trusted_servers, version_1
from tunnel import Tunnel

ARCHIVE = "/db-0.5.0.tgz"


@pytest.fixture
def both(helm, charthouse):
    return [helm, charthouse]


def with_mount(tool, source, target, *args):
    """Runs a tool while `source` lies over `target`, for that run alone."""
    script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
    unshare = replace(tool, program="unshare")
    return unshare("--map-root-user", "--mount", "sh", "-c", script, "sh", source, target, tool.program, *args)


def test_servers_that_go_trusts(both, serve, tmp_path):
    for name, (tls, authority) in trusted_servers(tmp_path).items():
        url = serve(tls=tls).url + ARCHIVE
        for tool in both:
            for done in (
                tool("pull", url, "--ca-file", authority.pem),
                tool.setting(SSL_CERT_FILE=authority.pem, SSL_CERT_DIR=tmp_path / "absent")("pull", url),
            ):
                assert done.returncode == 0, (name, tool.program, done.stderr)


def test_names_dates_and_signatures_are_still_checked(helm, charthouse, serve, tmp_path):
    for name, (tls, authority, reason) in refused_servers(tmp_path).items():
        site = serve(tls=tls)
        assert "x509" in helm.fails("pull", site.url + ARCHIVE, "--ca-file", authority.pem), name
        assert re.search(reason, charthouse.fails("pull", site.url + ARCHIVE, "--ca-file", authority.pem)), name
        system = charthouse.setting(SSL_CERT_FILE=authority.pem, SSL_CERT_DIR=tmp_path / "absent")
        assert re.search(reason, system.fails("pull", site.url + ARCHIVE)), name
        assert not site.seen


def test_the_systems_file_and_folders_are_replaced_one_at_a_time(both, serve, tmp_path):
    (tmp_path / "certs").mkdir()
    public, corporate = certificate(tmp_path / "certs", "public"), certificate(tmp_path, "corporate")
    urls = [serve(tls=authority.serving()).url + ARCHIVE for authority in (public, corporate)]
    for tool in both:
        for variables, expected in [
            ({}, [0, 1]),
            ({"SSL_CERT_FILE": corporate.pem}, [0, 0]),
            ({"SSL_CERT_FILE": corporate.pem, "SSL_CERT_DIR": tmp_path / "absent"}, [1, 0]),
            ({"SSL_CERT_DIR": f"{tmp_path / 'absent'}:{tmp_path}"}, [1, 0]),
        ]:
            runs = [
                with_mount(tool.setting(**variables), public.pem.parent, "/etc/ssl/certs", "pull", url) for url in urls
            ]
            assert [done.returncode for done in runs] == expected, (tool.program, variables, runs)


def test_client_certificates_of_every_kind(both, charthouse, serve, tmp_path):
    ca = certificate(tmp_path, "ca")
    url = serve(tls=certificate(tmp_path, "server", *LEAF, issuer=ca).serving(clients_of=ca)).url + ARCHIVE
    pull = ("pull", url, "--ca-file", ca.pem)
    clients = [certificate(tmp_path, key, *LEAF, issuer=ca, key=key) for key in ("P-384", "P-521", "ed25519")]
    for client in [version_1(tmp_path, "client", ca, key="rsa:2048"), *clients]:
        for tool in both:
            tool.ok(*pull, "--cert-file", client.pem, "--key-file", client.key)
    assert "does not belong" in charthouse.fails(*pull, "--cert-file", clients[0].pem, "--key-file", ca.key)
    for path in (ca.pem, clients[0].pem, clients[0].key):
        path.write_text("\ufeff" + path.read_text(), newline="\r\n")
    charthouse.ok(*pull, "--cert-file", clients[0].pem, "--key-file", clients[0].key)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_gets_its_login_and_resolves_the_name(both, charthouse, serve, tmp_path, scheme):
    lone = certificate(tmp_path, "lone")
    site = serve(tls=scheme == "https" and lone.serving())
    pull = ("pull", site.url.replace("127.0.0.1", "charts.corp.test") + ARCHIVE, "--ca-file", lone.pem)
    variable = f"{scheme.upper()}_PROXY"
    with Tunnel(site.server_port, login="ada@corp.test:p@ss/1") as proxy:
        for tool in both:
            for kind in ("", "http://", "socks5://", "socks5h://"):
                proxy.seen.clear()
                tool.setting(**{variable: f"{kind}ada@corp.test:p@ss%2F1@{proxy.address}"}).ok(*pull)
                assert proxy.seen == {("charts.corp.test", proxy.login)}, (tool.program, kind)
        for kind in ("http", "socks5"):
            refused = charthouse.setting(**{variable: f"{kind}://ada:hunter2@{proxy.address}"})
            error = refused.fails(*pull, "--retry-attempts=1")
            assert "proxy" in error and "hunter2" not in error


def test_no_proxy(both, serve, tmp_path):
    lone, hosts = certificate(tmp_path, "lone"), tmp_path / "hosts"
    hosts.write_text("127.0.0.1 charts.corp.test\n")
    site = serve(tls=lone.serving())
    with Tunnel(site.server_port) as proxy:
        for host, exceptions, is_direct in [
            ("charts.corp.test", "*.corp.test", True),
            ("charts.corp.test", f"other, CHARTS.corp.test:{site.server_port}", True),
            ("charts.corp.test", "corp.test", True),
            ("charts.corp.test", ".charts.corp.test,charts.corp.test:1,orp.test", False),
            ("0.0.0.0", f"0.0.0.0:{site.server_port}", True),
            ("0.0.0.0", "0.0.0.0:1", False),
            ("127.0.0.1", "", True),
        ]:
            for tool in both:
                proxy.seen.clear()
                pull = ("pull", site.url.replace("127.0.0.1", host) + ARCHIVE, "--ca-file", lone.pem)
                done = with_mount(
                    tool.setting(HTTPS_PROXY=proxy.address, no_proxy=exceptions), hosts, "/etc/hosts", *pull
                )
                assert (done.returncode, not proxy.seen) == (0, is_direct), (tool.program, exceptions, done.stderr)
