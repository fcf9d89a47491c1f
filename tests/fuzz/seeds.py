"""Writes each fuzz target's first inputs, from the conformance cases and the example charts.

Usage: seeds.py FOLDER
"""

import base64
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
OPENSSL = Path(sys.executable).with_name("openssl")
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
    "charthouse_randomness": "v1 2030-01-02T03:04:05Z " + "A" * 64,
}
RECORD_METADATA = {
    "labels": {"status": "pending-install", "version": "1"},
    "annotations": {
        "charthouse/digest": "sha256:00 install 1",
        "charthouse/heartbeat": "630000 2030-01-02T03:04:05Z 30000",
        "charthouse/interrupted": "uninstalling",
        "charthouse/journal": json.dumps({"origins": "rcau", "hooks": {"pre-install": [0]}, "stage": "test"}),
        "charthouse/owners": json.dumps([{"apiVersion": "v1", "kind": "Secret", "name": "a", "uid": "1"}]),
    },
}
ENTRY = "{name: a, version: 1.0.0, urls: [a-1.0.0.tgz]}"
SOURCES: list[str | bytes] = [
    f"apiVersion: v1\nentries:\n  a:\n  - &a {ENTRY}\n  b:\n  - *a\ngenerated: now\n",
    json.dumps({"apiVersion": "v1", "entries": {"a": [{"name": "a", "version": "1.0.0"}]}}),
    "https://me:p%40ss@charts.example:443/a/../b%2Fc.tgz?d=e#f",
    "//other.example/../a.tgz",
    "oci://localhost:5000/team/app:1.0.0_a@sha256:" + "0" * 64,
    'Bearer realm="https://auth.example/token",service=host:5000,scope="repository:a:pull,push"',
    "repositories:\n- {name: a, url: 'https://charts.example', password: 1.10, pass_credentials_all: yes}\n",
    "repositories: [{name: a, more: &b {c: 0123}, <<: *b}]".encode("utf-16"),
    json.dumps({"auths": {"https://charts.example/v1/": {"auth": "YTpi"}}, "credHelpers": {"a": "b"}}),
    "name: a\nversion: 1.0\ncommand: $A/b ${C} $1\nhooks: {install: d}\ndownloaders: [{protocols: [e], command: f}]",
    "{apiVersion: v1, name: a, type: cli/v1, runtime: subprocess, runtimeConfig: {platformCommand: [{command: $A}]}}",
    "socks5://me:pw@proxy.example:1080,*.example:443,10.0.0.0/8,[::1]:80",
]
KUBECONFIG = """current-context: a
contexts: [{name: a, context: {cluster: a, user: a, namespace: ""}}]
clusters: [{name: a, cluster: {server: "https://cluster.example", certificate-authority: ca.pem}}]
users:
- name: a
  user:
    exec: {command: ./login, args: [a], env: [{name: A, value: ""}]}
    auth-provider: {name: oidc, config: {id-token: old-id, refresh-token: old-refresh}}
"""
DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments"
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "a", "labels": {"a": "b"}, "finalizers": ["a.example/b"]},
    "spec": {
        "selector": {"matchLabels": {"a": "b"}},
        "template": {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "b"}]}},
    },
}
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": "b"}}
CALLS = [
    f"PATCH {DEPLOYMENTS}/a?fieldManager=b&force=true application/apply-patch+yaml {json.dumps(DEPLOYMENT)}",
    f'PATCH {DEPLOYMENTS}/a application/merge-patch+json {{"spec": {{"replicas": 2, "paused": null}}}}',
    f'PATCH {DEPLOYMENTS}/a application/json-patch+json [{{"op": "remove", "path": "/metadata/labels"}}]',
    f"PUT {DEPLOYMENTS}/a?dryRun=All application/json {json.dumps(DEPLOYMENT)}",
    f"GET {DEPLOYMENTS}?labelSelector=a+in+(b,c),!d,e!=f&fieldSelector=metadata.name=a",
    f"GET {DEPLOYMENTS}?watch=true&resourceVersion=1",
    f'DELETE {DEPLOYMENTS}/a application/json {{"propagationPolicy": "Orphan", "preconditions": {{"uid": null}}}}',
    f"POST /api/v1/namespaces/default/secrets application/json {json.dumps(SECRET)}",
]
REFUSAL = {
    "message": 'admission webhook "a.example" denied the request: field is immutable',
    "details": {"causes": [{"reason": "FieldManagerConflict", "field": ".data.a", "message": 'conflict with "b"'}]},
}
CLUSTER = [KUBECONFIG, json.dumps(REFUSAL | SECRET), 'spec.containers[name=a].env[*]["a.b"][0]']
LINT = [
    """apiVersion: v1
kind: Service
metadata: {name: {{ .Values.name | default "a" }} } # charthouse-ignore: invalid_name
{{- if and .Values.port (eq .Values.type "NodePort") (semverCompare ">1.20" .Capabilities.KubeVersion.Version) }}
spec: {ports: [{{ range .Values.ports }}{port: {{ .number }} },{{ end }}]}
{{- end }}{{/* charthouse-ignore: unused_value, unknown_value */}}""",
    "# -- one of `ClusterIP`, `NodePort`\ntype: ClusterIP\nport: 0\nports: []\n# - number: 80\nspare: 1.10\n",
    "strict: true\nignore: [unused_value]\nset: [port=1]\nkube-version: 1.30\nip-families: [ipv6]\nseed: 1\n",
    json.dumps({"properties": {"type": {"enum": ["ClusterIP", "NodePort"]}, "port": {"minimum": 0}}}),
    "{% if values.port > 1 %}kind: {{ values.type }}{% endif %}{#- charthouse-ignore: unused_value #}",
]
SUITE = """suite: a
tests:
- it: b
  set: {list[0]: 2}
  documentSelector: {path: kind, value: Pod}
  asserts:
  - matchSnapshot: {path: metadata}
  - contains: {path: spec.containers, content: {name: b}, count: 1}
  - matchRegex: {path: metadata.name, pattern: ^R}
  - failedTemplate: {errorPattern: a}
\0b:
  1: |
    name: a
"""
PATHS = ['metadata.labels["a.b/c"]', "$..ports[-1:0:-1].*~", "spec.containers[?(@.name =~ /a/ && !(@.b > 1))][0,1]"]
# In the order of the fuzz target's.
PEM_LABELS = ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY", "DSA PRIVATE KEY", "CERTIFICATE"]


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


def keys() -> Iterator[bytes]:
    """Keys of each kind and form, with their certificates: as PEM, and as DER after the number of the label."""

    def openssl(*args: str, given: bytes = b"") -> bytes:
        return subprocess.run([OPENSSL, *args], input=given, capture_output=True, check=True).stdout

    curves = [["ec", "-pkeyopt", f"ec_paramgen_curve:P-{bits}"] for bits in (256, 384, 521)]
    for kind in ["rsa:1024"], ["ed25519"], *curves:
        pem = openssl("req", "-x509", "-nodes", "-subj", "/CN=a", "-keyout", "-", "-newkey", *kind)
        yield pem
        if kind != ["ed25519"]:
            pem += openssl("pkey", "-traditional", given=pem)
        for label, body in re.findall(r"-----BEGIN (.*)-----([^-]*)", pem.decode()):
            yield bytes([PEM_LABELS.index(label)]) + base64.b64decode(body)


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
    yield "records", f"{json.dumps(RECORD_METADATA)}\0{json.dumps(RECORD)}"
    yield from (("cluster", text) for text in CLUSTER + [f"{CALLS[0]}\n{call}" for call in CALLS])
    yield from (("keys", data) for data in keys())
    yield from (("lint", "\0".join(LINT[: last + 1])) for last in range(len(LINT)))
    for file in EXAMPLES.glob("hello/templates/*.yaml"):
        yield "lint", file.read_bytes() + b"\0" + (EXAMPLES / "hello/values.yaml").read_bytes()
    yield from (("suites", text) for text in [SUITE, *PATHS])
    yield from (("suites", file.read_bytes()) for file in ROOT.glob("tests/suites/charts/world/tests/*.yaml"))
    yield from (("sources", text) for text in SOURCES)
    yield from (("sources", data) for data in signed_texts())


if __name__ == "__main__":
    for target, seed in seeds():
        data = seed if isinstance(seed, bytes) else seed.encode(errors="replace")
        path = Path(sys.argv[1], target, hashlib.sha1(data).hexdigest())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
