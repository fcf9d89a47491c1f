"""Runs helm-unittest or the command on a chart, and reads each test's verdict from the JUnit report."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = [str(Path(os.environ.get("TOOLS", ROOT / ".tools"), "helm-unittest/bin/helm-unittest").resolve())]
OURS = [str(Path(os.environ.get("CHARTHOUSE", ROOT / "target/release/charthouse")).resolve()), "unittest"]


@dataclass
class Run:
    status: int
    output: str
    verdicts: list[tuple[str, str, str]]
    """The suite's name, the test's name, and one of passed, failure, error and skipped."""
    snapshots: dict[str, bytes]


def run(program: list[str], chart: Path, *flags: str) -> Run:
    """Runs on a copy of the chart, as both programs write snapshots."""
    assert Path(program[0]).exists(), f"{program[0]} is missing: run `make test`"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (shutil.copytree if chart.is_dir() else shutil.copyfile)(chart, folder / chart.name)
        for path in folder.rglob("*"):
            path.chmod(path.stat().st_mode | 0o200)
        command = [*program, *flags, "-t", "JUnit", "-o", "report.xml", chart.name]
        environment = {name: value for name, value in os.environ.items() if "HELM_" not in name}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode in (0, 1) and (folder / "report.xml").exists(), done.stdout + done.stderr
        verdicts = [
            (suite.attrib["name"], test.attrib["name"], next((child.tag for child in test), "passed"))
            for suite in ElementTree.parse(folder / "report.xml").getroot()
            for test in suite.iter("testcase")
        ]
        snapshots = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.snap")}
        return Run(done.returncode, done.stdout, verdicts, snapshots)


def differences(theirs: Run, ours: Run) -> list[str]:
    """The plugin takes subcharts and rendered suites in any order, and does not report a file that it cannot read."""
    left, right = sorted(theirs.verdicts), sorted(found for found in ours.verdicts if not is_unread(found))
    found = [f"the exit status is {ours.status}, not {theirs.status}"] * (ours.status != theirs.status)
    if [test[:2] for test in left] != [test[:2] for test in right]:
        return [*found, f"{len(right)} tests ran, not {len(left)}: {sorted(set(left) ^ set(right))[:5]}"]
    pairs = zip(left, right, strict=True)
    return found + [
        f"{suite}: {test}: {own}, not {wanted}" for (suite, test, wanted), (*_, own) in pairs if own != wanted
    ]


def is_unread(verdict: tuple[str, str, str]) -> bool:
    return verdict[0] == "" and verdict[1].endswith(".yaml") and verdict[2] == "error"


def agreed(chart: Path, *flags: str) -> tuple[Run, Run]:
    """The runs of the plugin and of the command, which must have the same verdicts."""
    theirs, ours = run(PLUGIN, chart, *flags), run(OURS, chart, *flags)
    found = differences(theirs, ours)
    assert not found, "\n".join(found[:40]) + (ours.output[:3000] if len(found) < 3 else "")
    return theirs, ours
