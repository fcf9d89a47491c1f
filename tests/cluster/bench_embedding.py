"""What a controller pays for handles and watches, and a test for a cluster in memory. It runs inside control_plane.py.

Usage: bench_embedding.py GO_WATCHER [RELEASES]
"""

import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import charthouse
from clients import Program, create_namespace
from control_plane import PROGRAMS
from kube_api import Api
from manifests import config_map, thing

ROOT = Path(__file__).resolve().parents[2]
NAMESPACES, DELETIONS = 10, 20
MOST_THREADS, MOST_DESCRIPTORS = 16, 100
NAME = "{{ .Release.Name }}"
OBJECTS = [
    config_map(NAME, text="one"),
    thing("v1", "ServiceAccount", NAME),
    thing("policy/v1", "PodDisruptionBudget", NAME, spec={"minAvailable": 0}),
]
CHART = charthouse.Chart.from_files(
    {"all.yaml": "\n---\n".join(f"# object\n{json.dumps(each)}" for each in OBJECTS)},
    metadata=charthouse.Metadata(name="app", version="1.0.0"),
)


def holdings(pid):
    return [len(os.listdir(f"/proc/{pid}/{part}")) for part in ("task", "fd")]


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def report_handles():
    hello = charthouse.Chart.load(ROOT / "examples/charts/hello")
    starts = [milliseconds(charthouse.Cluster.in_memory) for _ in range(50)]
    installs = [
        milliseconds(lambda: charthouse.Cluster.in_memory().install(hello, "web", wait=True)) for _ in range(50)
    ]
    print(f"A cluster in memory starts in {statistics.median(starts):.2f} ms, the first in {starts[0]:.2f} ms.")
    print(f"With an install of hello that waits, it takes {statistics.median(installs):.1f} ms.")
    time.sleep(1)
    before = holdings("self")[0]
    handles = [charthouse.Cluster.connect() for _ in range(100)]
    print(f"{len(handles)} handles add {holdings('self')[0] - before} threads.\n")


async def ensure(releases):
    cluster, turns = await charthouse.AsyncCluster.connect(), asyncio.Semaphore(8)

    async def one(namespace, name):
        async with turns:
            await cluster.upgrade(CHART, name, namespace=namespace, install=True, skip_unchanged=True)

    await asyncio.gather(*(one(*release.split("/")) for release in releases))


def delete(api, release, plural):
    namespace, name = release.split("/")
    api.call("DELETE", f"/api/v1/namespaces/{namespace}/{plural}/{name}")


def measure(title, process, api, releases, victims):
    peak = [0, 0]

    def sample():
        with suppress(OSError):
            while process.poll() is None:
                peak[:] = map(max, peak, holdings(process.pid))
                time.sleep(0.01)

    threading.Thread(target=sample, daemon=True).start()
    # Each release lacks its account, so its watch runs once it has said so.
    waiting, start = {f"{release} ServiceAccount missing\n" for release in releases}, time.monotonic()
    while waiting:
        line = process.stdout.readline()
        assert line, "the watcher has ended"
        waiting.discard(line)
    started, delays = time.monotonic() - start, []
    for release in victims:
        start = time.monotonic()
        delete(api, release, "configmaps")
        while (line := process.stdout.readline()) != f"{release} ConfigMap missing\n":
            assert line, "the watcher has ended"
        delays.append((time.monotonic() - start) * 1000)
    deletion = f"{statistics.median(delays):.0f} ms, {max(delays):.0f} ms"
    print(f"| {title} | {peak[0]} | {peak[1]} | {started:.1f} s | {deletion} |")
    assert peak[0] <= MOST_THREADS and peak[1] <= MOST_DESCRIPTORS, "the watches take too much"


def main():
    kubeconfig, count = Path(os.environ["CHARTHOUSE_TEST_KUBECONFIG"]), int(sys.argv[2]) if sys.argv[2:] else 1000
    config = json.loads(kubeconfig.read_text())
    port = int(config["clusters"][0]["cluster"]["server"].rpartition(":")[2])
    api = Api(port, kubeconfig.with_name("ca.crt"), config["users"][0]["user"]["token"])
    report_handles()
    namespaces = [create_namespace(Program(PROGRAMS / "kubectl", kubeconfig)) for _ in range(NAMESPACES)]
    releases = [f"{namespaces[number % NAMESPACES]}/web-{number}" for number in range(count)]
    asyncio.run(ensure(releases))
    for release in releases:
        delete(api, release, "serviceaccounts")
    victims = random.Random(1).sample(releases, 2 * DELETIONS)
    print(f"| {count} releases | most threads | most descriptors | all watched after | a deletion: median, longest |")
    print("|---|---|---|---|---|")
    watchers = {"Go": [sys.argv[1]], "Python": [sys.executable, ROOT / "tests/bindings/drivers/watch.py"]}
    for index, (title, command) in enumerate(watchers.items()):
        with subprocess.Popen(
            [*command, *releases], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                measure(title, process, api, releases, victims[index::2])
            finally:
                process.kill()


if __name__ == "__main__":
    main()
