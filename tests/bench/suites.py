"""Times whole runs of helm-unittest and `charthouse unittest` on public suites, and what coverage adds."""

import argparse
import statistics
import sys
import tarfile
import tempfile
from pathlib import Path

from template import Row, in_turns

FLAGS = ["-f", "tests/**/*_test.yaml", "-f", "unittests/**/*.yaml", "--with-subchart=false"]
OUR_RUNS = 5
WANTED_MEAN, WANTED_ON_TRAEFIK, MOST_FOR_COVERAGE = 20, 40, 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurer", help="measure.c, compiled")
    parser.add_argument("tool", type=Path)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("suites", type=Path, metavar="SUITES")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("unit tests, whole process; helm is helm-unittest")
    rows, costs_of_coverage = [], []
    for archive in sorted(options.suites.glob("*.tgz")):
        with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive) as opened:
            opened.extractall(scratch, filter="data")
            args = [*FLAGS, str(next(Path(scratch).iterdir()))]
            tool = [str(options.tool.resolve()), "unittest", *args]
            turns = [(1, [str(options.plugin.resolve()), *args]), (OUR_RUNS, tool), (OUR_RUNS, [*tool, "--coverage"])]
            theirs, ours, counted = in_turns(options.measurer, options.rounds, *turns)
        rows.append(Row(archive.stem, theirs, ours, makes_keys=False))
        costs_of_coverage.append(counted.milliseconds / ours.milliseconds)
        print(f"{rows[-1]}   coverage {costs_of_coverage[-1]:.2f}x the time", flush=True)
    mean = statistics.geometric_mean(row.ratio for row in rows)
    print(f"  geometric mean {mean:.1f}x; wanted {WANTED_MEAN}x, and {WANTED_ON_TRAEFIK}x on Traefik")
    is_fast = mean >= WANTED_MEAN and all(row.ratio >= WANTED_ON_TRAEFIK for row in rows if "traefik" in row.name)
    return 0 if is_fast and max(costs_of_coverage) <= MOST_FOR_COVERAGE else 1


if __name__ == "__main__":
    sys.exit(main())
