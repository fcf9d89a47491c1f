"""Lint goes on past faults and explains each, so a chart has more ways to make it run away than a render."""

import json

import pytest
from test_limits import CYCLE, cap


def lines(pattern, count):
    return "".join(pattern.replace("#", str(number)) for number in range(count))


def template(text, values=""):
    return {"templates/t.yaml": text, "values.yaml": values}


def far_down(body):
    """A template that writes `body` from 50,000 calls deep."""
    call = '{{ template "a" (sub . 1) }}'
    return template(
        '{{ define "a" }}{{ if . }}' + call + "{{ else }}" + body + '{{ end }}{{ end }}{{ template "a" 50000 }}'
    )


# A tenth of the default, as the tests' build is not fully optimised.
WORK = 10_000_000
LONG = "k" * 190
DEEP_VALUES = ("{" + "k" * 1000 + ": ") * 400 + "1" + "}" * 400
DESCEND = "{{ $v := .Values }}{{ range 399 }}{{ range $v }}{{ $v = . }}{{ end }}{{ end }}"
TANGLED = "{{ $v := .Values.a }}{{ range 100000 }}{{ $v = default $v $.Values.a }}{{ end }}"
RUNAWAYS = {
    "missing keys": template(lines("{{ .Values.opt# }}", 50_000), lines("key#: 1\n", 50_000)),
    "long missing keys": template(lines(f"{{{{ .Values.{LONG}#a }}}}", 5000), lines(f"{LONG}#: 1\n", 5000)),
    "missing helpers": {"templates/_h.tpl": lines(f'{{{{ define "{LONG}#" }}}}a{{{{ end }}}}', 10_000)}
    | {f"templates/{number}.yaml": f'{{{{ include "{LONG}x" . }}}}' for number in range(3000)},
    "failures on a long line": {
        "templates/_h.tpl": " " * 5_000_000
        + '{{ define "a" }}{{ if . }}{{ template "a" (sub . 1) }}{{ end }}{{ div 1 0 }}{{ end }}'
    }
    | {f"templates/{number}.yaml": '{{ template "a" 30 }}' for number in range(3000)},
    "documents far down": far_down("{{ range 50000 }}\n---\napiVersion: v1\n{{ end }}"),
    "invalid documents far down": far_down("{{ range 50000 }}\n---\na: b: c\n{{ end }}"),
    "long paths": template(DESCEND + "{{ $v.a }}" * 100_000, DEEP_VALUES),
    "tangled values": template(
        TANGLED + "{{ range 50000 }}\n- {{ $v }}{{ end }}".replace("\n-", "\nk{{ . }}:"), "a: 1.10"
    ),
    "searched lists": template(
        "{{ $l := until 256 }}{{ $m := list }}{{ range 256 }}{{ $m = append $m $l }}{{ end }}"
        "{{ range 100000000 }}{{ $_ := first $m }}{{ end }}"
    ),
    "long refusals": template('{{ $s := repeat 1000000 "a" }}{{ range 100000000 }}{{ fail $s }}{{ end }}'),
    "a long name": template(
        'apiVersion: v1\nkind: Pod\nmetadata: {name: {{ repeat 10000000 "a" }} }{{ range 300 }}\nk{{ . }}: 1{{ end }}'
    ),
    "workloads": template("{{ range 100000 }}\n---\nkind: Deployment\nmatch: " + "match" * 20 + "\n{{ end }}"),
    "definitions": template(
        "{{ range 30000 }}\n---\n{apiVersion: a.b/v1, kind: CustomResourceDefinition, spec: {group: a.b}}{{ end }}"
    ),
    "unknown fields": template(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: a.b\n"
        "  names: {kind: A, plural: as}\n  versions:\n  - name: v1\n    served: true\n    schema:\n"
        f"      openAPIV3Schema: {{properties: {{ {lines(LONG + '#: {}, ', 3000)} }} }}\n"
        f"---\napiVersion: a.b/v1\nkind: A\n{lines(LONG + '#a: 1' + chr(10), 3000)}"
    ),
    "a long chain": template("{{/* .Values" + ".a" * 2_000_000 + " */}}") | {"../given.yaml": "b: 1"},
    "one name everywhere": template("{{/* " + ".Values.a.x " * 300_000 + "*/}}", lines("k#: {y: 1}\n", 30_000))
    | {"../given.yaml": lines("k#: {x: 1}\n", 30_000)},
    "subcharts": {f"charts/s{number}/Chart.yaml": f"{{name: s{number}, version: 1.0.0}}" for number in range(40)}
    | {f"charts/s{number}/templates/t.yaml": "{{ range 9000000000000 }}{{ end }}" for number in range(40)},
}


def definition(fields="", schema="{}", versions="", names="kind: A, plural: as"):
    version = f"{{name: v1, served: true, {fields} schema: {{openAPIV3Schema: {{properties: {{l: {schema} }} }} }} }}"
    head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
    return f"{head}spec: {{group: a.b, names: {{ {names} }}, versions: [{versions} {version}] }}\n"


def many(document):
    return "{{ range 20000 }}\n---\n" + document + "\n{{ end }}"


def labelled(kind, labels, namespace="a"):
    metadata, spec = f"name: a, namespace: {namespace}, labels: {{ {labels} }}", f"selector: {{ {labels} }}"
    return f"apiVersion: v1\nkind: {kind}\nmetadata: {{ {metadata} }}\n" + f"spec: {{ {spec} }}\n" * (kind == "Service")


# One large thing meets many small ones.
HUGE, KEYS = '{{ repeat 4000000 "k" }}', "{{ range 50000 }}k{{ . }}: a, {{ end }}"
OBJECTS = many("{apiVersion: a.b/v1, kind: A, metadata: {name: a} }")
ITEMS = '---\napiVersion: a.b/v1\nkind: A\nmetadata: {name: a}\nl: [{{ repeat 100000 "a, {z: 1}," }}]'
PRODUCTS = {
    "a long choice": definition(schema=f"{{items: {{enum: [a, {HUGE}]}} }}") + ITEMS,
    "many choices": definition(schema='{items: {enum: [{{ repeat 200000 "[]," }}]} }') + ITEMS,
    "a long type": definition(schema=f"{{items: {{type: {HUGE} }} }}") + ITEMS,
    "a long property": definition(schema=f"{{items: {{properties: {{? {HUGE} : {{}} }} }} }}") + ITEMS,
    "a long demand": definition(
        schema=f"{{items: {{required: [{HUGE}], properties: {{? {HUGE} : {{default: 1}} }} }} }}"
    )
    + ITEMS,
    "many versions": definition(versions='{{ repeat 200000 "{served: false}," }}') + OBJECTS,
    "a long version": definition(versions=f"{{served: true, name: {HUGE} }},") + OBJECTS,
    "a long warning": definition(f"deprecated: true, deprecationWarning: {HUGE},") + OBJECTS,
    "a long kind": definition(names=f"plural: as, kind: {HUGE}") + OBJECTS,
    "a long plural": definition(names=f"kind: A, plural: {HUGE}") + OBJECTS,
    "a long selector": labelled("Service", f"a: b, ? {HUGE} : c") + many(labelled("Pod", "a: b")),
    "a long label": labelled("Pod", f"a: b, ? {HUGE} : c") + many(labelled("Service", "a: b, z: c")),
    "a pod's long namespace": labelled("Pod", KEYS, HUGE),
    "a selector's long namespace": labelled("Service", KEYS, HUGE) + "---\n" + labelled("Pod", ""),
}


def lint(charthouse, chart, *args):
    given = ("-f", chart.parent / "given.yaml") if (chart.parent / "given.yaml").exists() else ()
    done = charthouse("lint", chart, "-o", "json", *given, *args, preexec_fn=cap)
    assert done.returncode in (0, 1), done.stderr[-500:]
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", RUNAWAYS)
def test_lint_ends_with_a_verdict(charthouse, make_chart, name):
    result = lint(charthouse, make_chart(RUNAWAYS[name]), "--with-subcharts", f"--limit=work={WORK}")
    assert result["passed"] == all(found["severity"] != "error" for found in result["diagnostics"])


@pytest.mark.parametrize("name", PRODUCTS)
def test_checks_of_objects_are_metered(charthouse, make_chart, name):
    found = lint(charthouse, make_chart(template(PRODUCTS[name])), f"--limit=work={3 * WORK}")["diagnostics"]
    # A long kind is only compared, which costs nothing.
    assert ("unchecked_kind" if name == "a long kind" else "limit_exceeded") in [each["code"] for each in found]


@pytest.mark.parametrize(
    "given",
    [lines("kez#: 1\n", 20_000), json.dumps({f"kez{number}": 1 for number in range(20_000)})],
    ids=["lines", "line"],
)
def test_many_unread_keys_are_only_warnings(charthouse, make_chart, given):
    result = lint(charthouse, make_chart(template("", lines("key#: 1\n", 20_000)) | {"../given.yaml": given}))
    messages = [found["message"] for found in result["diagnostics"] if found["code"] == "unused_value"]
    assert result["passed"] and "19800 more findings with this code are left out" in messages
    assert "no template reads `kez0`; did you mean `key0`?" in messages


@pytest.mark.parametrize(
    "runaway",
    [
        "{{ range 1000000000 }}" + "x" * 1000 + "{{ end }}",
        '{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $d }}',
    ],
    ids=["output", "half a value"],
)
def test_what_a_failed_template_wrote_does_not_count_against_the_next(charthouse, make_chart, runaway):
    mistaken = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndate: {}\n"
    chart = make_chart({"templates/a.yaml": mistaken, "templates/b.yaml": runaway})
    found = lint(charthouse, chart, "--limit=outputSize=1000000")["diagnostics"]
    errors = {(each["code"], each["file"], each["line"]) for each in found if each["severity"] == "error"}
    assert errors == {("limit_exceeded", "app/templates/b.yaml", 1), ("unknown_field", "app/templates/a.yaml", 4)}


def test_the_trace_of_the_output_counts_as_memory(charthouse, make_chart):
    helper = '{{ define "a" }}' + "#\n" * 500 + "{{ end }}"
    chart = make_chart(template(helper + '{{ $a := include "a" . }}{{ range 3000 }}{{ $a }}{{ end }}'))
    assert charthouse("template", chart, "--limit=memory=15000000").returncode == 0
    assert lint(charthouse, chart)["passed"]
    (error,) = (
        each
        for each in lint(charthouse, chart, "--limit=memory=15000000")["diagnostics"]
        if each["severity"] == "error"
    )
    assert "memory=15000000" in error["message"]


def test_searching_a_dict_for_values_counts_as_work(charthouse, make_chart):
    chart = make_chart(template(CYCLE + "{{ range 20000 }}{{ $_ := int $d }}{{ end }}"))
    assert charthouse("template", chart, "--limit=work=1000000").returncode == 0
    codes = [found["code"] for found in lint(charthouse, chart, "--limit=work=1000000")["diagnostics"]]
    assert "limit_exceeded" in codes


def test_the_items_of_a_list_count_as_memory(charthouse, make_chart):
    chart = make_chart(template('kind: List\nitems: [{{ repeat 200000 "~," }}]'))
    codes = [found["code"] for found in lint(charthouse, chart, "--limit=memory=32Mi")["diagnostics"]]
    assert "limit_exceeded" in codes
