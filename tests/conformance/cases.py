"""The inputs that Helm and Charthouse both render."""

import hashlib
import json
import os
import shutil
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CHART_YAML = b"apiVersion: v2\nname: probe\nversion: 0.1.0\n"


@dataclass
class Case:
    name: str
    args: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    archive: Path | None = None
    unpacked: bool = False
    # A template that needs no file of its own, and so can share a Helm call with others.
    expression: str | None = None

    def lay_out(self, folder: Path) -> list[str]:
        """Writes the inputs into `folder` and returns the arguments that name and configure the chart."""
        for name, content in self.files.items():
            path = Path(os.path.normpath(folder / "chart" / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        chart = "chart"
        if self.archive and self.unpacked:
            with tarfile.open(self.archive) as tar:
                tar.extractall(folder / "unpacked", filter="data")
            chart = f"unpacked/{os.listdir(folder / 'unpacked')[0]}"
        elif self.archive:
            chart = Path(shutil.copy(self.archive, folder)).name
        return ["r", chart, *self.args]

    def digest(self) -> str:
        archive = self.archive.read_bytes() if self.archive else b""
        return hashlib.sha256(repr((self.args, self.files, self.unpacked)).encode() + archive).hexdigest()


def expression_files(expressions: list[str]) -> dict[str, bytes]:
    files = {"Chart.yaml": CHART_YAML}
    for number, expression in enumerate(expressions):
        definition = f'{{{{- define "e{number}" }}}}{expression}{{{{ end }}}}'
        files[f"templates/_e{number}.tpl"] = definition.encode(errors="surrogateescape")
        files[f"templates/t{number:05}.yaml"] = f'out: {{{{ include "e{number}" . | quote }}}}'.encode()
    return files


def expression_case(name: str, expression: str) -> Case:
    return Case(f"{name} {expression}", files=expression_files([expression]), expression=expression)


def expression_cases(path: Path) -> Iterator[Case]:
    """One template a line; `#` starts a comment."""
    for number, line in enumerate(path.read_bytes().decode(errors="surrogateescape").split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            yield expression_case(f"{path.name}:{number}", line)


def probe_case(probe: dict[str, Any]) -> Case:
    """A probe has an `id` and any of `expr`, `values`, `files` and `args`."""
    files = {"Chart.yaml": CHART_YAML.decode(), **probe.get("files", {})}
    if "expr" in probe:
        files["templates/_e.tpl"] = '{{- define "e" }}' + probe["expr"] + "{{ end }}"
        files["templates/t.yaml"] = 'out: {{ include "e" . | toJson }}'
    if "values" in probe:
        files["values.yaml"] = probe["values"]
    contents = {name: text.encode(errors="surrogateescape") for name, text in files.items() if text is not None}
    return Case(probe["id"], ["--kube-version", "1.34.0", *probe.get("args", [])], contents)


def probe_cases(path: Path) -> Iterator[Case]:
    """One probe a line, as JSON."""
    return (probe_case(json.loads(line)) for line in path.read_bytes().splitlines() if line.strip())


def corpus_cases(corpus: Path, unpacked: bool = False) -> Iterator[Case]:
    """One folder a chart, with `chart.tgz` and any values files."""
    for archive in sorted(corpus.glob("*/chart.tgz")):
        chart, common = archive.parent, ["--kube-version", "1.34.0"]
        yield Case(f"{chart.name}/default", [*common, "--include-crds"], {}, archive, unpacked)
        for values in sorted(chart.glob("*.yaml")):
            args, files = [*common, "-n", "demo", "-f", "values.yaml"], {"../values.yaml": values.read_bytes()}
            yield Case(f"{chart.name}/{values.stem}", args, files, archive, unpacked)


def read_cases(path: Path, unpacked: bool = False) -> Iterator[Case]:
    if path.is_dir():
        return corpus_cases(path, unpacked)
    return expression_cases(path) if path.suffix == ".tpl" else probe_cases(path)
