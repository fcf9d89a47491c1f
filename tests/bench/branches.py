"""How much of each chart `lint --all-branches` reaches, and the processor time that it takes."""

import argparse
import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path

from template import NAMED


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    parser.add_argument("--every", type=int, default=1, help="take only every nth chart, and the named ones")
    options = parser.parse_args()
    rows = []
    print("lint --all-branches, processor time of the whole process")
    for number, chart in enumerate(sorted(options.charts.glob("*/chart.tgz"))):
        is_named = NAMED.search(chart.parent.name)
        if number % options.every and not is_named:
            continue
        flags, start = ["--all-branches", "--offline", "--kube-version", "1.34.0", "-o", "json"], processor_time()
        result = json.loads(subprocess.run([options.tool, "lint", chart, *flags], capture_output=True).stdout)
        shares = [result["coverage"][part] for part in ("lines", "branches")]
        lines, branches = (100 * it["reached"] / it["total"] if it["total"] else 100.0 for it in shares)
        rows.append((lines, branches, processor_time() - start))
        if is_named:
            print(f"{chart.parent.name}: {lines:.1f}% of lines, {branches:.1f}% of branches, {rows[-1][2]:.2f} s")
    lines, branches, seconds = (statistics.median(column) for column in zip(*rows, strict=True))
    print(f"median of {len(rows)} charts: {lines:.1f}% of lines, {branches:.1f}% of branches, {seconds:.2f} s")
    print(f"{sum(row[0] >= 90 for row in rows)} have 90% of their lines reached;", end=" ")
    print(f"the slowest takes {max(row[2] for row in rows):.1f} s")
    return 0 if lines >= 90 else 1


if __name__ == "__main__":
    sys.exit(main())
