import charthouse
import pytest

FILES = {
    "Chart.yaml": "{name: app, version: 1.0.0}",
    "values.yaml": "kind: Pod\n",
    "templates/a.yaml": "kind: {{ .Values.kind }}\n{{ if .Values.more }}more: true{{ end }}\n",
    "tests/a_test.yaml": "tests:\n  - it: is a pod\n    asserts: [isKind: {of: Pod}, matchSnapshot: {}]\n",
}
SNAPSHOTS = {"tests/__snapshot__/a_test.yaml.snap": "is a pod:\n  1: |\n    kind: Pod\n"}


def test_suites_in_memory_give_verdicts_snapshots_and_reports():
    chart = charthouse.Chart.from_files(FILES)
    result = chart.unit_test(reports=["junit", "lcov"])
    assert result.passed and result.snapshots == SNAPSHOTS
    assert 'name="is a pod"' in result.reports[0] and "SF:templates/a.yaml" in result.reports[1]
    assert (result.coverage.branches.reached, result.coverage.branches.total) == (1, 2)

    failures = chart.unit_test(files=SNAPSHOTS, values={"kind": "Job"}).suites[0].tests[0].failures
    assert [(it.assertion, it.actual, it.line) for it in failures] == [
        ("isKind", "Job\n", 3),
        ("matchSnapshot", "kind: Job\n", 3),
    ]
    assert failures[0].origin.values[0].path == ["kind"]


def test_a_chart_knows_its_folder_and_runs_programs_only_if_asked(tmp_path):
    suite = "postRenderer: {cmd: cat}\n" + FILES["tests/a_test.yaml"]
    for name, text in (FILES | {".helmignore": "tests/\n", "tests/a_test.yaml": suite}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    chart = charthouse.Chart.load(tmp_path)
    assert chart.unit_test().suites[0].tests[0].verdict == "errored"
    assert chart.unit_test(run_post_renderers=True).passed
    assert {name: (tmp_path / name).read_text() for name in SNAPSHOTS} == SNAPSHOTS
    assert not chart.unit_test(folder=tmp_path / "templates").suites


def test_only_a_bad_request_raises():
    with pytest.raises(charthouse.RequestError):
        charthouse.Chart.from_files(FILES).unit_test(min_line_coverage=101)
