"""Repositories over HTTP, beside Helm."""

import gzip
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from servers import answer
from users import assert_cache_is_sound, contents, write_chart, write_files


@pytest.mark.parametrize(
    ("flags", "version"),
    [
        ((), "2.0.0"),
        (("--devel",), "3.0.0-rc.1"),
        (("--version=1.2.0",), "1.2.0"),
        (("--version=v1.2",), "1.2.0"),
        (("--version=^1", "--devel"), "1.10.0+build.7"),
        (("--version=1.10.0",), "1.10.0+build.7"),
        (("--version", ">=1.0, <1.3 || 9.x"), "1.2.0"),
        (("--version=>2.0.0-0",), "3.0.0-rc.1"),
    ],
)
def test_versions_resolve_as_in_helm(charthouse, helm, site, flags, version):
    ours = charthouse.ok("template", "x", "app", "--repo", site.url, *flags)
    assert f'version: "{version}"' in ours and ours == helm.ok("template", "x", "app", "--repo", site.url, *flags)


@pytest.mark.parametrize("writer", ["helm", "charthouse"])
def test_both_tools_use_a_repository_that_either_added(request, charthouse, helm, site, writer):
    added = request.getfixturevalue(writer).ok("repo", "add", "shop", site.url)
    assert added == '"shop" has been added to your repositories\n'
    for command in ("template x shop/app", "repo list", "repo list -o json", "repo list -o yaml --no-headers"):
        assert charthouse.ok(*command.split()) == helm.ok(*command.split())
    assert charthouse.ok("repo", "add", "shop", site.url) == helm.ok("repo", "add", "shop", site.url)
    # Each finds what the other has cached.
    assert [path for path, _ in site.seen] == ["/index.yaml", "/app-2.0.0.tgz"]


def test_the_life_of_a_repository(charthouse, helm, site, home):
    assert "no repositories found" in charthouse.fails("repo", "update")
    charthouse.ok("repo", "add", "shop", site.url + "/missing/..")
    assert "already exists" in charthouse.fails("repo", "add", "shop", site.url)
    assert "contains '/'" in charthouse.fails("repo", "add", "../shop", site.url)
    charthouse.ok("repo", "add", "shop", site.url, "--force-update")
    assert (home / "config/repositories.yaml").stat().st_mode & 0o777 == 0o600
    helm.ok("package", write_chart(home, version="2.1.0"), "--destination", site.folder)
    helm.ok("repo", "index", site.folder)
    assert charthouse.version("shop/app") == "2.0.0"
    assert "repo update" in charthouse.fails("pull", "shop/app", "--version=2.1.0")
    assert 'did you mean "shop"' in charthouse.fails("repo", "update", "shops")
    charthouse.ok("repo", "update", "shop")
    assert charthouse.version("shop/app") == helm.version("shop/app") == "2.1.0"
    charthouse.ok("repo", "remove", "shop")
    assert helm.ok("repo", "list", "-o", "json") == "[]\n" and not contents(home / "cache/repository")
    assert "no file or folder, and repo shop not found" in charthouse.fails("template", "shop/app")


def test_one_repository_that_fails_does_not_stop_the_others(charthouse, serve):
    good, bad = serve(), serve()
    charthouse.ok("repo", "add", "bad", bad.url)
    charthouse.ok("repo", "add", "good", good.url)
    bad.rules["/index.yaml"] = answer(404)
    done = charthouse("repo", "update")
    assert done.returncode == 1 and bad.url in done.stderr and 'an update from the "good"' in done.stdout
    assert charthouse.version("bad/app") == "2.0.0"


def test_pull_writes_what_helm_writes(charthouse, helm, site, work):
    url = site.url + "/app-1.2.0.tgz"
    for tool, folder in ((charthouse, "ours"), (helm, "helms")):
        (work / folder).mkdir()
        tool.ok("pull", "app", "db", "--repo", site.url, "-d", folder)
        tool.ok("fetch", url, "-d", folder)
        tool.ok("pull", "app", "--repo", site.url, "-d", folder, "--untar", "--untardir=inner")
    assert contents(work / "ours") == contents(work / "helms") and (work / "ours/inner/app/Chart.yaml").exists()
    assert "already exists" in charthouse.fails("pull", url, "--untar", "--untardir", work / "ours/inner")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "APP",
        "web --versions",
        "shop/d --max-col-width=12",
        "-r ^d -o json",
        "app --devel -o yaml",
        "app -l --version ^1",
        "nothing",
        "nothing -o json",
    ],
)
def test_search_finds_what_helm_finds(charthouse, helm, site, flags):
    charthouse.ok("repo", "add", "shop", site.url)
    ours, helms = (tool.ok("search", "repo", *flags.split()) for tool in (charthouse, helm))
    assert json.loads(ours) == json.loads(helms) if "json" in flags else ours == helms


def test_a_search_can_fail(charthouse, site):
    assert "no repositories configured" in charthouse.fails("search", "repo")
    charthouse.ok("repo", "add", "shop", site.url)
    assert "no results found" in charthouse.fails("search", "repo", "nothing", "--fail-on-no-result")
    assert "not a regular expression" in charthouse.fails("search", "repo", "-r", "(")


@pytest.mark.parametrize("flags", [(), ("--json",), ("--url=https://example.com/charts",)])
def test_the_index_is_helms(charthouse, helm, site, flags):
    (site.folder / "inner").mkdir()
    shutil.move(site.folder / "db-0.5.0.tgz", site.folder / "inner")
    (site.folder / "damaged.tgz").write_text("no archive")

    def index_by(tool):
        tool.ok("repo", "index", site.folder, *flags)
        text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME", (site.folder / "index.yaml").read_text())
        return json.loads(text) if "--json" in flags else text

    assert index_by(charthouse) == index_by(helm)


def test_helm_uses_what_we_package_and_index(charthouse, helm, site, work):
    chart = write_chart(work, version="5.0.0")
    charthouse.ok("package", chart, "-d", "new")
    charthouse.ok("repo", "index", "new", "--merge", site.folder / "index.yaml", "--json")
    shutil.copytree(work / "new", site.folder, dirs_exist_ok=True)
    assert helm.ok("template", "app", "--repo", site.url) == helm.ok("template", chart)
    assert helm.version("app", "--repo", site.url, "--version=<2") == "1.10.0+build.7"
    assert charthouse.version("app", "--repo", site.url) == "5.0.0"


def test_a_packed_index_behind_a_redirect_with_a_query(charthouse, site):
    index = gzip.compress((site.folder / "index.yaml").read_bytes())
    site.rules["/old/index.yaml"] = answer(302, Location="../packed")
    site.rules["/packed"] = answer(200, index, Content_Encoding="gzip")
    site.rules["/old/app-2.0.0.tgz"] = answer(308, Location="/app-2.0.0.tgz")
    assert charthouse.version("app", "--repo", site.url + "/old?key=1") == "2.0.0"
    assert ("/old/app-2.0.0.tgz?key=1", None) in site.seen


def test_a_cached_chart_needs_no_network(charthouse, site):
    charthouse.ok("repo", "add", "shop", site.url)
    named, by_url = ("shop/app", "--version=1.2.0"), ("app", "--repo", site.url, "--version=1.0.0")
    expected = [charthouse.ok("template", *reference) for reference in (named, by_url)]
    site.seen.clear()
    assert [charthouse.ok("template", *named), charthouse.ok("template", *by_url, "--offline")] == expected
    assert "offline" in charthouse.error("shop/db", "--offline")["message"] and not site.seen
    site.stop()
    done = charthouse("template", *by_url)
    assert done.stdout == expected[1] and "cache_used" in done.stderr


def test_processes_share_the_cache_and_the_settings(charthouse, helm, site, home):
    def add_and_render(number):
        (helm if number % 4 == 0 else charthouse).ok("repo", "add", f"shop{number}", site.url)
        return charthouse.ok("template", "app", "--repo", site.url)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(add_and_render, range(8)))) == 1
    assert len(json.loads(helm.ok("repo", "list", "-o", "json"))) == 8
    assert_cache_is_sound(home)


def test_the_flags_move_the_files(charthouse, site, home, work):
    places = ("--repository-config=r.yaml", "--repository-cache=indexes", "--content-cache=charts")
    charthouse.ok(*places, "repo", "add", "shop", site.url)
    charthouse.ok("template", "shop/app", *places)
    assert os.listdir(home) == ["work"] and {"r.yaml", "indexes", "charts"} <= set(os.listdir(work))


def test_a_path_wins_over_a_repository(charthouse, site, work):
    charthouse.ok("repo", "add", "shop", site.url)
    write_chart(work / "shop", version="0.0.1")
    assert (charthouse.version("shop/app"), charthouse.version("shop/db")) == ("0.0.1", "0.5.0")


def test_lint_and_diff_take_references(charthouse, site):
    charthouse.ok("repo", "add", "shop", site.url)
    assert "shop/app passed" in charthouse.ok("lint", "shop/app", "--version=1.0.0")
    diff = charthouse.ok("diff", "local", "shop/app", "--version=1.0.0", "--new-version=^2")
    assert re.search(r'^- +version: "?1.0.0"?\n\+ +version: "?2.0.0', diff, re.MULTILINE), diff


def test_values_come_from_urls(charthouse, helm, site, work):
    write_files(site.folder, {"blue.yaml": "colour: blue", "word": "green"})
    schema = json.dumps({"properties": {"colour": {"enum": ["red", "blue"]}}})
    chart = write_chart(work, files={"values.schema.json": schema})
    ours, helms = (tool.ok("template", chart, "-f", site.url + "/blue.yaml") for tool in (charthouse, helm))
    assert "colour: blue" in ours and ours == helms
    assert charthouse.error(chart, f"--set-file=colour={site.url}/word")["code"] == "schema_violation"
    assert charthouse.error(chart, "-f", site.url + "/absent.yaml")["code"] == "not_found"
    assert "blue" in charthouse.ok("diff", "local", chart, "--new-values", site.url + "/blue.yaml")


def test_only_the_callers_schema_may_refer_to_a_url(charthouse, helm, site, work):
    write_files(site.folder, {"colour.json": '{"enum": ["red", "blue"]}'})
    schema = json.dumps({"properties": {"colour": {"$ref": site.url + "/colour.json"}}})
    chart = write_chart(work, files={"values.schema.json": schema})
    helm.fails("template", chart)
    assert charthouse.error(chart)["code"] == "invalid_schema"
    assert "invalid_schema" in charthouse("lint", chart).stdout
    assert not site.seen
    flags = ("--skip-schema-validation", f"--schema={chart}/values.schema.json", "--set=colour=green")
    assert "schema_violation" in charthouse("lint", chart, *flags).stdout


def test_progress_is_reported(charthouse, site):
    done = charthouse("pull", site.url + "/db-0.5.0.tgz?token=1", "--progress=json")
    size = (site.folder / "db-0.5.0.tgz").stat().st_size
    expected = {"type": "download", "url": site.url + "/db-0.5.0.tgz", "received": size, "total": size}
    assert json.loads(done.stderr.splitlines()[-1]) == expected
