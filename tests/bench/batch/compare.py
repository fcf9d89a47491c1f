"""Prints how much faster one call renders a batch on all cores than on one, and than a process for each render.

Each surface has a program that takes CHART and COUNT, and prints the seconds of one call. The command is timed as a
whole process. The cores are chosen from outside, so no runtime has a hidden helper. Separate processes, which share
nothing but their code, show what the machine's cores can give.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ALL_CORES = os.sched_getaffinity(0)
ONE_CORE = {min(ALL_CORES)}
ENVIRONMENT = os.environ | {"KUBECONFIG": os.devnull}


def reported_seconds(*command: str | Path) -> float:
    return float(subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, check=True).stdout)


def seconds_apart(program: Path, chart: Path, count: int) -> float:
    """The time of a batch that is divided among the cores, with a process on each."""
    cores = os.sched_getaffinity(0)
    command: list[str | Path] = [program, chart, str(count // len(cores))]
    with ThreadPoolExecutor(len(cores)) as pool:
        return statistics.mean(pool.map(lambda core: on_cores({core}, partial(reported_seconds, *command)), cores))


def whole_seconds(*commands: Sequence[str | Path]) -> float:
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def on_cores(cores: set[int], measure: Callable[[], float]) -> float:
    os.sched_setaffinity(0, cores)
    try:
        return measure()
    finally:
        os.sched_setaffinity(0, ALL_CORES)


def compare(programs: Path, tool: Path, chart: Path, count: int, rounds: int, listing: Path) -> None:
    pairs = [(f"r{number}", f"nameOverride=n{number}") for number in range(count)]
    releases = [{"name": name, "chart": str(chart), "set": value} for name, value in pairs]
    listing.write_text(json.dumps({"releases": releases}))
    surfaces: dict[str, Callable[[], float]] = {
        "Rust": partial(reported_seconds, programs / "rust", chart, str(count)),
        "C": partial(reported_seconds, programs / "c", chart, str(count)),
        "Go": partial(reported_seconds, programs / "go", chart, str(count)),
        "Python": partial(reported_seconds, sys.executable, Path(__file__).with_name("batch.py"), chart, str(count)),
        "command": partial(whole_seconds, [tool, "template", "--releases", listing]),
        "apart": partial(seconds_apart, programs / "rust", chart, count),
    }
    singly = whole_seconds(*((tool, "template", name, chart, "--set", value) for name, value in pairs))
    print(f"{chart.parent.name}: a process each, one after another, takes {singly:.2f} s")
    for surface, measure in surfaces.items():
        turns = [(on_cores(ONE_CORE, measure), measure()) for _ in range(rounds)]
        one, every = (statistics.median(times) for times in zip(*turns, strict=True))
        gain = statistics.median(alone / together for alone, together in turns)
        ratios = f"{gain:4.2f}x one core, {singly / every:5.1f}x a process each"
        print(f"  {surface:8} one core {one:6.3f} s   all cores {every:6.3f} s   {ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="a folder with the programs rust, c and go")
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"{options.count} renders with different values in one call, on {len(ALL_CORES)} cores")
    with tempfile.TemporaryDirectory() as folder:
        for chart in options.charts:
            listing = Path(folder, "releases.yaml")
            compare(options.programs, options.tool.resolve(), chart.resolve(), options.count, options.rounds, listing)


if __name__ == "__main__":
    main()
