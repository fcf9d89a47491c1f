"""Lint has an error for exactly those objects of lint_rules.txt that the API server refuses."""

import json
import time
from pathlib import Path

from lint_corpus import IP_FAMILIES, Server, objects_of, run

FORMATS = "ipv4 cidr date date-time byte duration uri email hostname uuid mac hexcolor unknown"
TEXT = {"type": "string"}
EITHER = [{"required": ["url"]}, {"required": ["file"]}]
GAUGE = {name: TEXT | {"format": name} for name in FORMATS.split()} | {
    "source": {"type": "object", "properties": {"url": TEXT, "file": TEXT}, "oneOf": EITHER},
    "sink": {"type": "object", "properties": {"url": TEXT | {"default": "a"}, "file": TEXT}, "oneOf": EITHER},
    "size": {
        "x-kubernetes-int-or-string": True,
        "anyOf": [{"type": "integer"}, TEXT],
        "pattern": "^[0-9]",
    },
    "address": TEXT | {"oneOf": [{"format": "ipv4"}, {"format": "ipv6"}]},
    "step": {"type": "integer", "allOf": [{"multipleOf": 2, "maximum": 10}, {"minimum": 0, "exclusiveMinimum": True}]},
    "mode": TEXT | {"not": {"enum": ["off"]}},
    "tags": {"type": "object", "additionalProperties": TEXT, "minProperties": 1},
}
SCHEMA = {"type": "object", "properties": {"spec": {"type": "object", "properties": GAUGE}}}
DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "gauges.lint.example.com"},
    "spec": {
        "group": "lint.example.com",
        "scope": "Namespaced",
        "names": {"kind": "Gauge", "plural": "gauges"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": SCHEMA}}],
    },
}


def cases():
    """Each with its name, which is that of its line, its text, and whether it is refused."""
    for number, line in enumerate(Path(__file__).with_name("lint_rules.txt").read_text().splitlines(), 1):
        if line.startswith("="):
            frame = line[2:]
        elif line.startswith(("-", "+")):
            text = frame.replace("...", line[2:])
            named = text if "NAME" in text else f"metadata: {{name: NAME}}, {text}"
            yield f"line{number}", "{ " + named.replace("NAME", f"line{number}") + " }", line.startswith("-")


def define_gauges(server):
    server.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", DEFINITION)
    deadline = time.monotonic() + 60
    while not server.call("GET", "/apis/lint.example.com/v1")[1].get("resources"):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_lint_and_the_server_refuse_the_same(tmp_path, binary, cluster):
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("apiVersion: v2\nname: rules\nversion: 1.0.0")
    (tmp_path / "gauges.json").write_text(json.dumps(DEFINITION))
    for name, text, _ in cases():
        (tmp_path / f"templates/{name}.yaml").write_text(text)
    tool, server = binary, Server(cluster)
    define_gauges(server)
    rendered = run(tool, "template", "rules", tmp_path)
    names = [Path(entry["source"]).stem for entry in rendered["objects"]]
    refusals = dict(zip(names, map(server.refusal, objects_of(rendered)), strict=True))
    expected = {name: is_refused for name, _, is_refused in cases()}
    assert {name: why for name, why in refusals.items() if bool(why) != expected[name]} == {}

    errors = {name: [] for name in expected}
    # No more than 200 findings of one code are shown, so each half is linted by itself.
    for half in (list(expected)[::2], list(expected)[1::2]):
        (tmp_path / ".helmignore").write_text("\n".join(f"templates/{name}.yaml" for name in half))
        for finding in run(tool, "lint", tmp_path, *IP_FAMILIES, "--crds", tmp_path / "gauges.json")["diagnostics"]:
            errors[Path(finding["file"]).stem] += [finding["message"]] * (finding["severity"] == "error")
    assert {name: found for name, found in errors.items() if len(found) != expected[name]} == {}
