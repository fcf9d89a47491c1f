"""Grows a chart tenfold in one way at a time, and prints how the time and memory of each command grow."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from template import in_turns

Files = dict[str, str]
OBJECT = """apiVersion: v1
kind: ConfigMap
metadata:
  name: {name}
  labels: {{{{- include "labels" $ | nindent 4 }}}}
data:
  text: {{{{ $.Values.text | quote }}}}
"""


def base(name: str = "app") -> Files:
    return {
        "Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n",
        "values.yaml": "text: a\nglobal: {region: north}\n",
        "templates/_helpers.tpl": '{{- define "labels" }}chart: {{ .Chart.Name }}{{ end }}',
    }


def templates(count: int) -> Files:
    return base() | {f"templates/t{number}.yaml": OBJECT.format(name=f"t{number}") for number in range(count)}


def objects(count: int) -> Files:
    body = OBJECT.format(name="o{{ . }}")
    return base() | {"templates/t.yaml": f"{{{{- range until {count} }}}}\n---\n{body}{{{{- end }}}}"}


def values_keys(count: int) -> Files:
    table = "table:\n" + "".join(f"  key{number}: v{number}\n" for number in range(count))
    files = base() | {"templates/t.yaml": OBJECT.format(name="t") + "{{ toYaml .Values.table | indent 2 }}"}
    unread = "".join(f"unread{number}: 1\n" for number in range(count // 100))
    return files | {"values.yaml": files["values.yaml"] + table, "../given.yaml": table + unread}


def subcharts(count: int) -> Files:
    files = base()
    files["Chart.yaml"] += "dependencies:\n"
    for name in (f"s{number}" for number in range(count)):
        files["Chart.yaml"] += f"- {{name: {name}, version: 1.0.0, condition: {name}.enabled}}\n"
        files["values.yaml"] += f"{name}: {{enabled: true}}\n"
        own = base(name) | {"templates/t.yaml": OBJECT.format(name=name)}
        files |= {f"charts/{name}/{path}": text for path, text in own.items()}
    return files


# Each with a size at or above that of the largest public charts.
SHAPES: dict[Callable[[int], Files], int] = {templates: 500, objects: 1000, values_keys: 5000, subcharts: 100}
COMMANDS = [["template"], ["lint"], ["diff", "local", "--new-set", "text=b"]]
ROUNDS = 9


def write(folder: Path, files: Files) -> list[str]:
    """The arguments that name the chart and its values."""
    for name, text in ({"../given.yaml": ""} | files).items():
        (folder / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "app" / name).write_text(text)
    return [str(folder / "app"), "-f", str(folder / "given.yaml")]


print("ten times the size: growth of time and of peak memory")
for shape, size in SHAPES.items():
    with tempfile.TemporaryDirectory() as folder:
        charts = [write(Path(folder, str(count)), shape(count)) for count in (size, size * 10)]
        for command in COMMANDS:
            before, after = in_turns(sys.argv[1], ROUNDS, *((3, [sys.argv[2], *command, *chart]) for chart in charts))
            time, memory = after.milliseconds / before.milliseconds, after.mebibytes / before.mebibytes
            subject = f"{size * 10:,} {shape.__name__.replace('_', ' ')}"
            print(f"  {subject:20} {command[0]:9} {time:5.1f}x to {after.milliseconds:6.0f} ms {memory:5.1f}x memory")
