"""Dependencies and their locks, beside Helm."""

import json
import re
import shutil
import threading

import pytest
from servers import answer
from users import contents, write_chart


def needs(name, version, repository, **more):
    return {"name": name, "version": version, "repository": repository} | more


def archives(chart):
    return sorted(path.name for path in (chart / "charts").iterdir())


@pytest.mark.parametrize("api_version", ["v1", "v2"])
def test_each_tool_builds_from_the_others_lock(charthouse, helm, site, registry, work, api_version):
    helm.ok("repo", "add", "shop", site.url)
    imports = {"import-values": ["data", {"parent": "shade", "child": "colour"}]}
    dependencies = [
        needs("app", ">=1.0.0 <2", site.url, alias="old", tags=["a&b"], **imports),
        needs("app", "^2", "@shop", condition="app.enabled"),
        needs("db", "0.x", f"oci://{registry}/charts"),
        needs("near", "~0.1", "file://../near"),
        needs("inner", "1.x", ""),
    ]
    write_chart(work, "near", "0.1.3")
    is_old = api_version == "v1"
    files = {"requirements.yaml": json.dumps({"dependencies": dependencies})} if is_old else {}
    declared = {} if is_old else {"dependencies": dependencies}
    charts = [write_chart(work, name, files=files, apiVersion=api_version, **declared) for name in ("ours", "helms")]
    locks = []
    for chart, writer, reader in zip(charts, (charthouse, helm), (helm, charthouse), strict=True):
        write_chart(chart / "charts", "inner")
        writer.ok("dependency", "update", chart, "--plain-http")
        expected = ["app-1.10.0+build.7.tgz", "app-2.0.0.tgz", "db-0.5.0.tgz", "inner", "near-0.1.3.tgz"]
        assert archives(chart) == expected
        locks.append((chart / ("requirements.lock" if is_old else "Chart.lock")).read_text())
        for archive in chart.glob("charts/*.tgz"):
            archive.unlink()
        reader.ok("dependency", "build", chart, "--plain-http")
        assert archives(chart) == expected
        assert charthouse.ok("template", chart) == helm.ok("template", chart)
        assert charthouse.ok("dependency", "list", chart) == helm.ok("dependency", "list", chart)
    assert len({re.sub("generated: .*", "", lock) for lock in locks}) == 1, locks


def test_build_keeps_to_the_lock_and_update_moves_on(charthouse, helm, site, work):
    chart = write_chart(work, "top", dependencies=[needs("db", "^0.5", site.url)], files={"charts/_notes.txt": "kept"})
    charthouse.ok("dep", "build", chart)
    lock = (chart / "Chart.lock").read_text()
    charthouse.ok("dep", "up", chart)
    helm.ok("package", write_chart(work, "db", "0.5.1"), "-d", site.folder)
    helm.ok("repo", "index", site.folder)
    charthouse.ok("dep", "up", chart, "--skip-refresh")
    charthouse.ok("dep", "build", chart)
    assert archives(chart) == ["_notes.txt", "db-0.5.0.tgz"] and (chart / "Chart.lock").read_text() == lock
    charthouse.ok("dep", "up", chart)
    assert archives(chart) == ["_notes.txt", "db-0.5.1.tgz"]
    site.stop()
    shutil.rmtree(chart / "charts")
    charthouse.ok("dep", "build", chart, "--retry-attempts=1")
    assert archives(chart) == ["db-0.5.1.tgz"]
    write_chart(work, "top", dependencies=[needs("db", "^0.6", site.url)])
    assert "out of sync" in charthouse.fails("dep", "build", chart)


@pytest.mark.parametrize(
    ("version", "repository", "words"),
    [
        ("2.0.0", "{url}", "404"),
        ("9.x", "{url}", "nearest are"),
        ("1.x", "@none", "repo none not found"),
        ("1.x", "shop", "must be an http, https, oci or file URL"),
        ("1.x", "file://../none", "none"),
        ("1.x", "", "charts/app"),
    ],
)
def test_a_failed_update_changes_nothing(charthouse, site, work, version, repository, words):
    chart = write_chart(work, "top", dependencies=[needs("app", "1.0.0", site.url)])
    charthouse.ok("dependency", "update", chart)
    failing = needs("app", version, repository.format(url=site.url))
    write_chart(work, "top", dependencies=[needs("db", "*", site.url), failing])
    before, site.rules["/app-2.0.0.tgz"] = contents(chart), answer(404)
    assert words in charthouse.fails("dependency", "update", chart) and contents(chart) == before


def test_downloads_are_concurrent(charthouse, site, work):
    both = threading.Barrier(2, timeout=20)

    def when_both_have_asked(handler):
        both.wait()
        handler.send_file()

    site.rules = dict.fromkeys(("/app-2.0.0.tgz", "/db-0.5.0.tgz"), when_both_have_asked)
    chart = write_chart(work, "top", dependencies=[needs("app", "*", site.url), needs("db", "*", site.url)])
    charthouse.ok("dependency", "update", chart)
    assert len(site.seen) == 3


def test_list_says_what_helm_says(charthouse, helm, published, work):
    assert charthouse.ok("dep", "ls", write_chart(work, "bare")) == helm.ok("dep", "ls", work / "bare")
    names = ("app", "db", "none", "inner")
    chart = write_chart(work, "top", dependencies=[needs(name, "^1", "https://example.com") for name in names])
    write_chart(chart / "charts", "inner")
    write_chart(chart / "charts", "stray")
    for name in ("app-1.0.0.tgz", "app-1.2.0.tgz", "db-0.5.0.tgz"):
        shutil.copy(published / name, chart / "charts")
    ours = charthouse.ok("dep", "ls", chart)
    assert ours == helm.ok("dep", "ls", chart) and "too many matches" in ours


def test_other_commands_update_on_request(charthouse, site, work):
    chart = write_chart(work, "top", dependencies=[needs("db", "*", site.url)])
    assert charthouse.error(chart)["code"] == "missing_dependency" and "db" in charthouse.fails("package", chart)
    expected = charthouse.ok("template", chart, "--dependency-update")
    site.seen.clear()
    assert charthouse.ok("template", chart, "--dependency-update") == expected and not site.seen
    shutil.rmtree(chart / "charts")
    charthouse.ok("package", chart, "-u")
    assert charthouse.ok("template", "top-1.0.0.tgz") == expected and "release-name-db" in expected
