"""Watches soak.rs manage 50 releases, and fails if it leaks. It runs inside control_plane.py, on Linux.

Usage: soak.py PROGRAM SECONDS
"""

import json
import os
import re
import select
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clients import Program, create_namespace, derive_kubeconfig
from control_plane import PROGRAMS
from manifests import config_map, thing, workload
from releases import hook, write_chart

RELEASES = 50
SAMPLES = 20
# The last third of the run may take this much more memory than the middle one; the first warms up.
GROWTH = 1.15
# tokio ends a thread for blocking work when it has been idle for ten seconds.
SETTLE_SECONDS = 15
PATIENCE_SECONDS = 300
# The main thread, two workers, and the one that reads standard input.
THREADS_AT_REST = 4
NAME = "{{ .Release.Name }}"
OBJECTS = [
    workload(NAME, replicas=0),
    thing("v1", "Secret", NAME, stringData={"password": "x{{ randAlphaNum 16 }}"}),
    hook(f"{NAME}-setup", "pre-install,pre-upgrade", delete_policy="hook-succeeded"),
    *(config_map(f"{NAME}-{number}", text="{{ .Values.text }}") for number in range(4)),
]


class Sample(NamedTuple):
    mebibytes: float
    threads: int
    sockets: int
    watches: int


def watches(kubectl):
    """The API server's open watches within a namespace. Its own controllers watch the whole cluster."""
    pattern = r'^apiserver_longrunning_requests\{.*resource="(?:secrets|deployments|configmaps)",'
    pattern += r'scope="(?:namespace|resource)".*verb="WATCH".* (\d+)$'
    return sum(map(int, re.findall(pattern, kubectl.ok("get", "--raw", "/metrics"), re.MULTILINE)))


def sample(title, process, watch_count):
    assert process.poll() is None, "the program ended early"
    folder, sockets = Path(f"/proc/{process.pid}"), 0
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    for table in ("tcp", "tcp6"):
        with suppress(FileNotFoundError):
            inodes = {f"socket:[{line.split()[9]}]" for line in (folder / "net" / table).read_text().splitlines()}
            sockets += sum(os.path.realpath(link).rpartition("/")[2] in inodes for link in (folder / "fd").iterdir())
    taken = Sample(int(status["VmRSS"].split()[0]) / 1024, int(status["Threads"]), sockets, watch_count)
    print(f"| {title} | {taken.mebibytes:.1f} | {taken.threads} | {taken.sockets} | {taken.watches} |", flush=True)
    return taken


def advance(process):
    print(file=process.stdin, flush=True)
    assert select.select([process.stdout], [], [], PATIENCE_SECONDS)[0], "the operations hang"
    return int(process.stdout.readline())


def main():
    admin, seconds = Program(PROGRAMS / "kubectl", Path(os.environ["CHARTHOUSE_TEST_KUBECONFIG"])), float(sys.argv[2])
    program = Program(Path(sys.argv[1]), derive_kubeconfig(admin.kubeconfig, create_namespace(admin)))
    foreign, samples, start = watches(admin), [], time.monotonic()
    print("| time | memory, MiB | threads | sockets | watches |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        chart = write_chart(Path(folder), {"templates/all.yaml": "\n---\n".join(map(json.dumps, OBJECTS))})
        process = program.start(chart, RELEASES, stdin=subprocess.PIPE, stderr=None)
        try:
            for number in range(1, SAMPLES + 1):
                time.sleep(max(0, start + seconds * number / SAMPLES - time.monotonic()))
                samples.append(sample(f"{time.monotonic() - start:.0f} s", process, watches(admin) - foreign))
            operations = advance(process)
            time.sleep(SETTLE_SECONDS)
            idle = sample("idle", process, watches(admin) - foreign)
            advance(process)
            time.sleep(2)
            closed = sample("handle dropped", process, watches(admin) - foreign)
        finally:
            process.kill()
            process.wait()
    third = SAMPLES // 3
    middle, last = (
        statistics.median(each.mebibytes for each in part) for part in (samples[third:-third], samples[-third:])
    )
    print(f"\n{operations} operations on {RELEASES} releases; memory grew {last / middle:.2f}x after the middle third")
    assert any(each.watches > 0 and each.sockets > 0 for each in samples), "nothing was measured"
    assert last <= middle * GROWTH, "memory grows"
    assert idle.watches <= 0 and idle.threads <= THREADS_AT_REST, "a watch or a thread outlives the operations"
    assert closed.sockets == 0, "a socket outlives the handle"


if __name__ == "__main__":
    main()
