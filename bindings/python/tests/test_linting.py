"""Lint and the source map."""

from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest
from charthouse import Chart, RenderOptions, RequestError, SchemaSource, SourceMap, ValueOrigin, Values
from charthouse._json import decode
from charthouse._requests import encode
from test_chart import chart_of

HELLO = Path(__file__).resolve().parents[3] / "examples/charts/hello"
CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boats.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Boat, plural: boats}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {masts: {type: integer}}}}
"""


def test_a_folder_has_settings_and_paths(tmp_path):
    (tmp_path / "ci").mkdir()
    (tmp_path / "Chart.yaml").write_text("apiVersion: v2\nname: app\nversion: 1.0.0")
    (tmp_path / ".helmignore").write_text("ci/")
    (tmp_path / ".charthouse-lint.yaml").write_text("ignore: no_templates")
    (tmp_path / "ci/a-values.yaml").write_text("unread: 1")
    [found] = Chart.load(tmp_path).lint(ci_values=True).diagnostics
    assert (found.file, Path(found.path)) == ("app/ci/a-values.yaml", tmp_path / "ci/a-values.yaml")
    assert [it.code for it in Chart.load(tmp_path).lint(isolated=True).diagnostics] == ["no_templates"]


def test_a_finding_has_its_place():
    chart, typo = Chart.load(HELLO), Values.yaml("\nreplicaCont: 3", "prod.yaml")
    result = chart.lint(values=typo)
    found = result.diagnostics[0]
    assert (result.passed, found.severity, found.file, found.line) == (True, "warning", "prod.yaml", 2)
    assert not chart.lint(values=typo, strict=True).passed
    assert chart.lint(values=typo, strict=True, ignore=found.code).passed


def test_all_branches_gives_values_and_coverage():
    metadata = {"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}"}
    chart = chart_of("{{ if .Values.extra }}a: b: c{{ end }}", metadata)
    assert chart.lint().passed and chart.lint().coverage is None
    result = chart.lint(all_branches=True, branch_values=True)
    assert result.diagnostics[0].reproduce.values == "extra: example\n"
    assert result.coverage.files[0].branches[0].reached_with.values == "extra: example\n"
    assert (result.coverage.branches.reached, result.coverage.branches.total) == (2, 2)


def test_schemas_come_in_each_form(tmp_path):
    chart, text = Chart.load(HELLO), "required: [team]"
    (tmp_path / "schema.yaml").write_text(text)
    part = SchemaSource.yaml("part: {required: [team]}", "api.yaml#/part")
    for schema in {"required": ["team"]}, text, tmp_path / "schema.yaml", part, [text]:
        assert "team" in chart.lint(schemas=schema).diagnostics[0].message
        assert chart.lint(schemas=schema, set="team=blue").passed
    with pytest.raises(RequestError, match="SchemaSource"):
        chart.lint(schemas=Values.set("a=1"))


def test_custom_resources_meet_the_given_crds():
    chart = chart_of("apiVersion: example.com/v1\nkind: Boat\nmetadata: {name: b}\nmasts: two")
    before = chart.lint().diagnostics
    assert [(it.severity, it.line) for it in chart.lint(crds=CRD).diagnostics if it not in before] == [("error", 4)]


def test_a_line_leads_to_its_template_and_values():
    chart = chart_of("kind: A\nsize: {{ .Values.size }}")
    mapped = chart.source_map(values=Values.yaml("\nsize: 2", "prod.yaml"))
    origin = mapped.lines[1]
    assert mapped.manifest.splitlines()[origin.manifest_line - 1] == "size: 2"
    assert (origin.file, origin.line) == ("app/templates/t.yaml", 2)
    assert origin.values == [ValueOrigin(path=["size"], file="prod.yaml", line=2)]


def test_a_source_map_is_the_one_that_other_languages_get():
    helper = (
        '{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}b: {{ .Values.size }}{{ .Values.no }}{{ end }}'
    )
    chart = chart_of(helper + 'kind: A\n{{ include "a" . }}\nc: {{ .Values.size }}\nd:\n  {{ include "b" . }}')
    plain = decode(SourceMap, chart._handle.call("sourceMap", encode({"values": {"size": 2}}, RenderOptions)).json())
    assert [(len(line.stack), len(line.values)) for line in plain.lines] == [(0, 0), (2, 2), (0, 1), (0, 0), (1, 2)]
    assert chart.source_map(values={"size": 2}) == plain


def test_the_lines_of_a_source_map_are_frozen_and_share_no_list():
    chart = chart_of("kind: A\na: {{ .Values.size }}\nb: {{ .Values.size }}")
    _, first, second = chart.source_map(values={"size": 2}).lines
    with pytest.raises(FrozenInstanceError):
        first.line = 9
    first.values.clear()
    first.stack.append(None)
    assert ([value.path for value in second.values], second.stack) == ([["size"]], [])
