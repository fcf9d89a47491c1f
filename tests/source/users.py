"""A user with a home folder of their own, who runs Charthouse and Helm, and the charts that they publish."""

import hashlib
import json
import os
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

PASSWORD = "s3cret: pass/word"
LOGIN = ("--username", "ada", "--password", PASSWORD)
TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  version: {{ .Chart.Version | quote }}
  colour: {{ .Values.colour }}
"""


@dataclass(frozen=True)
class Tool:
    program: Path | str
    folder: Path
    environment: dict

    def __call__(self, *args, input=""):
        command = [self.program, *map(str, args)]
        options = {"capture_output": True, "text": True, "timeout": 60}
        return subprocess.run(command, cwd=self.folder, env=self.environment, input=input, **options)

    def ok(self, *args, **options):
        done = self(*args, **options)
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout

    def fails(self, *args, **options):
        done = self(*args, **options)
        assert done.returncode == 1, f"{done.returncode}: {done.stderr}{done.stdout}"
        assert PASSWORD not in done.stderr + done.stdout
        return done.stderr

    def error(self, *args):
        """The error of `template`, as data."""
        done = self("template", *args, "--output=json", "--retry-interval=1ms")
        assert done.returncode == 1, done.stderr + done.stdout
        assert PASSWORD not in done.stderr + done.stdout
        return json.loads(done.stdout)["error"]

    def version(self, *args):
        """The version of the chart that a reference leads to."""
        return self.ok("show", "chart", *args).rsplit("version: ", 1)[1].strip()

    def setting(self, **variables):
        return replace(self, environment=self.environment | {name: str(value) for name, value in variables.items()})


def tool(program, home):
    """It sees nothing of the real user's settings and proxies."""
    (home / "work").mkdir(parents=True, exist_ok=True)
    folders = {"HOME": "", "DOCKER_CONFIG": "docker", "GNUPGHOME": "gnupg"}
    folders |= {f"HELM_{kind}_HOME": kind.lower() for kind in ("CACHE", "CONFIG", "DATA")}
    environment = {name: str(home / folder) for name, folder in folders.items()}
    environment |= {"PATH": f"{home / 'bin'}:{os.environ['PATH']}", "KUBECONFIG": os.devnull, "TZ": "UTC"}
    return Tool(program, home / "work", environment)


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def write_chart(folder, name="app", version="1.0.0", files=None, **metadata):
    metadata = {"apiVersion": "v2", "name": name, "version": version} | metadata
    usual = {"Chart.yaml": json.dumps(metadata), "values.yaml": "colour: red\n", "templates/map.yaml": TEMPLATE}
    return write_files(folder / name, usual | (files or {}))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def assert_cache_is_sound(home):
    """It has no draft, and all that is named by a digest has that digest."""
    for name, data in contents(home / "cache").items():
        path = Path(name)
        assert not path.name.startswith("."), name
        assert path.suffix not in (".chart", ".manifest", ".blob") or sha256(data) == path.stem, name
        assert not name.endswith("index.yaml") or b"apiVersion" in data, name
