"""The texts of a chart's failures, which suites match, beside helm-unittest."""

import json
import re

import pytest
from verdicts import PLUGIN, agreed, run

HELPERS = """\
{{- define "refuse" }}{{ fail "from a helper" }}{{ end }}
{{- define "deref" }}{{ .Values.none.key }}{{ end }}
"""
VALUES = "word: text\nnumber: 3\nlist: [a]\nsnippet: '{{ .Values.none.key }}'\n"

FAILURES = [
    '{{ fail "plain" }}',
    '{{ fail "with: colons, (and) more: text" }}',
    '{{ fail "at 12:30:45 today: late" }}',
    '{{ fail "two\\nlines\\nor three" }}',
    '{{ fail "\\n\\nafter a break" }}',
    '{{ fail "" }}',
    '{{ .Values.none | required "is needed" }}',
    '{{ include "refuse" . }}',
    '{{ template "refuse" . }}',
    '{{ tpl "{{ fail `in tpl` }}" . }}',
    "{{ .Values }}{{ .Values.none.key }}",
    "{{$.Values.none.key}}",
    "{{ .Values.word.key }}",
    '{{ include "deref" . }}',
    'a: far to the right {{ include   "deref" (dict "Values" .Values) | quote -}}',
    '{{ template "deref" . }}',
    "{{ tpl .Values.snippet . }}",
    '{{ include "missing" . }}',
    '{{ index .Values.none "a" }}',
    "{{ index .Values.list 4 }}",
    "{{ .Values.none | upper }}",
    "{{ range $key, $value := $.Values.word }}{{ end }}",
    "{{ len .Values.number }}",
    "{{ range .Values.word }}{{ end }}",
    "{{ eq .Values.number 3 }}",
    '{{ semverCompare ">1" .Values.word }}',
]

# Only the end of these is Helm's: the place and the words of the action differ.
ENDINGS = {
    "{{ upper .Values.number }}": "wrong type for value; expected string; got float64$",
    "{{ upper .Values.none }}": "wrong type for value; expected string; got interface",
    '{{ template "missing" . }}': 'template "missing" not defined$',
    "{{ if }}": r"^parse error at \(app/templates/a.yaml:1\): ",
}


def suite_of(asserts, **test):
    tests = [{"it": json.dumps(item), "asserts": [item]} | test for item in asserts]
    return json.dumps({"templates": ["a.yaml", "b.yaml"], "tests": tests})


def chart_of(make_chart, template, suite):
    files = {"templates/a.yaml": template, "templates/b.yaml": "kind: B", "templates/_helpers.tpl": HELPERS}
    return make_chart(files | {"values.yaml": VALUES, "tests/a_test.yaml": suite})


@pytest.mark.parametrize("template", FAILURES)
def test_a_template_fails_in_the_same_words(make_chart, template):
    probes = [{"failedTemplate": {"errorMessage": "?"}, "template": "a.yaml"}, {"isKind": {"of": "A"}}]
    output = run(PLUGIN, chart_of(make_chart, template, suite_of(probes))).output
    whole = re.search(r"\t\tError: (.*?)\n\n\n", output, re.S)[1]
    seen = re.search(r"Actual:\n(.*?)\n\n", output, re.S)
    message = "\n".join(line.removeprefix("\t" * 4) for line in seen[1].split("\n")) if seen else whole
    asserts = [
        {"failedTemplate": parameters} | target
        for parameters in ({}, {"errorMessage": message}, {"errorMessage": whole}, {"errorPattern": message[-9:]})
        for target in ({}, {"template": "a.yaml"}, {"template": "b.yaml"}, {"template": "a.yaml", "not": True})
    ]
    _, ours = agreed(chart_of(make_chart, template, suite_of([*asserts, *probes, {"notFailedTemplate": {}}])))
    assert "passed" in [verdict for *_, verdict in ours.verdicts[4:8]] or "12:30" in template
    assert whole.split("\n")[0] in ours.output


@pytest.mark.parametrize("template", ENDINGS)
def test_a_pattern_matches_the_cause(make_chart, template):
    suite = suite_of([{"failedTemplate": {"errorPattern": ENDINGS[template]}}], template="a.yaml")
    assert agreed(chart_of(make_chart, template, suite))[1].status == 0


# A schema for the key `a`, and a value that fails it.
VIOLATIONS = [
    ({"type": "integer"}, "1"),
    ({"type": ["string", "null", "array"]}, 1),
    ({"enum": ["x", "it's", 1, None, True]}, "y"),
    ({"enum": [["x"], "z"]}, "y"),
    ({"const": 1.5}, 2),
    ({"pattern": "^\\d+$", "minLength": 5}, 'a"b'),
    ({"minimum": 1}, 0),
    ({"maximum": 65535}, 70000),
    ({"exclusiveMinimum": 0.5, "multipleOf": 2}, -1001),
    ({"maxItems": 1, "uniqueItems": True}, [1, 2, 1]),
    ({"items": {"type": "string"}}, ["a", 1, None]),
    ({"contains": {"type": "string"}}, [1]),
    ({"minProperties": 2, "required": ["b", "c"]}, {}),
    ({"required": ["b"], "additionalProperties": False}, {"x/y": 1}),
    ({"additionalProperties": {"type": "string"}}, {"x/y~": 1}),
    ({"properties": {"b": False}}, {"b": 1}),
    ({"dependencies": {"b": ["c"]}}, {"b": 1}),
    ({"propertyNames": {"maxLength": 1}}, {"long": 1}),
    ({"not": {"type": "number"}}, 1),
    ({"allOf": [{"minimum": 2}, {}, {"multipleOf": 2}]}, 1),
    ({"anyOf": [{"type": "string"}, {"minimum": 2, "multipleOf": 2}]}, 1),
    ({"oneOf": [{"type": "string"}, {"type": "array"}]}, 1),
    ({"oneOf": [{}, {"type": "string"}, {}]}, 1),
    ({"if": {"type": "number"}, "then": {"minimum": 2}}, 1),
    ({"$ref": "#/definitions/even"}, 1),
    ({"$ref": "#/definitions/even"}, 3),
]


def test_a_schema_is_violated_in_the_same_words(make_chart):
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "definitions": {"even": {"minimum": 2, "multipleOf": 2}},
        "properties": {f"a{number}": rule for number, (rule, _) in enumerate(VIOLATIONS)},
    }
    values = [{f"a{number}": value} for number, (_, value) in enumerate(VIOLATIONS)] + [{"db.size": "1", "a0": "1"}]
    files = {
        "templates/a.yaml": "kind: A",
        "values.schema.json": json.dumps(schema),
        "charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 0.1.0\n",
        "charts/db/values.schema.json": '{"properties": {"size": {"type": "number"}}}',
    }

    def chart_with(asserts):
        tests = [
            {"it": json.dumps(given), "set": given, "asserts": [it]} for given, it in zip(values, asserts, strict=True)
        ]
        return make_chart(files | {"tests/a_test.yaml": json.dumps({"tests": tests})})

    output = run(PLUGIN, chart_with([{"isKind": {"of": "A"}}] * len(values))).output
    texts = re.findall(r"\t\tError: (.*?\n)\n\n", output, re.S)
    assert agreed(chart_with([{"failedTemplate": {"errorMessage": text}} for text in texts]))[1].status == 0
