"""Times what Python adds to a render of kube-prometheus-stack: its parsed objects, and its source map."""

import statistics
import sys
import time
from collections.abc import Callable

import charthouse

ROUNDS = 31


def main(archive: str) -> None:
    chart = charthouse.Chart.load(archive)
    jobs: dict[str, Callable[[], object]] = {
        "the manifest": lambda: chart.render().manifest,
        "the parsed objects": lambda: chart.render().objects,
        "the source map": lambda: chart.source_map().lines,
    }
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append((time.perf_counter() - start) * 1000)
    print("from Python, a loaded chart, each with its render")
    render = statistics.median(times["the manifest"])
    for name, own in times.items():
        print(f"  {name:20} {statistics.median(own):6.1f} ms, {statistics.median(own) / render:.1f} renders")


if __name__ == "__main__":
    main(sys.argv[1])
