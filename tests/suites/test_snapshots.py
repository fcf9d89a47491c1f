"""Snapshot files: the same bytes as helm-unittest's, and none lost."""

import os
import resource
import signal

import pytest
from verdicts import OURS, agreed, run

FILE = "tests/__snapshot__/a_test.yaml.snap"
TEMPLATES = {
    "templates/a.yaml": "kind: {{ .Values.kind | default `A` }}\n{{ if .Values.fail }}{{ fail `no` }}{{ end }}"
}


def suite(*tests):
    return "tests:\n" + "".join(f"  - {{{test}, asserts: [matchSnapshot: {{}}]}}\n" for test in tests)


def stored(**kinds):
    return "".join(f"{name}:\n  1: |\n    kind: {kind}\n" for name, kind in kinds.items())


def test_odd_values_and_names_are_written_and_read_alike(make_chart):
    template = r"""
texts: ["yes", "1.0", "", " a", "a: b", "é😀", "\n\nlate", " indented\nblock\n", "trailing \nspace", "tab\there", "\e"]
numbers: [1.50, 1e6, 1e21, 0x10, -0.000001, .inf, 9223372036854775808]
keys: {a10: 1, a9: 2, B: 3, _: 4, "1": 5, "": 6}
typed: {443: "\nkept", 80: b}
times: [2020-01-02, "2020-01-02", 2020-01-02t03:04:05.600+01:00]
empty: [{}, [], null, [[]]]
long: {{ repeat 30 "word " }}
merged: {<<: {a: 1, b: 1}, b: 2}
"""
    names = ["it: 'a: b'", "it: '10'", "it: '9'", 'it: "two\\nlines"', "it: " + "long " * 40, "it: ''"]
    files = {"templates/a.yaml": template, "tests/a_test.yaml": suite(*names)}
    theirs, ours = agreed(make_chart(files))
    assert ours.snapshots[f"app/{FILE}"].decode() == theirs.snapshots[f"app/{FILE}"].decode()
    _, again = agreed(make_chart({FILE: theirs.snapshots[f"app/{FILE}"]}))
    assert again.status == 0 and again.snapshots == theirs.snapshots and "written" not in again.output


@pytest.mark.parametrize(
    ("flags", "status", "wanted"), [([], 1, stored(new="A", old="B")), (["-u"], 0, stored(new="A", old="A"))]
)
def test_a_snapshot_that_differs_stays_until_it_is_updated(make_chart, flags, status, wanted):
    chart = make_chart(TEMPLATES | {"tests/a_test.yaml": suite("it: old", "it: new"), FILE: stored(gone="C", old="B")})
    theirs, ours = agreed(chart, *flags)
    assert ours.status == status and ours.snapshots == theirs.snapshots == {f"app/{FILE}": wanted.encode()}
    assert ("-kind: B" in ours.output or "kind: B" in ours.output) == (status == 1)


@pytest.mark.parametrize("flags", [[], ["-u"], ["--failfast"], ["--failfast", "-u"]])
def test_snapshots_of_tests_that_did_not_run_stay(make_chart, flags):
    first = suite("it: added", "it: skipped, skip: {reason: later}", "it: broken, set: {fail: true}", "it: later")
    before = {"broken": "A", "later": "A", "other": "A", "skipped": "A"}
    files = {"tests/a_test.yaml": f"{first}---\n{suite('it: other')}", FILE: stored(**before)}
    assert run(OURS, make_chart(TEMPLATES | files), *flags).snapshots == {
        f"app/{FILE}": stored(added="A", **before).encode()
    }


def test_a_file_with_a_merge_conflict_is_named_and_left_alone(make_chart):
    text = f"<<<<<<< ours\n{stored(one='A')}=======\n{stored(one='B')}>>>>>>> theirs\n"
    done = run(OURS, make_chart(TEMPLATES | {"tests/a_test.yaml": suite("it: one"), FILE: text}), "-u")
    assert done.status == 1 and f"--> app/{FILE}:" in done.output
    assert done.snapshots == {f"app/{FILE}": text.encode()}


def test_a_write_that_fails_leaves_the_old_file(make_chart, charthouse):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30, 30))

    chart = make_chart(TEMPLATES | {"tests/a_test.yaml": suite("it: one", "it: two"), FILE: stored(one="B")})
    done = charthouse("unittest", "-u", chart, preexec_fn=fill_disk)
    assert done.returncode == 1 and "cannot write" in done.stdout
    assert [path.read_text() for path in (chart / FILE).parent.iterdir()] == [stored(one="B")]


def test_an_update_keeps_a_link_and_the_mode(make_chart, charthouse):
    chart = make_chart(TEMPLATES | {"tests/a_test.yaml": suite("it: one"), "tests/__snapshot__/real": stored(one="B")})
    real = chart / "tests/__snapshot__/real"
    real.chmod(0o600)
    os.symlink("real", chart / FILE)
    assert charthouse("unittest", "-u", chart).returncode == 0
    assert (chart / FILE).is_symlink() and real.read_text() == stored(one="A") and real.stat().st_mode & 0o777 == 0o600


def test_a_snapshot_id_names_a_file_in_the_same_folder(make_chart):
    files = {"tests/a_test.yaml": f"snapshotId: blue\n{suite('it: one')}"}
    theirs, ours = agreed(make_chart(TEMPLATES | files))
    assert list(ours.snapshots) == list(theirs.snapshots) == ["app/tests/__snapshot__/a_test.yaml_blue.snap"]
    files = {"tests/a_test.yaml": f"snapshotId: /../../../blue\n{suite('it: one')}"}
    assert list(run(OURS, make_chart(files)).snapshots) == list(theirs.snapshots)


def test_a_suite_without_snapshots_writes_nothing(make_chart, charthouse):
    chart = make_chart(TEMPLATES | {"tests/a_test.yaml": "tests: [{asserts: [isKind: {of: A}]}]"})
    assert charthouse("unittest", chart).returncode == 0
    assert os.listdir(chart / "tests") == ["a_test.yaml"]
