"""Times whole runs of `helm lint` and `charthouse lint` on two large charts, and on one that makes keys."""

import argparse
import shutil
import sys
from pathlib import Path

from template import NAMED, Row, find_charts, in_turns

RUNS = 15
WITH_KEYS = "harbor--harbor"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurer", help="measure.c, compiled")
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    options = parser.parse_args()
    programs = [shutil.which("helm") or sys.exit("helm is not on PATH"), str(options.tool.resolve())]
    charts = {
        name: path for name, path in find_charts(options.charts).items() if NAMED.search(name) or name == WITH_KEYS
    }
    print("lint, whole process, default values")
    for name, path in charts.items():
        args = ["lint", str(path), "--kube-version", "1.34.0"]
        theirs, ours = in_turns(options.measurer, RUNS, *((1, [program, *args]) for program in programs))
        print(Row(name, theirs, ours, makes_keys=name == WITH_KEYS))
        [diff] = in_turns(options.measurer, RUNS, (1, [programs[1], "diff", "local", str(path), "--new-set=note=a"]))
        print(f"    its diff local takes {diff.milliseconds:.1f} ms")
    return 0 if charts else 1


if __name__ == "__main__":
    sys.exit(main())
