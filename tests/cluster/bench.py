"""Requests and time for a chart of 200 ConfigMaps, beside Helm's. It runs inside control_plane.py.

Usage: bench.py CHARTHOUSE
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from clients import Account, Program, create_namespace, derive_kubeconfig
from control_plane import PROGRAMS, TOOLS
from manifests import chart_of, config_map

ROUNDS = 3
ROWS = ("install", "upgrade with no change")
READS = ("get", "list", "watch")


def measure(path, chart, upgrade_flags):
    """The seconds, requests and writes of each row, in a new namespace."""
    admin = Program(PROGRAMS / "kubectl", Path(os.environ["CHARTHOUSE_TEST_KUBECONFIG"]))
    namespace = create_namespace(admin)
    user = Account(admin.using(derive_kubeconfig(admin.kubeconfig, namespace)), namespace, cluster_wide=True)
    for command in (["install"], ["upgrade", *upgrade_flags]):
        start = time.perf_counter()
        Program(path, user.kubeconfig).ok(*command, "app", chart)
        seconds, requests = time.perf_counter() - start, user.requests()
        yield seconds, len(requests), sum(verb not in READS for verb, _ in requests)


def main():
    programs = {TOOLS / "helm/bin/helm": [], Path(sys.argv[1]).resolve(): ["--skip-unchanged"]}
    with tempfile.TemporaryDirectory() as folder:
        chart = chart_of(folder, *(config_map(f"map-{number}", key="value") for number in range(200)))
        rounds = [[list(measure(path, chart, flags)) for path, flags in programs.items()] for _ in range(ROUNDS)]
    print("| 200 ConfigMaps | Helm | Charthouse | faster |\n|---|---|---|---|")
    for row, title in enumerate(ROWS):
        samples = ([results[program][row] for results in rounds] for program in range(len(programs)))
        helm, ours = ([statistics.median(figure) for figure in zip(*each, strict=True)] for each in samples)
        cells = (f"{seconds:.3f} s, {requests} requests, {writes} writes" for seconds, requests, writes in (helm, ours))
        print(f"| {title} | {' | '.join(cells)} | {helm[0] / ours[0]:.1f}x |")


if __name__ == "__main__":
    main()
