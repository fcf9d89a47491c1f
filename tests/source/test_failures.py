"""Each failure gets the right result or names its cause, and leaves the cache sound."""

import gzip
import json
import signal
import subprocess
import threading
from urllib.parse import parse_qs, urlsplit

import pytest
from servers import BASIC, Handler, answer, in_turn, truncated
from users import assert_cache_is_sound, contents, sha256, write_files

ARCHIVE = "/app-2.0.0.tgz"
PAGE = b"<!DOCTYPE html>\n<html><body>Please sign in</body></html>"


@pytest.fixture(autouse=True)
def sound_cache(home):
    yield
    assert_cache_is_sound(home)


@pytest.fixture
def archive(published):
    return (published / ARCHIVE[1:]).read_bytes()


def assert_error(error, code, *words):
    assert error["code"] == code and all(word in error["message"] for word in words), error


@pytest.mark.parametrize(
    ("path", "rule", "code", "words"),
    [
        (ARCHIVE, truncated(bytes(500)), "unreachable", "truncated after 250 of 500 bytes"),
        (ARCHIVE, answer(200, b"other"), "digest_mismatch", f"has the digest sha256:{sha256(b'other')}, but the index"),
        (ARCHIVE, answer(404), "not_found", "app-2.0.0.tgz answered 404"),
        (ARCHIVE, answer(401), "forbidden", "401 Unauthorized; no credentials were sent"),
        (ARCHIVE, answer(503), "unavailable", "503"),
        (ARCHIVE, answer(302, Location=ARCHIVE), "invalid_repository", "redirects more than 10 times"),
        (ARCHIVE, answer(302, Location="ftp://127.0.0.1/a"), "invalid_repository", "no HTTP URL"),
        (ARCHIVE, answer(200, Content_Length=1 << 40), "limit_exceeded", "larger than the limit"),
        ("/index.yaml", answer(200, PAGE), "invalid_repository", "it is an HTML page"),
        ("/index.yaml", answer(200), "invalid_repository", "it is empty"),
        ("/index.yaml", answer(200, b"apiVersion: v1\nentries:\n  app: [\n"), "invalid_repository", "line "),
        ("/index.yaml", answer(200, b"a: " + b"[" * 100_000), "invalid_repository", "not a chart repository's index"),
        ("/index.yaml", answer(200, gzip.compress(PAGE)[:20], Content_Encoding="gzip"), "unreachable", "came damaged"),
        ("/index.yaml", truncated(b"apiVersion: v1\n" * 9), "unreachable", "truncated"),
        ("/index.yaml", answer(404), "not_found", "is not a chart repository"),
    ],
)
def test_a_repository_fails_and_recovers(charthouse, site, home, path, rule, code, words):
    site.rules[path] = rule
    assert_error(charthouse.error("app", "--repo", site.url), code, words, site.url)
    assert not contents(home / "cache/content")
    site.rules.clear()
    assert charthouse.version("app", "--repo", site.url) == "2.0.0"


def test_a_page_never_replaces_an_index(charthouse, serve, home):
    site, portal = serve(), serve(default=answer(200, PAGE))
    assert "HTML page" in charthouse.fails("repo", "add", "shop", portal.url)
    assert not (home / "config/repositories.yaml").exists()
    charthouse.ok("repo", "add", "shop", site.url)
    site.rules["/index.yaml"] = answer(200, PAGE)
    assert "HTML page" in charthouse("repo", "update").stdout
    assert charthouse.version("shop/app") == "2.0.0"
    assert_error(charthouse.error(portal.url + "/app.tgz"), "invalid_archive", portal.url)


def test_a_stale_index_is_suspected(charthouse, site):
    charthouse.ok("repo", "add", "shop", site.url)
    site.rules[ARCHIVE] = answer(200, b"published again")
    assert_error(charthouse.error("shop/app"), "digest_mismatch", "repo update")


def test_retries_are_bounded(charthouse, site, archive):
    site.rules[ARCHIVE] = in_turn(truncated(archive), answer(429, Retry_After=0), Handler.send_file)
    done = charthouse("pull", site.url + ARCHIVE, "--retry-interval=1ms", "--progress=plain")
    assert done.returncode == 0 and done.stderr.count("trying again") == 2
    for status, tries in ((502, 3), (404, 1)):
        site.rules[ARCHIVE], site.seen = answer(status), []
        assert charthouse.error(site.url + ARCHIVE)["retryable"] == (tries > 1) and len(site.seen) == tries


def test_a_server_that_stalls(charthouse, site):
    has_begun, is_over = threading.Event(), threading.Event()

    def stall(handler):
        handler.reply(200, b"half", {"Content-Length": 8})
        has_begun.set()
        is_over.wait(60)

    site.rules[ARCHIVE] = stall
    command = [charthouse.program, "pull", "app", "--repo", site.url]
    with subprocess.Popen(command, env=charthouse.environment, cwd=charthouse.folder) as process:
        assert has_begun.wait(30)
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) != 0 and not contents(charthouse.folder)
    assert_error(charthouse.error(site.url + ARCHIVE, "--request-timeout=200ms"), "timeout", "timed out after 200ms")
    is_over.set()


def test_a_closed_port(charthouse, site):
    site.stop()
    assert_error(charthouse.error("app", "--repo", site.url), "unreachable", site.url, "refused")


def test_a_wrong_password(charthouse, serve):
    site = serve(authorization=BASIC)
    error = charthouse.error("app", "--repo", site.url.replace("//", "//ada:hunter2@"))
    assert_error(error, "forbidden", "refused the credentials")
    assert "hunter2" not in error["message"]


def test_unknown_names_and_versions(charthouse, site, registry):
    for chart in (("app", "--repo", site.url), (f"oci://{registry}/charts/app", "--plain-http")):
        for version in ("1.3.0", "~1.3"):
            error = charthouse.error(*chart, "--version", version)
            assert_error(error, "chart_not_found", version, "nearest are", "1.10.0+build.7, 1.2.0")
        assert_error(charthouse.error(*chart, "--version=newest!"), "invalid_request", "not a version or a range")
    assert_error(charthouse.error("apq", "--repo", site.url), "chart_not_found", 'did you mean "app"')
    assert_error(charthouse.error(f"oci://{registry}/charts/none", "--plain-http"), "chart_not_found", "404")
    assert_error(charthouse.error(f"oci://{registry}/charts/app@sha256:{'0' * 64}", "--plain-http"), "chart_not_found")


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("oci://127.0.0.1:1", "has no path"),
        ("oci://127.0.0.1:1/a/../b", "its path"),
        ("oci://127.0.0.1:1/a@sha256:12", "its digest"),
        ("oci://127.0.0.1:1/a:b?c", "its tag"),
        ("ftp://127.0.0.1:1/a.tgz", "no plugin is installed that gets ftp://"),
        ("http:///a.tgz", "not an http or https URL"),
    ],
)
def test_malformed_references(charthouse, reference, words):
    assert_error(charthouse.error(reference), "invalid_request", words)


def test_a_damaged_cache_is_mended(charthouse, site, home):
    expected = charthouse.ok("template", "app", "--repo", site.url)
    [cached] = home.glob("cache/content/*/*.chart")
    cached.write_bytes(cached.read_bytes()[:-9])
    assert charthouse.ok("template", "app", "--repo", site.url) == expected


def test_a_cache_that_cannot_be_written_is_no_failure(charthouse, site, work):
    (work / "file").touch()
    done = charthouse("template", "app", "--repo", site.url, "--content-cache=file/a", "--repository-cache=file/b")
    assert done.returncode == 0 and "cache_not_written" in done.stderr


def test_damaged_settings_are_named_and_kept(charthouse, site, home):
    path = (
        write_files(home, {"config/repositories.yaml": "repositories: [{password: hunter2\n"})
        / "config/repositories.yaml"
    )
    said = charthouse.fails("repo", "add", "shop", site.url)
    assert str(path) in said and "hunter2" not in said and "hunter2" in path.read_text()


def test_a_registry_fails_and_recovers(charthouse, gateway, archive):
    blob, manifest = f"/v2/charts/app/blobs/sha256:{sha256(archive)}", "/v2/charts/app/manifests/2.0.0"
    image = json.dumps({"layers": [{"mediaType": "application/vnd.oci.image.layer.v1.tar+gzip"}]}).encode()
    for path, rule, code, words in (
        (blob, truncated(archive), "unreachable", "truncated"),
        (blob, answer(200, archive[:-1] + b"!"), "digest_mismatch", "but its manifest says"),
        (manifest, answer(200, b"{}", Docker_Content_Digest="sha256:" + "0" * 64), "digest_mismatch", "the registry"),
        (manifest, answer(200, PAGE), "invalid_repository", "not JSON"),
        (manifest, answer(200, image), "invalid_repository", "is not a chart"),
        ("/v2/charts/app/tags/list", answer(200, PAGE), "invalid_repository", "not JSON"),
    ):
        gateway.rules = {path: rule}
        assert_error(charthouse.error(gateway.chart, "--plain-http"), code, words)
    gateway.rules = {f"/v2/charts/app/manifests/sha256:{'1' * 64}": answer(200, b"{}")}
    assert_error(charthouse.error(f"{gateway.chart}@sha256:{'1' * 64}", "--plain-http"), "digest_mismatch")
    assert_error(charthouse.error(f"{gateway.chart}:1.0.0@sha256:{'1' * 64}", "--plain-http"), "digest_mismatch")
    assert charthouse.version(gateway.chart, "--plain-http") == "2.0.0"


def test_a_registry_without_tls_needs_the_flag(charthouse, registry):
    assert_error(charthouse.error(f"oci://{registry}/charts/app"), "unreachable", "--plain-http")


def test_a_paged_list_of_tags(charthouse, gateway):
    path, pages = "/v2/charts/app/tags/list", [["1.0.0", "latest"], [], ["2.0.0"], ["1.2.0"]]

    def page(handler):
        number = int(parse_qs(urlsplit(handler.path).query).get("last", ["0"])[0])
        link = {"Link": f'<{path}?n=2&last={number + 1}>; rel="next"'} if pages[number + 1 :] else {}
        handler.reply(200, json.dumps({"tags": pages[number]}).encode(), link)

    gateway.rules[path] = page
    assert charthouse.version(gateway.chart, "--plain-http") == "2.0.0"
    assert charthouse.version(gateway.chart, "--plain-http", "--version=^1") == "1.2.0"
    gateway.rules[path] = answer(200, b'{"tags": ["1.0.0"]}', Link=f'<{path}>; rel="next"')
    assert_error(charthouse.error(gateway.chart, "--plain-http"), "invalid_repository", "pages never end")
