"""Writes each fuzz target's first inputs, from the conformance cases and the example charts.

Usage: seeds.py FOLDER
"""

import hashlib
import io
import json
import re
import subprocess
import sys
import tarfile
import tempfile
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
ENTRY = "{name: a, version: 1.0.0, urls: [a-1.0.0.tgz]}"
SOURCES = [
    f"apiVersion: v1\nentries:\n  a:\n  - &a {ENTRY}\n  b:\n  - *a\ngenerated: now\n",
    json.dumps({"apiVersion": "v1", "entries": {"a": [{"name": "a", "version": "1.0.0"}]}}),
    "https://me:p%40ss@charts.example:443/a/../b%2Fc.tgz?d=e#f",
    "//other.example/../a.tgz",
    "oci://localhost:5000/team/app:1.0.0_a@sha256:" + "0" * 64,
]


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


def signed_texts() -> Iterator[bytes]:
    """Each with the keyring that verifies it."""
    with tempfile.TemporaryDirectory() as home:

        def gpg(*args: str) -> bytes:
            command = ["gpg", "--homedir", home, "--batch", "--passphrase=", *args]
            return subprocess.run(command, input=b"name: a\n- b\n", capture_output=True, check=True).stdout

        for algorithm in "rsa1024", "nistp256", "ed25519":
            gpg("--quick-generate-key", algorithm, algorithm, "sign", "1y")
            fingerprint = gpg("--with-colons", "--list-keys", algorithm).decode().split("fpr:::::::::")[1][:40]
            gpg("--quick-add-key", fingerprint, "ed25519", "sign")
            for signer in fingerprint, fingerprint + "!":
                yield gpg("--local-user", signer, "--clear-sign") + b"\0" + gpg("--export", algorithm)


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
    yield from (("sources", text) for text in SOURCES)
    yield from (("sources", data) for data in signed_texts())


if __name__ == "__main__":
    for target, seed in seeds():
        data = seed if isinstance(seed, bytes) else seed.encode(errors="replace")
        path = Path(sys.argv[1], target, hashlib.sha1(data).hexdigest())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
