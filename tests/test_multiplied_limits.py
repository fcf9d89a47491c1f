"""A chart cannot pass the limits by having many parts, or by making many small things meet a large one."""

import json

import pytest


def subcharts(files, count):
    metadata = {f"charts/s{n}/Chart.yaml": f"name: s{n}\nversion: 1.0.0\n" for n in range(count)}
    return metadata | {f"charts/s{n}/{path}": text for n in range(count) for path, text in files.items()}


def aliased(files, count):
    aliases = json.dumps([{"name": "s0", "version": "1.0.0", "alias": f"a{n}"} for n in range(count)])
    return subcharts(files, 1) | {"Chart.yaml": f"apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies: {aliases}"}


def listed(count, api_version="v1", item="{}"):
    return {"templates/t.yaml": f"apiVersion: {api_version}\nkind: List\nitems: [{f'{item}, ' * count}]"}


HOOK = "metadata:\n  annotations:\n    helm.sh/hook: test\n    helm.sh/hook-delete-policy: "
# Each part is well within the limits, and all of them together are not.
PATTERNS = json.dumps({"anyOf": [{"pattern": f"{n}" + "[ab]{1000}" * 30} for n in range(10)]})
DISCARDED = "---\nk: [&a [x, x, x, x], &b [*a, *a, *a, *a], &c [*b, *b, *b, *b], [*c, *c, *c, *c]]\nk: 1\n"
INDENTED = "---\nv: {{ $.Values.a }}\nk: " + "{a: " * 100 + '"{{ repeat 1000 `a\\n` }}"' + "}" * 100 + "\n"
MANY_PARTS = {
    "schemas": (lambda count: subcharts({"values.schema.json": PATTERNS}, count), ["template"]),
    "aliased CRDs": (lambda count: aliased({"crds/a.yaml": "#" * 200_000}, count), ["template"]),
    "documents": (lambda count: {"crds/a.yaml": DISCARDED * 50 * count}, ["template", "-o", "json"]),
    "labels": (lambda count: {"templates/t.yaml": INDENTED * count}, ["template", "--common-label=a=b"]),
    "labelled items": (lambda count: listed(100 * count), ["template", "--common-label=a=b"]),
    "items of a diff": (lambda count: listed(10 * count, "k" * 50_000), ["diff", "local"]),
    "policies": (lambda count: {"templates/t.yaml": HOOK + "a," * 3000 * count}, ["template"]),
    "diffs": (lambda count: {"templates/t.yaml": INDENTED * count}, ["diff", "local", "--new-set=a=1"]),
}


@pytest.mark.parametrize("case", MANY_PARTS)
def test_parts_share_the_limits(charthouse, make_chart, case):
    files, command = MANY_PARTS[case]
    limits = "--limit=work=2000000,memory=16Mi"
    assert charthouse(*command, make_chart(files(2)), limits).returncode == 0
    assert "limit_exceeded" in charthouse(*command, make_chart(files(100)), limits).stderr


def switched(dependency):
    """Each alias of a subchart reads that one's own dependency again."""
    metadata = {"apiVersion": "v2", "name": "s0", "version": "1.0.0"}
    metadata["dependencies"] = [{"name": "t", "version": "1.0.0"} | dependency]
    return aliased({"charts/t/Chart.yaml": "name: t\nversion: 1.0.0"}, 300) | {
        "charts/s0/Chart.yaml": json.dumps(metadata)
    }


def checked(rule, item="{}", **root):
    schema = {"properties": {"l": {"items": rule}}} | root
    return {"values.schema.json": json.dumps(schema), "values.yaml": f"l: [{f'{item}, ' * 3000}]"}


def repeated(call):
    return {
        "templates/t.yaml": f'{{{{ $s := "{LONG}" }}}}{{{{ $d := dict $s 1 }}}}{{{{ range 300 }}}}{call}{{{{ end }}}}'
    }


LONG = "k" * 50_000
PRODUCTS = {
    "conditions": switched({"condition": "a," * 5000}),
    "tags": switched({"tags": [LONG * 4]}),
    "imports": switched({"import-values": ["a"] * 1000}),
    "a long import": switched({"import-values": [LONG]}),
    "constraints": switched({"version": ">0.1.0 " * 60})
    | {f"charts/s0/charts/t{n}/Chart.yaml": "name: t\nversion: 1.0.0" for n in range(20)},
    "keys of defaults": aliased({"values.yaml": f"? {LONG * 4}\n: 1"}, 300),
    "dependent schemas": checked({"dependentSchemas": {LONG: {"type": "object"}}}),
    "dependent demands": checked({"dependentRequired": {LONG: ["a"]}}),
    "anchors": checked({"$dynamicRef": f"#{LONG}"}, **{"$defs": {"a": {"$dynamicAnchor": LONG}}}),
    "lookups": repeated("{{ $_ := lookup $s $s $s $s }}"),
    "keys that toYaml refuses": repeated("{{ toYaml $d }}"),
}


@pytest.mark.parametrize("case", PRODUCTS)
def test_reading_a_large_thing_again_counts_as_work(charthouse, make_chart, case):
    chart = make_chart(PRODUCTS[case])
    assert charthouse("template", chart).returncode == 0
    assert "limit work=2000000" in charthouse("template", chart, "--limit=work=2000000").stderr


@pytest.mark.parametrize("text", ["k" * 2_000_000, "k" * 2_000_000 + "{{ nope }}"], ids=["too long", "malformed"])
def test_lint_counts_a_template_that_fails_under_each_alias(charthouse, make_chart, text):
    chart = make_chart(aliased({"templates/t.yaml": text}, 300))
    result = json.loads(charthouse("lint", chart, "--limit=outputSize=1000000,work=10000000", "-o", "json").stdout)
    assert not result["passed"] and len(result["diagnostics"]) < 100
