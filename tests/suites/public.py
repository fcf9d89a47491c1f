"""Compares each test's verdict with helm-unittest's: on public suites, on seeded mutations of their templates, and on
the plugin's own test charts.

Usage: public.py FOLDER_OF_ARCHIVES [MUTANTS_OF_EACH_CHART [SEED]]
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from verdicts import OURS, PLUGIN, differences, run

FLAGS = ["-f", "tests/**/*_test.yaml", "-f", "unittests/**/*.yaml", "--with-subchart=false"]
PLUGIN_MODULE = "github.com/helm-unittest/helm-unittest@v1.1.2"
# The plugin is slow, so a mutant runs only some suite files.
SUITES_OF_A_MUTANT = 2
EDITS_OF_A_MUTANT = 3

MUTATIONS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\bif (?!not\b)([$.][\w.]+) ?(-?}})", r"if not \1 \2"),
    (r"\bif not ", "if "),
    (r"\((and|or) ", lambda found: "(or " if found[1] == "and" else "(and "),
    (r"\bif and ", "if or "),
    (r"\beq ", "ne "),
    (r"indent (\d+)", lambda found: f"indent {int(found[1]) + 2}"),
    (r" \| quote", ""),
    (r"(\.Values\.\w+)", r"\1x"),
    (r"(?m)^( *[\w./-]+: [^{\n]+)$", r"\1x"),
    (r"(?m)^( *[\w./-]+: [^\n]+\n)", r"\1\1"),
    (r"(?m)^ *[\w./-]+: [^\n]+\n", ""),
    (r'(?m)^( *- "?--[^\n]+\n)', ""),
    (r'(fail |required )"', r'\1"x'),
]


def unpack(archives: Path, folder: Path) -> list[Path]:
    for archive in sorted(archives.glob("*.tgz")):
        with tarfile.open(archive) as opened:
            opened.extractall(folder / archive.stem, filter="data")
    charts = sorted(path.parent for path in folder.glob("*/*/Chart.yaml"))
    assert charts, f"{archives} has no archives of charts"
    return charts


class Comparison:
    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self.runs = 0
        self.differences = 0

    def add(self, name: str, chart: Path, flags: list[str]) -> None:
        theirs, ours = run(PLUGIN, chart, *flags), run(OURS, chart, *flags)
        found = differences(theirs, ours)
        print("".join(f"{name}: {line}\n" for line in found), end="", flush=True)
        self.verdicts.update(verdict for *_, verdict in theirs.verdicts)
        self.runs += 1
        self.differences += len(found)

    def __str__(self) -> str:
        return f"{self.runs} runs, {self.verdicts.total()} tests {dict(self.verdicts)}, {self.differences} differences"


def mutate(chart: Path, chance: random.Random) -> tuple[str, list[str]]:
    """Edits templates that some suites name. Returns what was done, and the flags that run those suites."""
    suites = sorted([*chart.glob("tests/**/*_test.yaml"), *chart.glob("unittests/**/*.yaml")])
    suites = chance.sample(suites, min(SUITES_OF_A_MUTANT, len(suites)))
    named = "".join(suite.read_text() for suite in suites)
    templates = sorted(path for path in (chart / "templates").rglob("*") if path.is_file())
    chosen = [path for path in templates if str(path.relative_to(chart / "templates")) in named] or templates
    chosen += [path for path in templates if path.name.startswith("_")][:2]
    edits: list[str] = []
    while len(edits) < EDITS_OF_A_MUTANT:
        path, (pattern, replacement) = chance.choice(chosen), chance.choice(MUTATIONS)
        text = path.read_text()
        if places := list(re.finditer(pattern, text)):
            found = chance.choice(places)
            new = found.expand(replacement) if isinstance(replacement, str) else replacement(found)
            path.write_text(text[: found.start()] + new + text[found.end() :])
            edits.append(f"{path.name}:{text.count(chr(10), 0, found.start()) + 1} {found[0]!r} to {new!r}")
    flags = [word for suite in suites for word in ("-f", str(suite.relative_to(chart)))]
    return ", ".join(edits), [*flags, "--with-subchart=false"]


def own_charts() -> list[Path]:
    listing = subprocess.run(["go", "mod", "download", "-json", PLUGIN_MODULE], check=True, stdout=subprocess.PIPE)
    return sorted(Path(json.loads(listing.stdout)["Dir"], "test/data/v3").iterdir())


def main(archives: str, mutants: str = "10", seed: str = "1") -> None:
    public, mutated, own = Comparison(), Comparison(), Comparison()
    for chart in own_charts():
        own.add(chart.name, chart, ["-f", "tests/**/*_test.yaml", "--chart-tests-path", "tests-chart"])
        if (chart / "tests_failed").exists():
            for suite in sorted(chart.glob("tests_failed/*_test.yaml")):
                own.add(f"{chart.name} {suite.name}", chart, ["-f", f"tests_failed/{suite.name}"])
    print(f"the plugin's charts: {own}")
    with tempfile.TemporaryDirectory() as scratch:
        for chart in unpack(Path(archives), Path(scratch, "public")):
            public.add(chart.name, chart, FLAGS)
            for number in range(int(mutants)):
                copy = shutil.copytree(chart, Path(scratch, "mutant", chart.name))
                edits, flags = mutate(copy, random.Random(f"{seed} {chart.name} {number}"))
                mutated.add(f"{chart.name} with {edits}", copy, flags)
                shutil.rmtree(copy)
    print(f"public charts: {public}\nmutants: {mutated}")
    sys.exit(1 if public.differences + mutated.differences + own.differences else 0)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
