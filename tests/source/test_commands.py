"""package, show, create, env, version and completion."""

import os
import re
import subprocess
import tarfile

import pytest
from users import contents, write_chart, write_files

VALUES = """\
# A comment.
image: {tag: "1.2", pull: true}
a.b: dotted
ports: [{name: http, port: 80}, {name: tls, port: 443}, {name: admin, port: 9000}]
"""


@pytest.fixture
def chart(work):
    files = {"values.yaml": VALUES, "README.md": "# App", "values.schema.json": "{}", ".helmignore": "*.bak\n"}
    files |= {"old.bak": "", "crds/a.yaml": "kind: A", "crds/b.yaml": "---\nkind: B\n", f"files/{'long' * 40}/é": "x"}
    chart = write_chart(work, files=files, description="An app", annotations={"z": "1", "a": "yes"})
    write_chart(chart / "charts", "inner", files={"crds/c.yaml": "kind: C"})
    return chart


def members(path):
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def test_an_archive_has_what_helms_has(charthouse, helm, chart, work):
    flags = ("package", chart, "--version=2.0.0-rc.1", "--app-version=8")
    said, helms = helm.ok(*flags), members(work / "app-2.0.0-rc.1.tgz")
    assert charthouse.ok(*flags) == said and members(work / "app-2.0.0-rc.1.tgz") == helms
    assert "not a semantic version" in charthouse.fails("package", chart, "--version=../x")


def test_the_same_files_give_the_same_bytes(charthouse, chart, work):
    copy = write_files(work / "copy", {name: data.decode() for name, data in sorted(contents(chart).items())[::-1]})
    for path in copy.rglob("*.yaml"):
        os.utime(path, (1, 1))
        path.chmod(0o700)
    charthouse.ok("package", chart, "-d", "first")
    charthouse.setting(TZ="Asia/Tokyo").ok("package", copy, "-d", "second")
    assert contents(work / "first") == contents(work / "second")


@pytest.mark.parametrize("part", ["all", "chart", "values", "readme", "crds"])
def test_show_prints_what_helm_prints(charthouse, helm, chart, part):
    assert charthouse.ok("show", part, chart) == helm.ok("show", part, chart) != ""


@pytest.mark.parametrize(
    "template",
    [
        "tag={.image.tag} {$.image}",
        r"{.a\.b} {.image['pull']}",
        "{.ports[*].name} {.ports[-1].port} {.ports[0,2].name} {.ports[1:].name} {.ports[0:3:2].name}",
        '{range .ports[*]}{.name}{"\\t"}{@.port}{"\\n"}{end}done',
        "{.ports[?(@.name=='tls')].port} {.ports[?(@.port>=443.0)].name}",
        "{..port}",
        "{.absent}",
    ],
)
def test_jsonpath(charthouse, helm, chart, template):
    command = ("show", "values", chart, "--jsonpath", template)
    assert charthouse.ok(*command) == helm.ok(*command)


def test_a_malformed_jsonpath(charthouse, chart):
    for template in ("{.a", "{.ports[x]}", "{.ports[0}", "{.ports[" + "0," * 50_000 + "0]}"):
        assert "--jsonpath" in charthouse.fails("show", "values", chart, "--jsonpath", template)


@pytest.mark.parametrize("values", ["replicaCount=2", "ingress.enabled=true,autoscaling.enabled=true,podLabels.a=b"])
def test_a_new_chart_is_sound(charthouse, helm, values):
    assert charthouse.ok("create", "team/my-web") == "Creating team/my-web\n"
    for tool in (charthouse, helm):
        tool.ok("lint", "team/my-web", "--strict", "--set", values)
    ours, helms = (tool.ok("template", "team/my-web", "--set", values) for tool in (charthouse, helm))
    assert ours == helms and "name: release-name-my-web\n" in ours


def test_a_starter(charthouse, helm, home, work):
    files = {
        "values.yaml": "colour: <CHARTNAME>\n",
        "templates/a.yaml": "name: <CHARTNAME>",
        "README.md": "<CHARTNAME>",
    }
    write_chart(home / "data/starters", "base", files=files)
    charthouse.ok("create", "ours/web", "--starter=base")
    (work / "helms").mkdir()
    helm.ok("create", "helms/web", "--starter=base")
    ours, helms = (contents(work / folder / "web") | {"Chart.yaml": None} for folder in ("ours", "helms"))
    assert ours == helms and "name: web\n" in helm.ok("show", "chart", "ours/web")
    assert "letters, digits" in charthouse.fails("create", "my chart")


def test_env_is_helms(charthouse, helm, home):
    unset = dict.fromkeys(("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"), "")
    for variables in ({}, unset | {"XDG_CACHE_HOME": home / "xdg", "HELM_MAX_HISTORY": 3, "HELM_KUBECONTEXT": "a"}):
        flags = ("env", "--namespace=web", "--registry-config=r.json")
        ours, helms = (tool.setting(**variables).ok(*flags).splitlines()[1:] for tool in (charthouse, helm))
        assert ours == helms
    assert charthouse.ok("env", "HELM_CONTENT_CACHE") == f"{home}/cache/content\n"


def test_version(charthouse, helm):
    own = charthouse.ok("--version").split()[1]
    for flags in ([], ["--short"], ["--template={{ .Version }} {{ .KubeClientVersion }}"]):
        theirs = re.sub(r"v4[.\d]+", rf"\g<0>+charthouse.{own}", helm.ok("version", *flags))
        assert re.sub(r"go1[.\d]+", "", charthouse.ok("version", *flags)) == re.sub(r"go1[.\d]+", "", theirs)
    older = charthouse.ok("version", "--helm-version=3", "--client")
    assert re.fullmatch(rf'version.BuildInfo{{Version:"v3[.\d]+\+charthouse.{own}", .*GoVersion:"[^"]+"}}\n', older)
    assert "is not known" in charthouse.fails("version", "--helm-version=2")


def test_completion(charthouse):
    for shell in ("zsh", "fish", "powershell"):
        assert "skip-refresh" in charthouse.ok("completion", shell)
    ask = "COMP_WORDS=(charthouse repo add --force); COMP_CWORD=3; _charthouse charthouse --force add; echo $COMPREPLY"
    script = charthouse.ok("completion", "bash") + ask
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout == "--force-update\n"


def test_source_date_epoch_is_the_time_of_packaged_files(charthouse, helm, work):
    for tool in (charthouse, helm):
        tool.setting(SOURCE_DATE_EPOCH=1700000000).ok("package", write_chart(work))
        with tarfile.open(work / "app-1.0.0.tgz") as archive:
            assert {entry.mtime for entry in archive} == {1700000000}
        assert "invalid SOURCE_DATE_EPOCH" in tool.setting(SOURCE_DATE_EPOCH=-1).fails("package", "app")


def test_as_helm_3_repositories_fail_where_its_do(charthouse, site):
    older = charthouse.setting(CHARTHOUSE_HELM_VERSION=3)
    assert "no repositories to show" in older.fails("repo", "list")
    older.ok("repo", "add", "shop", site.url, "--no-update")
    site.stop()
    assert "Unable to get an update" in older.ok("repo", "update", "--retry-attempts=1")
    older.fails("repo", "update", "--retry-attempts=1", "--fail-on-repo-update-fail")
