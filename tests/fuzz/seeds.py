"""Writes each fuzz target's first inputs, from the conformance cases and the example charts.

Usage: seeds.py FOLDER
"""

import hashlib
import io
import json
import re
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFORMANCE = ROOT / "tests/conformance"
EXAMPLES = ROOT / "examples/charts"
STRING = re.compile(r'`([^`]*)`|"((?:[^"\\]|\\.)*)"')
PROBES = [json.loads(line) for file in CONFORMANCE.glob("probes/*.jsonl") for line in file.read_bytes().splitlines()]
RENDER = {
    "name": "r",
    "now": "2030-01-02T03:04:05Z",
    "kubeVersion": "1.34.0",
    "values": [{"map": {"a": [1]}}, {"yaml": {"text": "b: 2"}}, {"set": "c=3"}],
    "lookup": [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}],
    "showOnly": ["templates/*.yaml"],
    "commonLabels": {"a": "b"},
    "limits": {"work": 9999, "valueDepth": 9},
}
REQUESTS = [
    RENDER,
    {"request": {"render": RENDER, "newValues": [{"set": "a=2"}]}},
    {"old": "kind: Secret\nmetadata: {name: a}\ndata: {a: Yg==}", "new": "kind: Secret\nmetadata: {name: a}"},
    {"schemas": [{"yaml": {"text": "{properties: {a: {$ref: '#', type: string, pattern: b}}}"}}], "strict": True},
    {"files": [{"path": "Chart.yaml", "size": 25}], "options": {"limits": {"fileSize": 99}}},
    {"name": "r", "timeout": 1.5, "wait": "watcher", "labels": {"a": "b"}},
    {"retry": {"attempts": 2, "interval": 0.5}},
]
RECORD = {
    "name": "r",
    "info": {"first_deployed": "2030-01-02T03:04:05Z", "status": "deployed", "notes": "n"},
    "chart": {"metadata": {"name": "c", "version": "1.0.0"}, "values": {"a": {"b": 1}}},
    "config": {"a": {"b": None, "c": [1.5]}},
    "manifest": "---\n# Source: c/templates/a.yaml\nkind: Pod\n",
    "hooks": [{"name": "h", "events": ["test"], "weight": -1, "last_run": {"started_at": "x", "phase": "Failed"}}],
    "version": 1,
    "apply_method": "ssa",
}


def expressions(pattern: str) -> list[str]:
    files = CONFORMANCE.glob(f"expressions/{pattern}.tpl")
    return [line for file in files for line in file.read_text(errors="replace").split("\n") if "{{" in line]


def strings(expression: str) -> list[str]:
    return [raw or quoted.replace("\\n", "\n") for raw, quoted in STRING.findall(expression)]


def tar(files: dict[str, str | None]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in files.items():
            data, entry = (text or "").encode(errors="replace"), tarfile.TarInfo(f"chart/{name}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        return packed.getvalue()


def seeds() -> Iterator[tuple[str, str | bytes]]:
    yield from (("templates", line) for line in expressions("*"))
    yield from (("templates", file.read_bytes()) for file in EXAMPLES.glob("hello/templates/*.*"))
    yield from (("jinja", file.read_bytes()) for file in EXAMPLES.rglob("*.j2"))
    for line in expressions("yaml-read") + expressions("json") + expressions("toml"):
        yield from (("yaml", text) for text in strings(line))
    for target, pattern in ("regex", "regex"), ("constraints", "semver"):
        for texts in map(strings, expressions(pattern)):
            yield from ((target, f"{first}\n{second}") for first, second in zip(texts, texts[1:], strict=False))
    for probe in PROBES:
        yield from (("set", argument) for argument in probe.get("args", []) if "=" in argument)
        files = {"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "values.yaml": probe.get("values")}
        yield "archives", tar(files | probe.get("files", {}))
    yield from (("requests", json.dumps(request)) for request in REQUESTS)
    yield "records", json.dumps(RECORD)


for target, seed in seeds():
    data = seed if isinstance(seed, bytes) else seed.encode(errors="replace")
    path = Path(sys.argv[1], target, hashlib.sha1(data).hexdigest())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
