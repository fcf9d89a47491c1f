"""Times whole runs of `helm template` and `charthouse template` with default values, and prints the ratios.

CHARTS holds charts: archives, chart folders, or folders with a chart.tgz. Each time is the median of several runs.
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ENVIRONMENT = {"KUBECONFIG": os.devnull, "TZ": "UTC", "HOME": os.environ.get("HOME", "/")}
NAMED = re.compile(r"kube-prometheus-stack|ingress-nginx")
# Below the work of one RSA key or bcrypt hash, and far above that of any render without one.
WORK_WITHOUT_KEYS = 750_000


@dataclass
class Cost:
    milliseconds: float
    mebibytes: float


@dataclass
class Row:
    name: str
    helm: Cost
    ours: Cost
    makes_keys: bool

    @property
    def ratio(self) -> float:
        return self.helm.milliseconds / self.ours.milliseconds

    def __str__(self) -> str:
        helm, ours = self.helm, self.ours
        return (
            f"  {self.name:48} helm {helm.milliseconds:7.1f} ms {helm.mebibytes:4.0f} MiB"
            f"   ours {ours.milliseconds:7.2f} ms {ours.mebibytes:5.1f} MiB"
            f"   {self.ratio:5.1f}x faster, {ours.mebibytes / helm.mebibytes:.2f} of the memory"
        )


def measure(measurer: str, runs: int, command: list[str]) -> Cost | None:
    """None if the command fails."""
    done = subprocess.run([measurer, str(runs), *command], env=ENVIRONMENT, capture_output=True, text=True, check=True)
    statuses, times, peaks = zip(*(map(int, line.split()) for line in done.stdout.splitlines()), strict=True)
    return None if any(statuses) else Cost(statistics.median(times) / 1000, statistics.median(peaks) / 1024)


def in_turns(measurer: str, rounds: int, *turns: tuple[int, list[str]]) -> list[Cost]:
    """The cost of each command, run so many times a round. A machine whose speed drifts then slows all alike."""
    costs = [
        [measure(measurer, runs, command) or sys.exit(f"{shlex.join(command)} fails") for runs, command in turns]
        for _ in range(rounds)
    ]
    return [
        Cost(statistics.median(cost.milliseconds for cost in own), statistics.median(cost.mebibytes for cost in own))
        for own in zip(*costs, strict=True)
    ]


def makes_keys(command: list[str]) -> bool:
    """Whether a render reads an RSA key or a bcrypt hash, which the work limit tells by their cost."""
    limited = [*command, "--skip-schema-validation", "--limit", f"work={WORK_WITHOUT_KEYS}"]
    return subprocess.run(limited, env=ENVIRONMENT, capture_output=True).returncode != 0


def find_charts(folder: Path) -> dict[str, Path]:
    candidates = {path.name: path / "chart.tgz" if (path / "chart.tgz").exists() else path for path in folder.iterdir()}
    return {
        name: path
        for name, path in sorted(candidates.items())
        if path.suffix == ".tgz" or (path / "Chart.yaml").exists()
    }


def summarise(title: str, rows: list[Row]) -> None:
    if rows:
        mean = statistics.geometric_mean(row.ratio for row in rows)
        print(f"{title}: {mean:.1f}x faster (geometric mean of {len(rows)}); the lowest ratios:")
        print(*sorted(rows, key=lambda row: row.ratio)[:3], sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurer", help="measure.c, compiled")
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    parser.add_argument("--only", default="", help="time the charts whose name matches this regex")
    parser.add_argument("--all", action="store_true", help="print each chart")
    options = parser.parse_args()
    helm, tool = shutil.which("helm") or sys.exit("helm is not on PATH"), str(options.tool.resolve())
    rows, refused = [], 0
    for name, path in find_charts(options.charts).items():
        if not re.search(options.only, name):
            continue
        args = ["template", "r", str(path), "--kube-version", "1.34.0"]
        if not measure(options.measurer, 1, [tool, *args]):
            refused += 1
            continue
        has_keys = makes_keys([tool, *args])
        # The time of a prime search varies widely, so it takes more runs.
        rounds, our_runs = (15, 1) if has_keys else (21, 3) if NAMED.search(name) else (3, 3)
        theirs, ours = in_turns(options.measurer, rounds, (1, [helm, *args]), (our_runs, [tool, *args]))
        rows.append(Row(name, theirs, ours, has_keys))
    print(f"template, whole process, default values ({refused} charts need values and are left out)")
    print(*(row for row in rows if options.all or NAMED.search(row.name)), sep="\n")
    summarise("All charts", rows)
    summarise("Charts that make no RSA key or bcrypt hash", [row for row in rows if not row.makes_keys])
    summarise("Charts that do", [row for row in rows if row.makes_keys])
    return 0 if rows else 1


if __name__ == "__main__":
    sys.exit(main())
