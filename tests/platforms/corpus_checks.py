"""Each platform renders the charts in CHARTS to the bytes that this machine's command does."""

import os
from pathlib import Path

import pytest

FLAGS = ["--kube-version=1.34.0", "--seed=7", "--include-crds", "--offline"]


@pytest.fixture(scope="session")
def expected(charthouse):
    """For each case its arguments, and the status and output of the command."""
    cases = []
    for chart in sorted(Path(os.environ["CHARTS"]).resolve().glob("*/chart.tgz")):
        cases += [[chart], *([chart, "-f", values] for values in sorted(chart.parent.glob("*.yaml")))]
    cases = [["template", "r", *case, *FLAGS] for case in cases[:: int(os.environ.get("EVERY", 1))]]
    outcomes = [(case, done.returncode, done.stdout) for case in cases for done in [charthouse(*case, text=False)]]
    assert sum(status == 0 for _, status, _ in outcomes) > len(cases) / 2
    return outcomes


def test_the_corpus(machine, command, expected):
    def differs(case, status, output):
        done = machine.run(command, *case)
        return (done.returncode, done.stdout) != (status, output)

    assert [case for case, status, output in expected if differs(case, status, output)] == []
