"""`charthouse template --releases` and `--charts`: many releases in one run, each as a run of its own gives it."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

HELLO = Path(__file__).resolve().parent.parent / "examples/charts/hello"
SHOWS_ALL = """\
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
kube: {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "x/v1" }}
data: {{ toJson .Values }}
{{- if .Values.fails }}{{ fail "on purpose" }}{{ end }}
{{- range until (int .Values.rounds) }}{{ end }}
"""


@pytest.fixture
def app(make_chart):
    return make_chart({"templates/t.yaml": SHOWS_ALL, "crds/c.yaml": "kind: CustomResourceDefinition\n"})


@pytest.fixture
def batch(charthouse, app):
    """Runs on a file beside the chart `app`, from another folder."""

    def run(releases, *args, **options):
        path = app.parent / "releases.yaml"
        path.write_text(releases if isinstance(releases, str) else json.dumps({"releases": releases}))
        return charthouse("template", "--releases", path, *args, **options)

    return run


def release(name, **more):
    return {"name": name, "chart": "app"} | more


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_each_key_does_what_its_flag_does_in_helm(batch, helm, app, tmp_path):
    (tmp_path / "env").mkdir()
    for name, text in {"env/a.yaml": "{a: 1, b: 1}", "b.yaml": "{b: 2, big: 12345678}", "all.yaml": "c: 3"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "env/x,y.txt").write_text("text")
    releases = f"""
      releases:
        - name: web
          chart: ./app
          namespace: prod
          kubeVersion: "1.30"
          apiVersions: [x/v1]
          values: [env/a.yaml, {{b: 2, big: 12345678}}]
          set: [c=4, d=4]
          setString: e=5
          setJson: ['f=[6]']
          setFile: ["g=env/x,y.txt"]
          setLiteral: ["h=a,b"]
        - {{name: bare, chart: app}}
        - {{name: hi, chart: "{HELLO}"}}
    """
    shared = ["-f", tmp_path / "all.yaml", "--set", "d=7", "--include-crds"]
    web = "-n prod --kube-version 1.30 -a x/v1 -f env/a.yaml -f b.yaml --set c=4 --set d=4 --set-string e=5"
    web += r" --set-json f=[6] --set-file g=env/x\,y.txt --set-literal h=a,b"
    singles = [["web", app, *web.split()], ["bare", app, "-n", "other"], ["hi", HELLO, "-n", "other"]]
    runs = [helm("template", *words, *shared, cwd=tmp_path, check=True) for words in singles]
    done = batch(releases, *shared, "-n", "other")
    assert (done.returncode, done.stderr, done.stdout) == (0, "", "".join(run.stdout for run in runs))


@pytest.mark.parametrize("flags", [[], ["--threads", "1"], ["-o", "json"]])
def test_the_order_is_the_files_whichever_render_ends_first(batch, charthouse, app, flags):
    rounds = [200_000, *[0] * 11]
    done = batch([release(f"r{index}", set=f"rounds={count}") for index, count in enumerate(rounds)], *flags)
    singles = [["template", f"r{index}", app, "--set", f"rounds={count}"] for index, count in enumerate(rounds)]
    assert done.stdout == "".join(charthouse(*words, *flags, check=True).stdout for words in singles)


def test_charts_are_named_after_themselves(charthouse, helm, app):
    done = charthouse("template", "--charts", HELLO, app, "-n", "prod", "-f", "-", input="a: 1")
    singles = [helm("template", path.name, path, "-n", "prod", "-f", "-", input="a: 1") for path in (HELLO, app)]
    assert done.stdout == "".join(run.stdout for run in singles) != ""


def test_a_failure_names_its_release_and_spares_the_others(batch, charthouse, app):
    releases = [release("a"), release("b", set="fails=1"), release("c", chart="./absent"), release("d")]
    done = batch(releases)
    assert done.returncode == 1
    assert done.stdout == charthouse("template", "a", app).stdout + charthouse("template", "d", app).stdout
    second, third, total = (line for line in done.stderr.splitlines() if line.startswith("Error: "))
    assert second.startswith(f"Error: release b ({app.parent}/releases.yaml, item 2): execution error at (app/")
    assert "release c (" in third and "absent" in third
    assert total == "Error: 2 of 4 releases failed"
    documents = json.loads("[" + batch(releases, "-o", "json").stdout.replace("}\n{", "},{") + "]")
    assert [document.get("error", {}).get("code") for document in documents] == [None, "chart_refused", "io", None]
    assert documents[1]["error"]["message"].startswith("release b (")
    assert "Error: chart ./absent: " in charthouse("template", "--charts", "./absent").stderr


def test_a_chart_is_loaded_once(batch, app, tmp_path):
    """The archive is a pipe, which has its bytes for one reader."""
    archive = Path(shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "app")).read_bytes()
    os.mkfifo(tmp_path / "once.tgz")
    threading.Thread(target=(tmp_path / "once.tgz").write_bytes, args=[archive], daemon=True).start()
    paths = ["once.tgz", "./once.tgz", "app/../once.tgz", "once.tgz"]
    done = batch([release(f"r{index}", chart=path) for index, path in enumerate(paths)], timeout=60)
    assert (done.returncode, done.stdout.count("kind: ConfigMap")) == (0, 4)


def test_each_release_has_its_own_folder(batch, helm, app, tmp_path):
    releases = [release("web"), release("web", namespace="prod"), release("web", outputDir="eu/web/", set="a=1")]
    done = batch(releases, "--include-crds", "--output-dir", tmp_path / "ours")
    printed = ""
    for folder, flags in {"default/web": [], "prod/web": ["-n", "prod"], "eu/web": ["--set", "a=1"]}.items():
        folder = tmp_path / "helms" / folder
        printed += helm("template", "web", app, *flags, "--include-crds", "--output-dir", folder, check=True).stdout
    assert done.stdout == printed.replace("/helms/", "/ours/")
    assert files_in(tmp_path / "ours") == files_in(tmp_path / "helms")


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (release("web"), "would both write to"),
        (release("b", outputDir="DEFAULT/Web"), "would both write to"),
        (release("b", outputDir="default"), "would both write to"),
        (release("b", outputDir="default/web/app"), "would both write to"),
        (release("b", outputDir="default/./web"), "must be a plain path"),
        (release("b", outputDir="../b"), "must be a plain path"),
        (release("b", namespace=".."), "must be a plain path"),
    ],
)
def test_nothing_is_written_if_a_folder_is_not_a_releases_own(batch, tmp_path, second, said):
    done = batch([release("web"), release("web-2"), second], "--output-dir", tmp_path / "out/within")
    assert done.returncode == 1
    assert said in done.stderr and "item 3" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_chart_cannot_leave_its_releases_folder(batch, app, tmp_path):
    (app / "Chart.yaml").write_text("{apiVersion: v2, name: '..', version: 1.0.0}")
    assert batch([release("web")], "--output-dir", tmp_path / "out").returncode == 1
    assert files_in(tmp_path / "out") == {}


@pytest.mark.parametrize(
    ("releases", "said"),
    [
        ("", "it must have one key, releases"),
        ("{releases: [], relaeses: []}", "it must have one key, releases"),
        ("releases: [a", "releases.yaml:1"),
        (["web"], "item 1: it must be a map"),
        ([release("a"), {"chart": "app"}], "item 2: name is missing"),
        ([release("a", value="hunter2")], 'item 1: "value" is none of the keys'),
        ([release("a", version=1.10)], "version must be a text"),
        ([release("a", set={"password": "hunter2"})], "set must be a list of texts"),
        ([release("a", values=[["hunter2"]])], "each of values must be"),
        ([release("a", setFile="hunter2")], "KEY=PATH"),
    ],
)
def test_a_mistake_in_the_file_has_its_place(batch, releases, said):
    done = batch(releases)
    assert (done.returncode, done.stdout) == (1, "")
    assert said in done.stderr and "hunter2" not in done.stderr


@pytest.mark.parametrize(
    "flag", ["web", "-g", "--name-template=a", "--release-name", "--dry-run=server", "--password=a"]
)
def test_flags_for_one_release_are_refused(batch, flag):
    done = batch([release("web")], flag)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--releases" in done.stderr


def test_post_renderers_take_turns(batch, tmp_path):
    (program := tmp_path / "alone").write_text("#!/bin/sh -e\nmkdir busy\nsleep 0.05\nsed s/ConfigMap/Pod/\nrmdir busy")
    program.chmod(0o755)
    done = batch([release(name) for name in "abcd"], "--post-renderer", program, cwd=tmp_path)
    assert (done.returncode, done.stdout.count("kind: Pod")) == (0, 4)


def test_the_list_may_come_from_standard_input_or_be_empty(charthouse, app):
    done = charthouse("template", "--releases", "-", input="releases: [{name: web, chart: app}]", cwd=app.parent)
    assert done.stdout == charthouse("template", "web", app).stdout != ""
    done = charthouse("template", "--releases", "-", input="releases: []")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_output_that_cannot_be_written_is_a_failure(batch):
    with open("/dev/full", "w") as full:
        done = batch([release(name) for name in "abcd"], capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.count("cannot write to standard output") == 1
