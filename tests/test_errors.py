"""Errors name the place that a person has to edit."""

import json

import pytest


def place(entry):
    return entry["file"], entry["line"], entry["column"]


HELPERS = """{{- define "outer" -}}
{{ include "inner" . }}
{{- end }}
{{- define "inner" -}}
a: 1
b: {{ .Values.image.tag }}
{{- end }}
"""


def test_a_failure_in_a_helper_has_its_place_excerpt_and_stack(failure):
    error, shown = failure({"templates/_h.tpl": HELPERS, "templates/t.yaml": '\nx:\n  {{ template "outer" . }}'})
    (found,) = error["diagnostics"]
    assert (error["code"], error["retryable"]) == ("template_execution", False)
    assert error["message"] == 'app/templates/_h.tpl:6:20: .Values.image is nil, so it has no field "tag"'
    assert found["excerpt"] == {"firstLine": 4, "lines": HELPERS.splitlines()[3:7]}
    assert [(frame["name"], *place(frame)) for frame in found["stack"]] == [
        ("inner", "app/templates/_h.tpl", 2, 4),
        ("outer", "app/templates/t.yaml", 3, 6),
    ]
    assert "6 | b: {{ .Values.image.tag }}" in shown
    assert "app/templates/t.yaml:3:6" in shown


@pytest.mark.parametrize(
    ("template", "code", "line", "column", "words"),
    [
        ("a: 1\n{{ if true }}\nb: 2\n", "template_syntax", 2, 4, "`if` has no `end`"),
        ("a: 1\n{{ end }}", "template_syntax", 2, 4, "closes nothing"),
        ("é: {{ 1 | toYmal }}", "template_syntax", 1, 11, 'did you mean "toYaml"'),
        ("a: {{ .Values.my-key }}", "template_syntax", 1, 17, "`index`"),
        ("a: 1\nb: {{ .Values.x\n", "template_syntax", 2, 4, "never closed"),
        ('a: {{ print ("x" }}', "template_syntax", 1, 13, "never closed"),
        ("a: {{ $x }}", "template_syntax", 1, 7, "$x is not defined"),
        ("a: {{ .Values.x | upper }}", "template_execution", 1, 19, "must be string, but is nil"),
        ('a: {{ trunc "x" }}', "template_execution", 1, 7, "wants 2 arguments, but got 1"),
        ('{{ define "app.name" }}x{{ end }}{{ include "app.nmae" . }}', "template_execution", 1, 37, '"app.name"?'),
        ("{{ .Capabilities.Kubeversion }}", "template_execution", 1, 17, '"KubeVersion"?'),
        ('\n{{ required "set a host" .Values.host }}', "chart_refused", 2, 4, "set a host"),
        ('a: {{ tpl "{{ if }}" . }}', "template_syntax", 1, 7, "tpl does not parse"),
    ],
)
def test_template_mistakes(failure, template, code, line, column, words):
    error, _ = failure({"templates/t.yaml": template})
    assert (error["code"], place(error["diagnostics"][0])) == (code, ("app/templates/t.yaml", line, column))
    assert words in error["message"]


def test_tpl_of_a_file_names_that_file(failure):
    error, _ = failure(
        {"conf/a.ini": "a\n{{ fail `no` }}", "templates/t.yaml": '{{ tpl (.Files.Get "conf/a.ini") . }}'}
    )
    (found,) = error["diagnostics"]
    assert (place(found), place(found["stack"][0])) == (("app/conf/a.ini", 2, 4), ("app/templates/t.yaml", 1, 4))


LABELS = '{{- define "labels" -}}\na: "1"\nb: "2"\n{{- end }}\n'
SKIPPED = "{{- if false }}\n" + "skipped: 1\n" * 50 + "{{- end }}\n"


@pytest.mark.parametrize(
    ("helper", "template", "file", "line"),
    [
        ("", SKIPPED + "a:\n  b: 1\n c: 2\n", "t.yaml", 55),
        ("", "a: 1\n---\n{{ range until 9 }}\nk{{ . }}: {{ $.Values.no }}\n{{ end }}\nb: c: d\n", "t.yaml", 6),
        ("", 'a: 1\nb: {{ "x: y" }}\nc: 1\n', "t.yaml", 2),
        ("", 'a: 1\nb: "open\nc: 1\nd: 2\n', "t.yaml", 2),
        ("", "a: 1\nb: [1, 2\nc: 1\n", "t.yaml", 2),
        ("", "a: 1\nmetadata:\n  annotations: [x]\n", "t.yaml", 3),
        (LABELS.replace("b:", " b:"), 'm:\n  {{- include "labels" . | nindent 2 }}\n', "_h.tpl", 3),
        (LABELS.replace('"2"', "x: y"), '{{ $l := include "labels" . | trim }}m:\n{{ indent 2 $l }}', "_h.tpl", 3),
        (LABELS.replace('"2"', "@"), 'm: {{ tpl `{{ include "labels" . | nindent 2 }}` . }}', "_h.tpl", 3),
        (LABELS, 'm:\n  labels:\n    {{- include "labels" . | nindent 0 }}\n  name: x\n', "t.yaml", 3),
        (LABELS, 'm:\n  labels:\n    c: "3"\n    {{- include "labels" . | nindent 3 }}\n', "t.yaml", 4),
        (LABELS, 'm:\n  labels:\n    c: d\n    {{- include "labels" . | nindent 6 }}\n', "t.yaml", 4),
        ("", 'c:\n  - r:\n      {{- dict "a" (dict "b" 1) | toYaml | nindent 0 }}\n    name: x\n  - y\n', "t.yaml", 3),
        (LABELS, 'm:\n  labels:\n    {{- include "labels" . | nindent 4 }}\n     c: d\n', "t.yaml", 4),
    ],
)
def test_invalid_yaml_is_blamed_on_the_line_that_wrote_it(failure, helm, tmp_path, helper, template, file, line):
    error, shown = failure({"templates/_h.tpl": helper, "templates/t.yaml": template})
    (found,) = error["diagnostics"]
    assert helm("template", tmp_path / "app").returncode == 1
    assert (error["code"], found["file"], found["line"]) == ("invalid_manifest", f"app/templates/{file}", line)
    assert [frame["file"] for frame in found["stack"]][-1:] == ["app/templates/t.yaml"] * (file == "_h.tpl")
    rendered = found["related"][-1]
    assert rendered["file"] is None
    assert rendered["excerpt"]["lines"][0].strip() in shown


def test_a_values_file_that_is_not_yaml(failure, tmp_path):
    (tmp_path / "prod.yaml").write_text("a: 1\nb:\n\tc: 2\n")
    error, _ = failure({}, "-f", tmp_path / "prod.yaml")
    assert (error["code"], place(error["diagnostics"][0])) == ("invalid_values", (str(tmp_path / "prod.yaml"), 3, 1))


def test_schema_violations_point_at_the_layer_that_gave_the_value(failure, tmp_path):
    (tmp_path / "prod.yaml").write_text("# prod\nkid:\n  a: x\n  b: y\n")
    integers = {"properties": {name: {"type": "integer"} for name in "abc"}}
    kid = {
        "Chart.yaml": "name: kid\nversion: 1.0.0",
        "values.yaml": "a: 1\nc: z\n",
        "values.schema.json": json.dumps(integers),
    }
    error, _ = failure(
        {f"charts/kid/{name}": text for name, text in kid.items()}, "-f", tmp_path / "prod.yaml", "--set", "kid.b=w"
    )
    assert error["code"] == "schema_violation"
    assert [(found["message"].split(":")[0], found["file"], found["line"]) for found in error["diagnostics"]] == [
        ("kid.a", str(tmp_path / "prod.yaml"), 3),
        ("kid.b", "--set", None),
        ("kid.c", "app/charts/kid/values.yaml", 2),
    ]


@pytest.mark.parametrize(
    ("extra", "code", "line"),
    [
        ("type: plugin\n", "invalid_chart", 4),
        ("type: library\n", "invalid_chart", 4),
        ("maintainers:\n  - name: [a]\n", "invalid_chart", 5),
        ("kubeVersion: '< 1.20'\n", "incompatible_kube_version", 4),
        ("dependencies:\n  - name: db\n", "missing_dependency", 5),
    ],
)
def test_mistakes_in_chart_yaml(failure, extra, code, line):
    error, _ = failure({"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n" + extra})
    assert (error["code"], error["diagnostics"][0]["line"]) == (code, line)
    assert error["diagnostics"][0]["file"].endswith("Chart.yaml")


def test_a_charts_text_cannot_drive_the_terminal(failure):
    _, shown = failure({"templates/t\x1b[2J.yaml": '\x1b[31m {{ fail "\\x1b]0;title\\a" }}'})
    assert "title" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"templates/a.yaml": '{{ fail "no" }}'}, "Error: execution error at (app/templates/a.yaml:1:"),
        ({"templates/a.yaml": "{{ if }}"}, "Error: parse error at (app/templates/a.yaml:1): "),
        ({"templates/a.yaml": "a: b: c"}, "Error: YAML parse error on app/templates/a.yaml: "),
        ({"values.schema.json": '{"required": ["a"]}'}, "Error: values don't meet the specifications of the schema(s)"),
    ],
)
def test_helms_words_follow_our_diagnostics(charthouse, helm, make_chart, files, words):
    ours, theirs = (tool("template", make_chart(files)).stderr for tool in (charthouse, helm))
    assert words in theirs and ours.startswith("error[") and ours.splitlines()[-1].startswith(words)
