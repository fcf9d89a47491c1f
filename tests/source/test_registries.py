"""The real docker-registry, beside Helm."""

import base64
import json
import re
import urllib.request

import pytest
from users import LOGIN, PASSWORD, contents, write_chart, write_files


def manifest_of(host, path, tag):
    headers = {"Accept": "application/vnd.oci.image.manifest.v1+json"}
    request = urllib.request.Request(f"http://{host}/v2/{path}/manifests/{tag}", headers=headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return json.load(answer), answer.headers["Docker-Content-Digest"]


@pytest.mark.parametrize(
    ("suffix", "flags", "version"),
    [
        ("", (), "2.0.0"),
        ("", ("--devel",), "3.0.0-rc.1"),
        ("", ("--version=^1",), "1.10.0+build.7"),
        ("", ("--version=1.10.0+build.7",), "1.10.0+build.7"),
        (":1.2.0", (), "1.2.0"),
        ("@{digest}", (), "1.0.0"),
        (":1.0.0@{digest}", (), "1.0.0"),
    ],
)
def test_we_render_what_helm_pushed(charthouse, helm, registry, suffix, flags, version):
    chart = f"oci://{registry}/charts/app" + suffix.format(digest=manifest_of(registry, "charts/app", "1.0.0")[1])
    ours = charthouse.ok("template", "x", chart, "--plain-http", *flags)
    # Beside a tag, Helm takes the manifest's digest for the archive's, and fails.
    helms = helm.ok("template", "x", chart.replace(":1.0.0@", "@"), "--plain-http", *flags)
    assert f'version: "{version}"' in ours and ours == helms


def test_pull_writes_and_says_what_helm_does(charthouse, helm, registry, work):
    chart, digest = f"oci://{registry}/charts/app", manifest_of(registry, "charts/app", "1.0.0")[1]
    said = []
    for tool, folder in ((helm, "helms"), (charthouse, "ours")):
        (work / folder).mkdir()
        said.append(tool("pull", chart, f"{chart}@{digest}", "--plain-http", "-d", folder).stdout)
    assert said[0] == said[1] and digest in said[0]
    assert contents(work / "ours") == contents(work / "helms") != {}


def test_helm_renders_what_we_push(charthouse, helm, registry, work):
    about = {"description": "A <b> & c", "home": "https://example.com", "sources": ["https://example.com/src"]}
    about |= {"maintainers": [{"name": "Team", "email": "team@example.com"}], "annotations": {"tier": "gold"}}
    chart = write_chart(work, version="1.0.0+7", **about)
    charthouse.ok("package", chart)
    said = charthouse("push", "app-1.0.0+7.tgz", f"oci://{registry}/ours", "--plain-http").stdout
    helm.ok("push", "app-1.0.0+7.tgz", f"oci://{registry}/helms", "--plain-http")
    (ours, digest), (helms, _) = (manifest_of(registry, f"{path}/app", "1.0.0_7") for path in ("ours", "helms"))
    assert said == f"Pushed: {registry}/ours/app:1.0.0_7\nDigest: {digest}\n"
    assert (ours["layers"], ours["annotations"]) == (helms["layers"], helms["annotations"])
    assert helm.ok("template", f"oci://{registry}/ours/app", "--plain-http") == helm.ok("template", chart)


def test_a_pinned_chart_that_is_cached_sends_no_request(charthouse, gateway, registry):
    digest = manifest_of(registry, "charts/app", "1.2.0")[1]
    assert charthouse.version(gateway.chart + ":1.2.0", "--plain-http") == "1.2.0"
    gateway.seen.clear()
    assert charthouse.version(f"{gateway.chart}@{digest}", "--plain-http") == "1.2.0" and not gateway.seen
    gateway.stop()
    assert charthouse.version(gateway.chart, "--version=1.2.0", "--plain-http") == "1.2.0"


def test_a_tag_that_moved_is_followed(charthouse, registry, work):
    for colour in ("red", "blue"):
        charthouse.ok("package", write_chart(work, files={"values.yaml": f"colour: {colour}"}))
        charthouse.ok("push", "app-1.0.0.tgz", f"oci://{registry}/moving", "--plain-http")
        assert f"colour: {colour}" in charthouse.ok("template", f"oci://{registry}/moving/app:1.0.0", "--plain-http")


def test_an_index_may_point_into_a_registry(charthouse, site, registry):
    index = site.folder / "index.yaml"
    index.write_text(index.read_text().replace("- app-2.0.0.tgz", f"- oci://{registry}/charts/app:2.0.0"))
    assert charthouse.version("app", "--repo", site.url, "--plain-http") == "2.0.0"
    assert charthouse.version("db", "--repo", f"oci://{registry}/charts", "--plain-http") == "0.5.0"
    assert [path for path, _ in site.seen] == ["/index.yaml"]


@pytest.fixture(params=["password_registry", "token_registry"])
def guarded(request, publisher, published, certificates):
    """The host of a registry that has private/app for Ada alone."""
    host = request.getfixturevalue(request.param)
    publisher.ok(
        "push", published / "app-1.0.0.tgz", f"oci://{host}/private", *LOGIN, "--ca-file", certificates["ca.pem"]
    )
    return host


@pytest.fixture
def trusting(certificates):
    return f"--ca-file={certificates['ca.pem']}"


@pytest.mark.parametrize("writer", ["helm", "charthouse"])
def test_both_tools_use_the_login_of_either(request, charthouse, helm, guarded, trusting, published, writer):
    chart, writer = f"oci://{guarded}/private/app", request.getfixturevalue(writer)
    assert charthouse.error(chart, trusting)["code"] == "forbidden"
    writer.ok("registry", "login", guarded, "-u", "ada", "--password-stdin", trusting, input=PASSWORD + "\n")
    assert charthouse.ok("template", chart, trusting) == helm.ok("template", chart, trusting)
    charthouse.ok("push", published / "db-0.5.0.tgz", f"oci://{guarded}/private", trusting)
    assert helm.version(f"oci://{guarded}/private/db", trusting) == "0.5.0"
    writer.ok("registry", "logout", guarded)
    assert "401" in charthouse.fails("pull", chart, trusting) and helm.fails("pull", chart, trusting)


def test_credentials_as_flags(charthouse, guarded, trusting, home):
    chart, wrong = f"oci://{guarded}/private/app", ("--username=ada", "--password", PASSWORD + "!")
    assert charthouse.version(chart, *LOGIN, "--insecure-skip-tls-verify") == "1.0.0"
    assert "refused the credentials" in charthouse.fails("pull", chart, *wrong, trusting)
    assert "401" in charthouse.fails("registry", "login", guarded, *wrong, trusting)
    assert "password required" in charthouse.fails("registry", "login", guarded, "-u", "ada", trusting)
    assert not (home / "config/registry/config.json").exists()


def test_dockers_credentials(charthouse, guarded, trusting, home):
    auths = {f"https://{guarded}/v1/": {"auth": base64.b64encode(f"ada:{PASSWORD}".encode()).decode()}}
    write_files(home, {"docker/config.json": json.dumps({"auths": auths})})
    assert charthouse.version(f"oci://{guarded}/private/app", trusting) == "1.0.0"


HELPER = """#!/bin/sh
case $1 in
    store) cat >"$HOME/vault" ;;
    erase) rm "$HOME/vault" ;;
    get) cat "$HOME/vault" 2>/dev/null || { echo "credentials not found in native keychain"; exit 1; } ;;
esac
"""


def test_a_credential_helper(charthouse, helm, guarded, trusting, home):
    chart, config = f"oci://{guarded}/private/app", {"credHelpers": {guarded: "vault"}, "other": "kept"}
    write_files(home, {"config/registry/config.json": json.dumps(config)})
    assert "docker-credential-vault" in charthouse.fails("pull", chart, trusting)
    (write_files(home, {"bin/docker-credential-vault": HELPER}) / "bin/docker-credential-vault").chmod(0o755)
    assert "no credentials were sent" in charthouse.fails("pull", chart, trusting)
    charthouse.ok("registry", "login", guarded, trusting, input=f"ada\n{PASSWORD}\n")
    assert json.loads((home / "config/registry/config.json").read_text()) == config
    assert charthouse.version(chart, trusting) == helm.version(chart, trusting) == "1.0.0"
    charthouse.ok("registry", "logout", guarded)
    assert not (home / "vault").exists()


def test_anonymous_and_identity_tokens(charthouse, token_registry, trusting, published):
    archive, remote = published / "db-0.5.0.tgz", f"oci://{token_registry}/public"
    assert re.search("401|403", charthouse.fails("push", archive, remote, trusting))
    charthouse.ok("registry", "login", token_registry, "--password-stdin", trusting, input="ada's identity")
    charthouse.ok("push", archive, remote, trusting)
    charthouse.ok("registry", "logout", token_registry)
    assert charthouse.version(remote + "/db", trusting) == "0.5.0"


def test_a_registry_that_a_chart_names_gets_credentials_only_on_request(
    charthouse, helm, password_registry, certificates, work
):
    remote, trust = f"oci://{password_registry}/named", ("--ca-file", certificates["ca.pem"])
    charthouse.ok("package", write_chart(work, "db"))
    charthouse.ok("push", "db-1.0.0.tgz", remote, *trust, *LOGIN)
    args = (
        "dependency",
        "update",
        write_chart(work, dependencies=[{"name": "db", "version": "*", "repository": remote}]),
    )
    for tool in (charthouse, helm):
        assert "--pass-credentials-all" in tool.fails(*args, *trust, *LOGIN)
        tool.ok(*args, *trust, *LOGIN, "--pass-credentials-all")
