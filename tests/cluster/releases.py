"""Small charts, and what a release has left in the cluster."""

import json
import secrets

from clients import eventually

# One ConfigMap for each name in .Values.maps, labelled so that tests can find them all.
MAPS = """{{- range .Values.maps }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ . }}, labels: {test: "yes"}}
data: {text: {{ $.Values.text | default "one" | quote }}}
{{- end }}
"""


def write_chart(parent, files):
    folder = parent / f"chart-{secrets.token_hex(3)}"
    for name, content in ({"Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\n"} | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def maps_chart(parent, names, files=None):
    return write_chart(parent, {"values.yaml": {"maps": list(names)}, "templates/maps.yaml": MAPS} | (files or {}))


def hook(name, events, kind="ConfigMap", image="app", **annotations):
    annotations = {f"helm.sh/hook-{key.replace('_', '-')}": value for key, value in annotations.items()}
    metadata = {"name": name, "annotations": {"helm.sh/hook": events} | annotations}
    spec = {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": image}]}}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata} | (spec if kind == "Pod" else {})


def deployment(image="app", env=()):
    labels = {"app": "web"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": image, "env": list(env)}]}}
    spec = {"replicas": 1, "selector": {"matchLabels": labels}, "template": pod}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def live_maps(kubectl):
    found = kubectl.json("get", "configmaps", "-l", "test=yes")["items"]
    return {item["metadata"]["name"]: item["data"]["text"] for item in found}


def statuses(kubectl, kind="secrets"):
    """The status of each revision, by its number."""
    labels = [item["metadata"]["labels"] for item in kubectl.json("get", kind, "-l", "owner=helm")["items"]]
    return dict(sorted((int(label["version"]), label["status"]) for label in labels))


def uid(kubectl, kind, name, *flags):
    """None for an object that is absent or being deleted."""
    metadata = json.loads(kubectl.ok("get", kind, name, "--ignore-not-found", "-ojson", *flags) or "{}").get("metadata")
    return metadata["uid"] if metadata and "deletionTimestamp" not in metadata else None


def create(kubectl, content):
    """Tries again while the kind is new to the server."""
    eventually(lambda: kubectl("create", "--validate=false", "-f-", input=json.dumps(content)).returncode == 0)


def events(result, kind):
    """The events of one type, from a command with --progress=json."""
    found = [json.loads(line) for line in result.stderr.splitlines() if line.startswith("{")]
    return [event for event in found if event["type"] == kind]


def kept(result):
    """The reason for each kept object, by its name."""
    return {each["object"]["name"]: each["reason"] for each in events(result, "change") if each["action"] == "kept"}
