"""Requests and time for a chart of 200 ConfigMaps beside Helm's, and what ten times the size costs. It runs inside
control_plane.py.

Usage: bench.py CHARTHOUSE
"""

import operator
import os
import statistics
import subprocess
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


def new_user():
    """An account whose kubeconfig names a new namespace."""
    admin = Program(PROGRAMS / "kubectl", Path(os.environ["CHARTHOUSE_TEST_KUBECONFIG"]))
    namespace = create_namespace(admin)
    return Account(admin.using(derive_kubeconfig(admin.kubeconfig, namespace)), namespace, cluster_wide=True)


def measure(path, chart, upgrade_flags):
    """The seconds, requests and writes of each row."""
    user = new_user()
    for command in (["install"], ["upgrade", *upgrade_flags]):
        start = time.perf_counter()
        Program(path, user.kubeconfig).ok(*command, "app", chart)
        seconds, requests = time.perf_counter() - start, user.requests()
        yield seconds, len(requests), sum(verb not in READS for verb, _ in requests)


def cost(program, *args):
    """The seconds, processor seconds and peak memory of a command."""
    start = time.perf_counter()
    with program.start(*args, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, args
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def with_objects(path, folder, count):
    program = Program(path, new_user().kubeconfig)
    old, new = (chart_of(folder, *(config_map(f"map-{n}", key=text) for n in range(count))) for text in "ab")
    yield "install --wait", cost(program, "install", "app", old, "--wait")
    yield "upgrade", cost(program, "upgrade", "app", new)
    yield "upgrade --skip-unchanged", cost(program, "upgrade", "app", new, "--skip-unchanged")
    yield "status", cost(program, "status", "app")
    yield "uninstall --wait", cost(program, "uninstall", "app", "--wait")


def with_releases(path, folder, count):
    program = Program(path, new_user().kubeconfig)
    chart = chart_of(folder, *(config_map(f"{{{{ .Release.Name }}}}-{n}") for n in range(4)))
    for number in range(count):
        program.ok("install", f"app-{number}", chart)
    yield "install", cost(program, "install", "app", chart)
    yield "upgrade --skip-unchanged", cost(program, "upgrade", "app", chart, "--skip-unchanged")
    yield "list", cost(program, "list")


def print_growth(path):
    print("\n| ten times the size | command | time | processor time | memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for run, usual, noun in ((with_objects, 200, "objects"), (with_releases, 20, "releases")):
            rounds = [[dict(run(path, folder, count)) for count in (usual, usual * 10)] for _ in range(ROUNDS)]
            for command in rounds[0][0]:
                growths = (map(operator.truediv, large[command], small[command]) for small, large in rounds)
                ratios = " | ".join(f"{statistics.median(figure):.1f}x" for figure in zip(*growths, strict=True))
                print(f"| {usual} to {usual * 10} {noun} | `{command}` | {ratios} |")


def print_comparison(path):
    programs = {TOOLS / "helm-4/bin/helm": [], path: ["--skip-unchanged"]}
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
    print_comparison(Path(sys.argv[1]).resolve())
    print_growth(Path(sys.argv[1]).resolve())
