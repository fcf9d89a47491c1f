from pathlib import Path

import charthouse
import pytest
from charthouse import Chart

EXAMPLES = Path(__file__).resolve().parents[3] / "examples/charts"


def secret_of(data):
    template = f'kind: Secret\ndata: {{r: "{{{{ uuidv4 }}}}", {data} }}'
    return Chart.from_files({"Chart.yaml": "{name: app, version: 1.0.0}", "templates/t.yaml": template})


@pytest.mark.parametrize("example", ["hello", "hello-jinja"])
def test_a_chart_with_other_values(example):
    chart = Chart.load(EXAMPLES / example)
    assert not chart.diff().has_changes
    diff = chart.diff(name="web", values={"replicaCount": 2}, new_set="replicaCount=3")
    [change] = diff.changes
    assert (change.kind, change.restarts_pods) == ("Deployment", False)
    assert [(field.path, field.old, field.new) for field in change.fields] == [("spec.replicas", 2, 3)]
    assert "+  replicas: 3\n" in str(diff)


def test_two_charts_differ_by_their_real_changes_and_secret_data_is_masked():
    old, new = secret_of("a: one"), secret_of("a: two")
    assert [(field.path, field.new) for field in old.diff(new).changes[0].fields] == [("data.a", "(hidden, new)")]
    assert old.diff(new, show_secrets=True).changes[0].fields[0].new == "two"
    with pytest.raises(TypeError, match="new_valeus"):
        old.diff(new_valeus={})


def test_manifests_are_compared_as_text():
    assert charthouse.diff_manifests("x: 1", "x: 2", context=0).unified.endswith("@@\n-x: 1\n+x: 2\n")
    with pytest.raises(charthouse.Error, match="old manifest:1"):
        charthouse.diff_manifests("a: b: c", "")


def test_a_new_version_reports_the_values_that_it_no_longer_reads():
    old, new = secret_of("a: {{ .Values.level }}"), secret_of("a: {{ .Values.logLevel }}")
    diff = old.diff(new, set="level=a", exclude_kinds="Secret")
    assert [(it.path, list(it.likely_paths)) for it in diff.values_report.dropped] == [("level", ["logLevel"])]
    assert (diff.has_changes, diff.filtered) == (False, 1)
    assert str(old.diff(new, old_set="level=a", new_values={"logLevel": "a"})) == ""
