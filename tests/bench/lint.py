"""Times whole runs of `helm lint` and `charthouse lint` on kube-prometheus-stack and ingress-nginx."""

import argparse
import shutil
import sys
from pathlib import Path

from template import NAMED, Row, find_charts, in_turns

RUNS = 15


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurer", help="measure.c, compiled")
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    options = parser.parse_args()
    programs = [shutil.which("helm") or sys.exit("helm is not on PATH"), str(options.tool.resolve())]
    charts = {name: path for name, path in find_charts(options.charts).items() if NAMED.search(name)}
    print("lint, whole process, default values")
    for name, path in charts.items():
        args = ["lint", str(path), "--kube-version", "1.34.0"]
        theirs, ours = in_turns(options.measurer, RUNS, *((1, [program, *args]) for program in programs))
        print(Row(name, theirs, ours, makes_keys=False))
    return 0 if charts else 1


if __name__ == "__main__":
    sys.exit(main())
