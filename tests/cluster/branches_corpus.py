"""Reproduces each error of `lint --all-branches` with Helm and an API server. Run it under control_plane.py.

An error holds if, with its values, `helm template` fails other than by the chart's own refusal, or if the server's
strict dry run refuses the object that the error names. Custom resources are tried after the chart's own CRDs.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from lint_corpus import KUBE_VERSION, RELEASE, Json, Server, objects_of, title

REFUSALS = re.compile(r"execution error at \(|don't meet the specifications of the schema")
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def render(program: list[str], chart: Path, scenario: Json) -> subprocess.CompletedProcess[str]:
    flags = ["--kube-version", scenario.get("kubeVersion", KUBE_VERSION), "-n", "default", "-f", "-"]
    flags += [f"--api-versions={api}" for api in scenario.get("apiVersions", [])]
    flags += ["--is-upgrade"] * scenario.get("isUpgrade", False)
    command = [*program, RELEASE, str(chart), *flags]
    return subprocess.run(command, input=scenario["values"], capture_output=True, text=True, errors="replace")


def any_fields(group: str, version: str, kind: str) -> Json:
    """A definition under which the server checks only an object's metadata."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    metadata = {"name": f"{names['plural']}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}}
    return {"metadata": metadata, "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": versions}}


def define(server: Server, objects: list[Json], content: Json) -> bool:
    """Installs the chart's definition of an object's kind, or else one that takes any fields."""
    group, _, version = content["apiVersion"].partition("/")
    specs = [(it, it["spec"]) for it in objects if it.get("kind") == "CustomResourceDefinition"]
    own = [it for it, spec in specs if (spec["group"], spec["names"]["kind"]) == (group, content["kind"])]
    for crd in [*own, any_fields(group, version, content["kind"])]:
        crd["spec"].pop("conversion", None)
        path = f"{CRDS}/{crd['metadata']['name']}"
        status, earlier = server.call("GET", path)
        request = ("PUT", path, {**earlier, "spec": crd["spec"]}) if status == 200 else ("POST", CRDS, crd)
        if server.call(*request)[0] < 300:
            time.sleep(2)
            server.resources.clear()
            return True
    return False


def verdict(server: Server, tool: Path, chart: Path, error: Json) -> str:
    """Who confirms an error, or FALSE and why."""
    scenario = error["reproduce"]
    by_helm = render(["helm", "template"], chart, scenario)
    if by_helm.returncode:
        return f"FALSE, as the chart refuses: {by_helm.stderr[:200]}" if REFUSALS.search(by_helm.stderr) else "Helm"
    if error["code"] == "template_execution":
        return "FALSE, as Helm renders it"
    # Our render equals Helm's, and comes as JSON.
    rendered = json.loads(
        render([str(tool), "template", "--offline", "--seed=0", "-o", "json"], chart, scenario).stdout
    )
    if "error" in rendered:
        linted = subprocess.run(
            ["helm", "lint", chart, "-f", "-"], input=scenario["values"].encode(), capture_output=True
        )
        return "Helm" if linted.returncode else "FALSE, as Helm reads it"
    objects = objects_of(rendered)
    named = [content for content in objects if error["message"].startswith(f"{title(content)}: ")]
    if not named:
        linted = subprocess.run(
            ["helm", "lint", chart, "-f", "-"], input=scenario["values"].encode(), capture_output=True
        )
        return "Helm" if linted.returncode else "FALSE, as it names no object"
    if error["code"] == "duplicate_object" and len(named) > 1:
        return "rendered twice"
    # The server hangs up while a large chart is searched. The next call connects anew.
    server.connection.close()
    known = [content for content in named if server.is_built_in(content) or define(server, objects, content)]
    return "server" if any(map(server.refusal, known)) else "FALSE, as the server accepts it"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    parser.add_argument("--only", default="", help="check the charts whose name matches this regex")
    parser.add_argument("--list", action="store_true", help="print each error")
    options = parser.parse_args()
    server = Server(Path(os.environ["CHARTHOUSE_TEST_KUBECONFIG"]))
    verdicts, codes, faulty = Counter[str](), Counter[str](), set()
    charts = sorted(path for path in options.charts.glob("*/chart.tgz") if re.search(options.only, path.parent.name))
    for chart in charts:
        flags = ["--all-branches", "--offline", "--kube-version", KUBE_VERSION, "-n", "default", "-o", "json"]
        result = json.loads(subprocess.run([options.tool, "lint", chart, *flags], capture_output=True).stdout)
        for error in (it for it in result["diagnostics"] if it["severity"] == "error" and "reproduce" in it):
            outcome = verdict(server, options.tool, chart, error)
            verdicts[outcome.partition(",")[0]] += 1
            codes[error["code"]] += 1
            if error["code"] != "removed_api":
                faulty.add(chart)
            if options.list or outcome.startswith("FALSE"):
                place = f"{chart.parent.name} {error['file']}:{error['line']}"
                print(f"{outcome}: {place}: {error['message']} {json.dumps(error['reproduce'])}", flush=True)
    print(f"lint --all-branches, {len(charts)} charts: {verdicts.total()} errors beyond plain lint's", end=", ")
    print(f"{verdicts.pop('FALSE', 0)} false; confirmed: {dict(verdicts)}")
    print(f"by code: {dict(codes.most_common())}; {len(faulty)} charts have one other than removed_api")
    return 0 if charts and verdicts.total() == codes.total() else 1


if __name__ == "__main__":
    sys.exit(main())
