"""Holds lint's errors on built-in kinds against an API server's strict dry run. Run it under control_plane.py.

Each chart is linted with its default values and with its flipped.yaml. An error is false if the server accepts the
object that it names. Custom resources, and values that the chart refuses, are left out.
"""

import argparse
import base64
import http.client
import json
import os
import re
import ssl
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from kube_api import HOST

Json = dict[str, Any]
KUBE_VERSION = "1.34.0"
RELEASE = "test-release"
# As control_plane.py sets the cluster up.
IP_FAMILIES = ["--ip-families", "IPv4"]


class Server:
    def __init__(self, kubeconfig: Path) -> None:
        config = json.loads(kubeconfig.read_text())
        cluster = config["clusters"][0]["cluster"]
        tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self.connection = http.client.HTTPSConnection(HOST, urlsplit(cluster["server"]).port, context=tls, timeout=60)
        token = config["users"][0]["user"]["token"]
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.groups = {group["name"] for group in self.call("GET", "/apis")[1]["groups"]}
        self.resources: dict[str, list[Json]] = {}

    def call(self, method: str, path: str, body: Json | None = None) -> tuple[int, Json]:
        self.connection.request(method, path, None if body is None else json.dumps(body), self.headers)
        reply = self.connection.getresponse()
        content = reply.read()
        return reply.status, json.loads(content) if content.startswith(b"{") else {}

    def is_built_in(self, content: Json) -> bool:
        group = str(content.get("apiVersion")).rpartition("/")[0]
        return "." not in group or group in self.groups

    def refusal(self, content: Json) -> str | None:
        """Why the server will not create an object. What depends on the state of a cluster does not count."""
        version = str(content.get("apiVersion"))
        root = f"/apis/{version}" if "/" in version else f"/api/{version}"
        if version not in self.resources:
            is_path = re.fullmatch(r"[\w./-]+", version)
            self.resources[version] = self.call("GET", root)[1].get("resources", []) if is_path else []
        found = [it for it in self.resources[version] if it["kind"] == content.get("kind") and "/" not in it["name"]]
        if not found:
            return f"there is no {content.get('kind')} in {version}"
        metadata = content.get("metadata") or {}
        if found[0]["namespaced"]:
            namespace = metadata.get("namespace") or "default"
            if namespace != "default":
                status, reply = self.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
                if status in (400, 422):
                    return str(reply["message"])
            root += f"/namespaces/{namespace}"
        if content["kind"] == "Pod":
            # Admission would refuse the pod before its validation.
            account = (content.get("spec") or {}).get("serviceAccountName") or "default"
            self.call("POST", f"{root}/serviceaccounts", {"metadata": {"name": account}})
        status, reply = self.call("POST", f"{root}/{found[0]['name']}?dryRun=All&fieldValidation=Strict", content)
        is_about_cluster = re.search("already allocated|failed to allocate|not in the valid range", str(reply))
        return str(reply["message"]) if status in (400, 422) and not is_about_cluster else None


def run(tool: Path, *args: object) -> Json:
    command = [
        str(arg) for arg in (tool, *args, "--kube-version", KUBE_VERSION, "-n", "default", "--offline", "-o", "json")
    ]
    result: Json = json.loads(subprocess.run(command, capture_output=True).stdout)
    return result


def objects_of(rendered: Json) -> list[Json]:
    documents = [entry["content"] for part in ("objects", "hooks", "crds") for entry in rendered[part]]
    return [item for it in documents for item in (it.get("items") or [] if it.get("kind") == "List" else [it])]


def title(content: Json) -> str:
    """What lint calls an object."""
    metadata = content.get("metadata")
    name = metadata.get("name") if isinstance(metadata, dict) else ""
    return f"{content.get('kind') or 'an object'} {name if isinstance(name, str) else ''}".rstrip()


def compare(server: Server, label: str, objects: list[Json], errors: list[Json], counts: Counter[str]) -> list[str]:
    remarks = []
    titles = Counter(map(title, objects))
    for name in sorted({title(content) for content in objects if server.is_built_in(content)}):
        ours = [error for error in errors if error["message"].startswith(f"{name}: ")]
        refusals = [server.refusal(content) for content in objects if title(content) == name]
        refusal = next(filter(None, refusals), None)
        # A dry run creates nothing, so it cannot meet the first of two objects.
        ours = [error for error in ours if error["code"] != "duplicate_object" or titles[name] == 1]
        counts.update(objects=1, errors=len(ours), refused=bool(refusal), caught=bool(refusal and ours))
        if refusal and not refusal.startswith("there is no "):
            counts.update(invalid=1, invalid_caught=bool(ours))
            counts.update(by_family=bool(ours) and all(error["code"] == "ip_family" for error in ours))
        if refusal and not ours:
            remarks.append(f"missed {label}: {name}: {refusal[:300]}")
        elif not refusal:
            counts.update(false=len(ours))
            remarks += [f"FALSE {label}: {error['message']}" for error in ours]
    return remarks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    parser.add_argument("--only", default="", help="check the charts whose name matches this regex")
    parser.add_argument("--missed", action="store_true", help="print the refusals that lint misses")
    options = parser.parse_args()
    server, counts = Server(Path(os.environ["CHARTHOUSE_TEST_KUBECONFIG"])), Counter[str]()
    for chart in sorted(
        path for path in options.charts.glob("*/chart.tgz") if re.search(options.only, path.parent.name)
    ):
        for values in [[], *(["-f", path] for path in chart.parent.glob("flipped.yaml"))]:
            rendered = run(options.tool, "template", RELEASE, chart, "--seed=0", *values)
            if "error" in rendered:
                continue
            findings = run(options.tool, "lint", chart, "--name", RELEASE, *IP_FAMILIES, *values)["diagnostics"]
            errors = [finding for finding in findings if finding["severity"] == "error"]
            counts.update(renders=1)
            for remark in compare(
                server, chart.parent.name + " flipped" * bool(values), objects_of(rendered), errors, counts
            ):
                if options.missed or remark.startswith("FALSE"):
                    print(remark, flush=True)
    print("lint, {objects} objects of {renders} renders: {errors} errors, {false} false".format_map(counts))
    print(
        f"lint has an error for {counts['caught']} of the {counts['refused']} objects that the server refuses", end=" "
    )
    print(f"({counts['invalid_caught']} of {counts['invalid']} without those whose API is gone)")
    print(f"{counts['by_family']} of these need --ip-families")
    return 1 if counts["false"] or not counts["objects"] else 0


if __name__ == "__main__":
    sys.exit(main())
