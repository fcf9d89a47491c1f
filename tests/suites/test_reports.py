"""What the command tells: failures, mistyped keys, reports, coverage and `--watch`."""

import json
import queue
import re
import subprocess
import threading
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from verdicts import OURS, PLUGIN, ROOT, run

CHART = {
    "values.yaml": "image: web\ntag: old\nports: []\n",
    "templates/_helpers.tpl": """\
{{- define "image" -}}
image: {{ .Values.image }}:{{ .Values.tag }}
{{- end }}
{{- define "unused" }}never{{ end }}
""",
    "templates/pod.yaml": """\
kind: Pod
spec:
  {{- include "image" . | nindent 2 }}
  {{- if .Values.debug }}
  debug: true
  {{- end }}
""",
    "charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 0.1.0\n",
    "charts/db/templates/a.yaml": "kind: Db\n",
}
PASSING = {"tests/a_test.yaml": "templates: [pod.yaml]\ntests: [{it: one, asserts: [isKind: {of: Pod}]}]\n"}


def shown(make_chart, suite, *flags):
    return run(OURS, make_chart(CHART | {"tests/a_test.yaml": suite}), *flags)


def test_a_failure_names_both_values_and_the_lines_behind_them(make_chart):
    suite = """\
templates: [pod.yaml]
tests:
  - it: is new
    set:
      tag: newer
    asserts:
      - isKind: {of: Pod}
      - equal: {path: spec.image, value: "web:new"}
      - exists: {path: spec.imgae}
"""
    wanted = """\
- asserts[1] `equal` fail at app/tests/a_test.yaml:8
Template:app/templates/pod.yaml
DocumentIndex:0
Path:spec.image
Expected to equal:
web:new
Actual:
web:newer
Written by:app/templates/_helpers.tpl:2
in "image", called at app/templates/pod.yaml:3
from .Values.image, set at app/values.yaml:1
from .Values.tag, set at app/tests/a_test.yaml:5

- asserts[2] `exists` fail at app/tests/a_test.yaml:9
Template:app/templates/pod.yaml
DocumentIndex:0
Path:spec.imgae
The path leads to nothing: there is no `imgae`; did you mean `image`?
Written by:app/templates/pod.yaml:2
"""
    assert wanted in shown(make_chart, suite).output.replace("\t", "")


@pytest.mark.parametrize(
    ("suite", "advice"),
    [
        ("tempaltes: [pod.yaml]\ntests: [{asserts: [exists: {path: kind}]}]", "`templates`"),
        ("tests: [{Set: {a: 1}, asserts: [exists: {path: kind}]}]", "`set`"),
        ("tests: [{release: {namespce: a}, asserts: [exists: {path: kind}]}]", "`namespace`"),
        ("tests: [{asserts: [{documentindex: 0, exists: {path: kind}}]}]", "`documentIndex`"),
        ("tests: [{asserts: [notEqual: {path: kind, vaule: Pod}]}]", "`value`"),
        ("tests: [{asserts: [equals: {path: kind}]}]", "`equal`"),
        ("tests: [{asserts: [isApiVersion: {of: v1}]}]", "`isAPIVersion`"),
        ("tests: [{assert: [exists: {path: kind}]}]", "`asserts`"),
        ("test: [{asserts: [exists: {path: kind}]}]", "`tests`"),
    ],
)
def test_a_mistyped_key_is_an_error_with_a_suggestion(make_chart, suite, advice):
    done = shown(make_chart, suite)
    assert done.status == 1 and [verdict for *_, verdict in done.verdicts] == ["error"]
    assert f"did you mean {advice}" in done.output and "app/tests/a_test.yaml:1:" in done.output


def test_a_pass_that_is_a_fault_of_the_plugin_is_pointed_out(make_chart):
    done = shown(make_chart, "templates: [pod.yaml]\ntests: [{asserts: [notGreaterOrEqual: {path: kind, value: A}]}]")
    assert done.status == 0 and "warning[doubtful_pass]" in done.output


@pytest.mark.parametrize(
    "suite",
    [
        "a: &a [x, x, x, x, x, x, x, x]\n"
        + "".join(
            f"{name}: &{name} [{f'*{last}, ' * 9}]\n" for last, name in zip("abcdefghi", "bcdefghij", strict=True)
        ),
        "tests: &loop [*loop]",
        "tests: " + "[" * 20000,
        "tests: [{set: {'a[99999999999]': 1}, asserts: [failedTemplate: {}]}]",
        "tests: [{set: {? '" + "a." * 20000 + "a' : 1}, asserts: [failedTemplate: {}]}]",
        "tests: [{values: [/dev/zero], asserts: [failedTemplate: {}]}]",
        "tests: [{asserts: [notExists: {path: 'a[?(" + "!(" * 20000 + "'}]}]",
        "tests: [{asserts: [exists: {path: 'spec[-9223372036854775808:9223372036854775807:-9223372036854775808]'}]}]",
        "tests: [{documentIndex: -2, asserts: [exists: {path: kind}]}]",
        "tests: [null]",
        "\0\1\2",
    ],
    ids=range(11),
)
def test_a_hostile_suite_fails_without_a_crash(make_chart, suite):
    assert shown(make_chart, suite).status == 1


def test_post_renderers_can_be_refused(make_chart, tmp_path):
    suite = f"postRenderer: {{cmd: touch, args: [{tmp_path / 'ran'}]}}\n{PASSING['tests/a_test.yaml']}"
    assert shown(make_chart, suite, "--no-post-renderers").verdicts == [("", "one", "error")]
    assert not (tmp_path / "ran").exists()


ODD = "<b>&\"']]> é\nnext"
OF_THE_MOMENT = "time timestamp hostname date run-date run-time duration asserts".split()


def outline(element):
    """The elements that hold verdicts, without the texts of failures and what describes the machine."""
    attributes = {key: text for key, text in element.attrib.items() if key not in OF_THE_MOMENT}
    if element.tag in ("skipped", "testsuite"):
        attributes.pop("message" if element.tag == "skipped" else "skipped", None)
    left_out = ("properties", "environment", "culture-info", "errors", "traits")
    return element.tag, attributes, [outline(child) for child in element if child.tag not in left_out]


@pytest.mark.parametrize("kind", ["JUnit", "nunit", "XUnit", "Sonar"])
def test_reports_have_the_plugins_elements_and_names(make_chart, tmp_path, kind):
    tests = [
        {"it": ODD, "asserts": [{"isKind": {"of": "Pod"}}]},
        {"it": "fails", "asserts": [{"isKind": {"of": f"{ODD}\x1b"}}]},
        {"it": "errs\x01", "values": ["none.yaml"], "asserts": [{"isKind": {"of": "Pod"}}]},
        {"it": "waits", "skip": {"reason": ODD}, "asserts": [{"isKind": {"of": "Pod"}}]},
    ]
    suite = json.dumps({"suite": "group/<pods>", "templates": ["pod.yaml"], "tests": tests})
    chart = make_chart(CHART | {"tests/a_test.yaml": suite.replace("\\u001b", "")})
    reports = []
    for program in PLUGIN, OURS:
        done = subprocess.run([*program, "-t", kind, "-o", "out/report.xml", chart], cwd=tmp_path, capture_output=True)
        reports.append((done.returncode, outline(ElementTree.parse(tmp_path / "out/report.xml").getroot())))
        assert b"Tests:       2 failed, 1 errored, 1 passed, 1 skipped, 4 total\n" in done.stdout
        make_chart({"tests/a_test.yaml": suite})
    assert reports[0] == reports[1] and b"\x1b" not in done.stdout


def test_output_has_a_fixed_order_over_charts_and_threads(make_chart, charthouse, tmp_path):
    slow = "kind: Pod\n{{ range until (int .Values.spin) }}{{ end }}"
    tests = [{"it": f"t{n}", "set": {"spin": (40 - n) * 5000}, "asserts": [{"isKind": {"of": "A"}}]} for n in range(40)]
    chart = make_chart({"templates/pod.yaml": slow, "tests/a_test.yaml": json.dumps({"tests": tests})})
    done = charthouse("unittest", chart, tmp_path / "none", chart)
    names = [line[3:] for line in done.stdout.splitlines() if line.startswith("\t- ")]
    assert names == [test["it"] for test in tests] * 2
    assert "Charts:      3 failed, 1 errored, 0 passed, 3 total" in done.stdout


def test_colour_and_rendered_files(make_chart, charthouse, tmp_path):
    done = charthouse("unittest", "--color", "-d", make_chart(CHART | PASSING), cwd=tmp_path)
    assert "\x1b[42;30m PASS " in done.stdout
    assert (tmp_path / ".debug/app/templates/pod.yaml").read_text() == "kind: Pod\nspec:\n  image: web:old\n"


def test_coverage_as_a_table_and_in_files(make_chart, charthouse, tmp_path):
    make_chart(CHART | PASSING)
    done = charthouse("unittest", "app", "--coverage-lcov", "a.info", "--coverage-cobertura", "a.xml", cwd=tmp_path)
    rows = [line.split() for line in done.stdout.splitlines() if "%" in line]
    assert rows == [
        "templates/_helpers.tpl 1/2 50.0% -".split(),
        "image 1/1 100.0% -".split(),
        "unused 0/1 0.0% - 4".split(),
        "templates/pod.yaml 4/5 80.0% 1/2 50.0% 5".split(),
        "All 5/7 71.4% 1/2 50.0%".split(),
    ]
    wanted = """TN: SF:app/templates/_helpers.tpl FN:1,image FN:4,unused FNDA:1,image FNDA:0,unused FNF:2 FNH:1
        BRF:0 BRH:0 DA:2,1 DA:4,0 LF:2 LH:1 end_of_record TN: SF:app/templates/pod.yaml FNF:0 FNH:0
        BRDA:4,0,0,0 BRDA:4,0,1,1 BRF:2 BRH:1 DA:1,1 DA:2,1 DA:3,1 DA:4,1 DA:5,0 LF:5 LH:4 end_of_record"""
    assert (tmp_path / "a.info").read_text().splitlines() == wanted.split()
    root = ElementTree.parse(tmp_path / "a.xml").getroot()
    assert [root.get(key) for key in ("lines-covered", "lines-valid", "branch-rate")] == ["5", "7", "0.5000"]
    assert root.find(".//class[@filename='app/templates/pod.yaml']/lines/line[@number='4']").attrib == {
        "number": "4",
        "hits": "1",
        "branch": "true",
        "condition-coverage": "50% (1/2)",
    }
    assert [method.get("line-rate") for method in root.iter("method")] == ["1.0000", "0.0000"]


def test_coverage_has_a_subchart_once_a_suite_names_it(make_chart):
    suite = "tests: [{template: charts/db/templates/a.yaml, asserts: [isKind: {of: Db}]}]"
    assert "charts/db/templates/a.yaml" in shown(make_chart, suite, "--coverage").output


@pytest.mark.parametrize(
    ("flag", "status"),
    [
        ("--min-coverage=71.4", 0),
        ("--min-coverage=72%", 1),
        ("--min-branch-coverage=50", 0),
        ("--min-branch-coverage=51", 1),
    ],
)
def test_a_minimum_fails_the_run(make_chart, flag, status):
    done = run(OURS, make_chart(CHART | PASSING), flag)
    assert done.status == status and ("low_coverage" in done.output) == bool(status)


def test_suggested_settings_make_tests_that_take_every_branch(make_chart, charthouse):
    template = """\
kind: Pod
{{- if and .Values.tls.enabled (eq .Values.mode "strict") }}
a: 1
{{- end }}
{{- if semverCompare ">=1.25" .Capabilities.KubeVersion.Version }}
b: 1
{{- end }}
{{- if .Capabilities.APIVersions.Has "policy/v1" }}
c: 1
{{- end }}
{{- if .Release.IsUpgrade }}
d: 1
{{- end }}
"""
    chart = make_chart({"values.yaml": "tls: {enabled: false}\nmode: lax\n", "templates/pod.yaml": template} | PASSING)
    settings = re.findall(r"One would with:\n((?:\t.*\n)+)", charthouse("unittest", chart, "--suggest-values").stdout)
    assert len(settings) == 4 and "mode: strict" in settings[0] and "capabilities" not in settings[0]
    tests = "".join("  - asserts: [isKind: {of: Pod}]\n" + text.replace("\t", "    ") for text in settings)
    done = charthouse("unittest", make_chart({"tests/b_test.yaml": f"tests:\n{tests}"}), "--min-branch-coverage=100")
    assert done.returncode == 0, done.stdout


def test_the_guide_shows_what_the_command_prints(charthouse, tmp_path):
    suite, printed = re.findall(r"```(?:yaml|text)\n(.*?)```", (ROOT / "docs/unittest.md").read_text(), re.S)
    charthouse("create", tmp_path / "shop")
    (tmp_path / "shop/tests/service_test.yaml").write_text(suite)
    assert printed in charthouse("unittest", "shop", cwd=tmp_path).stdout


def test_the_page_shows_templates_as_text(make_chart, charthouse, tmp_path):
    hostile = '# </table><script>alert(1)</script>&amp;\n{{ define "<img src=x>" }}a{{ end }}'
    chart = make_chart(CHART | PASSING | {'templates/<i a="b">.yaml': hostile})
    assert charthouse("unittest", chart, "--coverage-html", tmp_path / "page.html").returncode == 0
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed((tmp_path / "page.html").read_text())
    assert not tags & {"script", "img", "i"} and {hostile.split("\n")[0], "<img src=x>"} <= set(texts)


def test_watch_runs_again_after_each_change_and_only_then(make_chart, tmp_path):
    suite = "values: [../../outside.yaml]\ntemplates: [pod.yaml]\ntests: [{asserts: [notExists: {path: spec.debug}]}]"
    chart, outside, lines = make_chart(CHART | {"tests/a_test.yaml": suite}), tmp_path / "outside.yaml", queue.Queue()
    outside.write_text("debug: false\n")

    def next_run():
        return next(
            line for line in list(iter(lambda: lines.get(timeout=60), "Waiting for a change.\n")) if "Tests:" in line
        )

    with subprocess.Popen(
        [*OURS, "--watch", "-o", chart / "report.xml", chart], stdout=subprocess.PIPE, text=True
    ) as watch:
        threading.Thread(target=lambda: [lines.put(line) for line in watch.stdout], daemon=True).start()
        try:
            assert " 1 passed, 1 total" in next_run()
            outside.write_text("debug: true\n")
            assert " 0 passed, 1 total" in next_run()
            make_chart({"tests/b_test.yaml": PASSING["tests/a_test.yaml"]})
            assert " 1 passed, 2 total" in next_run()
            make_chart({"templates/pod.yaml": "kind: Pod\n"})
            assert " 2 passed, 2 total" in next_run()
            with pytest.raises(queue.Empty):
                lines.get(timeout=1)
        finally:
            watch.kill()
