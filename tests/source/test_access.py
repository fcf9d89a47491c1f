"""TLS, and where credentials go."""

import os
import pty
import select
import subprocess
import termios
import time

import pytest
from servers import BASIC, answer
from users import LOGIN, PASSWORD, sha256, write_chart


def credentials_seen(server):
    return {credentials for _, credentials in server.seen}


def test_tls(charthouse, serve, certificates):
    site, lone = serve(tls=certificates.context()), serve(tls=certificates.context("lone"))
    for flags in ((), ("--ca-file", certificates["lone.pem"])):
        assert "--ca-file" in charthouse.fails("pull", "app", "--repo", site.url, *flags)
    assert "no certificate in PEM form" in charthouse.fails(
        "pull", "app", "--repo", site.url, "--ca-file", certificates["ca.key"]
    )
    assert not site.seen
    charthouse.ok("pull", site.url + "/db-0.5.0.tgz", "--ca-file", certificates["ca.pem"])
    charthouse.ok("pull", site.url + "/db-0.5.0.tgz", "--insecure-skip-tls-verify")
    charthouse.ok("pull", lone.url + "/db-0.5.0.tgz", "--ca-file", certificates["lone.pem"])
    charthouse.setting(SSL_CERT_FILE=certificates["ca.pem"]).ok("pull", site.url + "/db-0.5.0.tgz")
    for server, name in ((site, "ca.pem"), (lone, "lone.pem")):
        url = server.url.replace("127.0.0.1", "localhost") + "/db-0.5.0.tgz"
        assert "not valid for name" in charthouse.fails("pull", url, "--ca-file", certificates[name])


@pytest.mark.parametrize("writer", ["helm", "charthouse"])
def test_a_repository_keeps_its_certificates_and_password(request, charthouse, helm, serve, certificates, writer):
    site = serve(tls=certificates.context(asks_client=True), authorization=BASIC)
    add = ("repo", "add", "shop", site.url, "--ca-file", certificates["ca.pem"], "--username=ada", "--password-stdin")
    assert site.url in charthouse.fails(*add, "--retry-attempts=1", input=PASSWORD)
    identity = ("--cert-file", certificates["client.pem"], "--key-file", certificates["client.key"])
    request.getfixturevalue(writer).ok(*add, *identity, input=PASSWORD + "\n")
    assert (charthouse.version("shop/app"), helm.version("shop/db")) == ("2.0.0", "0.5.0")
    assert charthouse.version(site.url + "/app-1.0.0.tgz") == "1.0.0"
    charthouse.ok("repo", "update")


@pytest.mark.parametrize("how", ["redirect", "index"])
@pytest.mark.parametrize("passes", [False, True])
def test_credentials_stay_with_their_host(charthouse, serve, how, passes):
    site, other, flags = serve(authorization=BASIC), serve(), (*LOGIN, f"--pass-credentials={passes}")
    if how == "redirect":
        for name in ("/app-2.0.0.tgz", "/app-1.0.0.tgz"):
            site.rules[name] = answer(307, Location=other.url + name)
    else:
        index = site.folder / "index.yaml"
        index.write_text(index.read_text().replace("- app-", f"- {other.url}/app-"))
    assert charthouse.version("app", "--repo", site.url, *flags) == "2.0.0"
    charthouse.ok("repo", "add", "shop", site.url, *flags)
    assert charthouse.version("shop/app", "--version=1.0.0") == "1.0.0"
    assert len(other.seen) == 2 and credentials_seen(other) == {BASIC if passes else None}


def test_a_refusal_by_another_host_names_the_flag(charthouse, serve):
    site, other = serve(), serve(authorization=BASIC)
    site.rules["/index.yaml"] = answer(302, Location=other.url + "/index.yaml")
    assert "--pass-credentials" in charthouse.fails("pull", "app", "--repo", site.url, *LOGIN)


def test_a_registrys_storage_sees_no_credentials(charthouse, gateway, site):
    digest = sha256((site.folder / "app-2.0.0.tgz").read_bytes())
    gateway.authorization = BASIC
    gateway.rules[f"/v2/charts/app/blobs/sha256:{digest}"] = answer(307, Location=site.url + "/app-2.0.0.tgz")
    site.authorization = BASIC
    assert "401" in charthouse.fails("pull", gateway.chart, "--plain-http", *LOGIN)
    site.authorization = None
    assert charthouse.version(gateway.chart, "--plain-http", *LOGIN) == "2.0.0"
    assert credentials_seen(site) == {None}


def test_a_charts_repositories_and_urls_of_values_see_no_credentials(charthouse, site, work):
    (site.folder / "values.yaml").write_text("colour: blue")
    chart = write_chart(work, dependencies=[{"name": "db", "version": "*", "repository": site.url}])
    charthouse.ok("template", chart, "--dependency-update", "-f", site.url + "/values.yaml", *LOGIN)
    assert credentials_seen(site) == {None}


@pytest.mark.parametrize("login", ["", "token@", "ada:hunter2@"])
def test_a_listed_url_has_no_secret(charthouse, site, login):
    site.rules["/@team/index.yaml"] = answer(200, b"apiVersion: v1")
    charthouse.ok("repo", "add", "shop", f"http://{login}{site.host}/@team?key=1")
    assert charthouse.ok("repo", "list", "--no-headers") == f"shop\t{site.url}/@team\n"


def test_a_terminal_hides_the_password_and_shows_progress(charthouse, serve):
    site, (near, far) = serve(authorization=BASIC), pty.openpty()
    command, shown = [charthouse.program, "repo", "add", "shop", site.url, "--username=ada"], b""
    environment = charthouse.environment | {"TERM": "xterm"}
    termios.tcsetwinsize(far, (24, 200))
    with subprocess.Popen(command, env=environment, stdin=far, stdout=far, stderr=far) as process:
        while termios.tcgetattr(far)[3] & termios.ECHO:
            assert process.poll() is None
            time.sleep(0.01)
        os.write(near, PASSWORD.encode() + b"\n")
        while b"has been added" not in shown:
            assert select.select([near], [], [], 30)[0], shown
            shown += os.read(near, 4096)
    os.close(near)
    os.close(far)
    assert b"Password: " in shown and PASSWORD.encode() not in shown and f"from {site.url}/index.yaml".encode() in shown
