"""Fixtures that run the built command and Helm."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CHART_YAML = "apiVersion: v2\nname: app\nversion: 0.1.0\n"


def runner(program):
    def run(*args, env=None, **options):
        clean = {
            name: value for name, value in os.environ.items() if not name.startswith(("HELM_", "CHARTHOUSE_HELM_"))
        }
        env = clean | {"KUBECONFIG": os.devnull, "TZ": "UTC"} | (env or {})
        options = {"capture_output": True, "text": True, "timeout": 120} | options
        return subprocess.run([program, *map(str, args)], env=env, **options)

    return run


@pytest.fixture(scope="session")
def binary():
    path = Path(os.environ.get("CHARTHOUSE", ROOT / "target/release/charthouse")).resolve()
    assert path.exists(), f"{path} is missing: run `make test`, or name a build in CHARTHOUSE"
    return path


@pytest.fixture(scope="session")
def charthouse(binary):
    return runner(binary)


@pytest.fixture(scope="session")
def helm():
    assert shutil.which("helm"), "helm is not on PATH: run `make test`"
    run = runner("helm")
    assert run("version", "--short").stdout.startswith("v4.3.3"), "the reference is Helm 4.3.3"
    return run


@pytest.fixture(scope="session")
def helm3():
    path = Path(os.environ.get("TOOLS", ROOT / ".tools"), "helm-3/bin/helm")
    assert path.exists(), f"{path} is missing: run `make helm-tool`"
    return runner(path)


@pytest.fixture
def make_chart(tmp_path):
    """Writes a chart named app from a map of paths to contents, and returns its folder."""

    def make(files):
        for name, content in ({"Chart.yaml": CHART_YAML} | files).items():
            path = tmp_path / "app" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "app"

    return make


@pytest.fixture
def failure(charthouse, make_chart):
    """Renders a chart that must fail, and returns the JSON error and what a terminal shows."""

    def run(files, *args):
        done = charthouse("template", make_chart(files), "-o", "json", *args)
        assert done.returncode == 1, done.stdout
        return json.loads(done.stdout)["error"], done.stderr

    return run


@pytest.fixture
def diff_charts(charthouse, tmp_path_factory):
    """Runs `diff local` on two charts, each given as a map of paths to contents."""

    def write(files):
        folder = tmp_path_factory.mktemp("chart")
        for name, content in ({"Chart.yaml": CHART_YAML} | files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content)
        return folder

    return lambda old, new, *args: charthouse("diff", "local", write(old), write(new), *args)
