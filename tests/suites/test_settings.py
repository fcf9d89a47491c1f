"""What suites can say besides assertions, and the flags, beside helm-unittest."""

import json
import re
import shutil
import time
from pathlib import Path

import pytest
from verdicts import OURS, PLUGIN, agreed, run

WORLD = Path(__file__).parent / "charts/world"
TEMPLATE = {"templates/a.yaml": "kind: {{ .Values.kind | default `A` }}\n"}
PASSING = "tests: [{it: one, asserts: [isKind: {of: A}]}]\n"


def names(done):
    return [test for _, test, _ in done.verdicts]


def test_each_setting():
    theirs, ours = agreed(WORLD, "--chart-tests-path", "generator")
    assert len(ours.verdicts) > 60
    assert [test for _, test, verdict in ours.verdicts if not test.startswith(f"{verdict}: ")] == []
    assert len(ours.snapshots) == 2 and ours.snapshots == theirs.snapshots


def test_subcharts_can_be_left_out_or_switched_on(tmp_path):
    _, ours = agreed(WORLD, "-f", "tests/own_test.yaml", "--with-subchart=false")
    assert ours.verdicts == []
    (tmp_path / "on.yaml").write_text("idle: {enabled: true}\ndb: {enabled: false}\n")
    _, ours = agreed(WORLD, "-f", "tests/own_test.yaml", "-v", str(tmp_path / "on.yaml"))
    assert names(ours) == ["does not run"]


def test_values_of_the_command_lie_between_those_of_suite_and_test(make_chart):
    suite = """values: [suite.yaml]
tests:
  - {it: command, asserts: [isKind: {of: Command}]}
  - {it: test, values: [test.yaml], asserts: [isKind: {of: Test}]}
"""
    files = {f"tests/{name.lower()}.yaml": f"kind: {name}\n" for name in ("Suite", "Test", "Command")}
    _, ours = agreed(make_chart(TEMPLATE | files | {"tests/a_test.yaml": suite}), "-v", "app/tests/com*.yaml")
    assert ours.status == 0 and len(ours.verdicts) == 2


@pytest.mark.parametrize(
    ("patterns", "wanted"),
    [
        (["tests/**/*_test.yaml"], "tests/b tests/z tests/a/x tests/a/deep/y tests/c/w"),
        (["tests/*/*_test.yaml", "more/*.yaml"], "tests/a/x tests/c/w more/m"),
        (["app/tests/[a-c]_test.yaml"], "tests/b"),
        (["**/?_test.yaml"], "more/m tests/b tests/z tests/a/x tests/a/deep/y tests/c/w"),
        (["../app/more/m_test.yaml"], "more/m"),
    ],
)
def test_patterns_find_suites_in_the_same_order(make_chart, patterns, wanted):
    paths = "tests/z tests/b tests/a/x tests/a/deep/y tests/c/w more/m".split()
    chart = make_chart(TEMPLATE | {f"{path}_test.yaml": PASSING.replace("one", path) for path in paths})
    flags = [word for pattern in patterns for word in ("-f", pattern)]
    assert names(run(OURS, chart, *flags)) == wanted.split()
    if ".." not in patterns[0]:
        assert names(run(PLUGIN, chart, *flags)) == wanted.split()


@pytest.mark.parametrize(
    "suite",
    [
        "suite: empty\n",
        "tests: [{it: none, asserts: []}]\n",
        "tests: [{asserts: [isKnd: {of: A}]}]\n",
        "tests: [{asserts: [{not: true}]}]\n",
        "tests: [{asserts: [{isKind: {of: A}, exists: {path: kind}}]}]\n",
        "tests: [{asserts: [isKind: {of: 1}]}]\n",
        "tests: [{asserts: [isKind: A]}]\n",
        "tests: [{asserts: [hasDocuments: {count: '1'}]}]\n",
        "tests: [{asserts: [contains: {path: a, any: yes}]}]\n",
        "tests: [{asserts: [{documentSelector: {value: A}, isKind: {of: A}}]}]\n",
        "tests: [{documentIndex: first, asserts: [isKind: {of: A}]}]\n",
        "templates: a.yaml\n" + PASSING,
        "set: [a]\n" + PASSING,
        "suite: a\nsuite: b\n" + PASSING,
        "tests: [\n",
        "- a\n",
    ],
)
def test_a_suite_that_cannot_be_read_stops_its_chart(make_chart, suite):
    _, ours = agreed(make_chart(TEMPLATE | {"tests/a_test.yaml": PASSING, "tests/b_test.yaml": suite}))
    assert ours.status == 1 and ours.verdicts == [("", "app/tests/b_test.yaml", "error")]
    assert "--> app/tests/b_test.yaml:" in ours.output


@pytest.mark.parametrize(
    ("suite", "passes_strictly"),
    [
        ("description: text\n" + PASSING, False),
        ("template: other.yaml\n" + PASSING, False),
        ("tests: [{release: {isUpgrade: true}, asserts: [isKind: {of: A}]}]\n", False),
        ("tests: [{capabilities: {kubeVersion: 1}, asserts: [isKind: {of: A}]}]\n", True),
        ("tests: [{asserts: [{message: text, isKind: {OF: A, documentIndex: 4}}]}]\n", True),
    ],
)
def test_strict_refuses_the_unknown_keys_that_the_plugin_does(make_chart, suite, passes_strictly):
    chart = make_chart(TEMPLATE | {"tests/a_test.yaml": suite})
    _, ours = agreed(chart)
    assert ours.status == 0 and "warning[unknown_key]" in ours.output
    assert (agreed(chart, "--strict")[1].status == 0) == passes_strictly


def test_a_schema_can_be_skipped(make_chart):
    chart = make_chart(TEMPLATE | {"tests/a_test.yaml": PASSING, "values.schema.json": '{"required": ["a"]}'})
    assert [agreed(chart, *flags)[1].status for flags in ([], ["--skip-schema-validation"])] == [1, 0]


def test_failfast_ends_at_the_first_assertion_that_fails(make_chart, charthouse):
    failing = "tests: [{it: a, asserts: [isKind: {of: A}]}, {it: b, asserts: [isKind: {of: B}, isKind: {of: C}]}, "
    files = {"tests/a_test.yaml": failing + "{it: c, asserts: [isKind: {of: A}]}]\n", "tests/b_test.yaml": PASSING}
    done = charthouse("unittest", "-q", make_chart(TEMPLATE | files))
    assert done.returncode == 1 and done.stdout.count("`isKind` fail") == 1
    assert "Test Suites: 1 failed, 0 passed, 1 total\nTests:       1 failed, 1 passed, 2 total" in done.stdout


def test_helm_4_shows_what_the_move_breaks(make_chart):
    files = {"values.yaml": "a: null\n", "templates/a.yaml": "kind: {{ if hasKey .Values `a` }}A{{ end }}\n"}
    chart = make_chart(files | {"tests/a_test.yaml": PASSING})
    assert agreed(chart)[1].status == 0
    assert run(OURS, chart, "--helm-version", "4").verdicts == [("", "one", "failure")]


def test_a_jinja_chart(make_chart):
    suite = """templates: [a.yaml]
tests:
  - {it: renders, set: {kind: B}, asserts: [isKind: {of: B}, {template: a.yaml.j2, hasDocuments: {count: 1}}]}
  - {it: refuses, asserts: [failedTemplate: {errorMessage: "name a kind"}]}
"""
    files = {
        "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\nannotations: {charthouse/jinja: 'true'}\n",
        "templates/a.yaml.j2": "kind: {{ required('name a kind', values.kind) }}\n",
        "tests/a_test.yaml": suite,
    }
    done = run(OURS, make_chart(files), "--min-coverage", "100")
    assert done.status == 0 and len(done.verdicts) == 2, done.output


def test_create_writes_a_suite_that_passes_and_is_not_packaged(charthouse, tmp_path):
    assert charthouse("create", tmp_path / "My_app").returncode == 0
    _, ours = agreed(tmp_path / "My_app", "--strict")
    assert ours.status == 0 and len(ours.verdicts) == 3
    assert charthouse("package", "My_app", cwd=tmp_path).returncode == 0
    shutil.unpack_archive(next(tmp_path.glob("*.tgz")), tmp_path / "out", "gztar", filter="data")
    assert [str(path.relative_to(tmp_path)) for path in tmp_path.glob("out/**/tests")] == ["out/My_app/templates/tests"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# about\n---\n{text}...\n".encode(),
    ],
)
def test_suites_as_editors_save_them(make_chart, charthouse, tmp_path, save):
    suite = "suite: é\ntests:\n  - it: a\n    asserts:\n      - isKind: {of: A}\n"
    suite += "---\ntests:\n  - asserts:\n      - isKind: {of: B}\n"
    chart = make_chart(TEMPLATE | {"tests/a_test.yaml": save(suite), "tests/._a_test.yaml": b"\0\5\26\7"})
    charthouse("unittest", chart, "-t", "json", "-o", tmp_path / "out.json")
    first, second = json.loads((tmp_path / "out.json").read_text())[0]["result"]["suites"]
    assert (first["name"], first["verdict"]) == ("é", "passed")
    assert second["tests"][0]["failures"][0]["line"] - first["tests"][0]["line"] == 6


def test_random_values_differ_by_run_and_by_call_and_the_clock_runs(make_chart):
    template = """{{- define "draw" }}{{ randAlpha 20 }}{{ end }}
drawn: [{{ range until 2 }}{{ include "draw" . }}, {{ include "draw" . }}, {{ end }}]
key: {{ genPrivateKey "ecdsa" | sha256sum | quote }}
time: {{ now | unixEpoch }}
"""
    asserts = f"[matchSnapshot: {{}}, greaterOrEqual: {{path: time, value: {int(time.time())}}}]"
    chart = make_chart({"templates/a.yaml": template, "tests/a_test.yaml": f"tests: [asserts: {asserts}]"})
    runs = [run(OURS, chart) for _ in range(2)]
    drawn = [text for done in runs for file in done.snapshots.values() for text in re.findall(rb"\w{20,}", file)]
    assert [done.status for done in runs] == [0, 0] and len(set(drawn)) == 10
