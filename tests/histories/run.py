"""Plays seeded random histories against throwaway control planes, and shrinks those that fail."""

import argparse
import os
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from connections import Connections
from control_plane import start_cluster
from generate import generate
from player import Playback, play
from shrink import shrink
from steps import parse_script

# A control plane gets slower as objects pile up. Two overlap, so that no core idles while one starts or ends.
HISTORIES_PER_CLUSTER = 100
CLUSTERS_AT_ONCE = 2
HISTORIES_AT_ONCE = 14
stopping = threading.Event()


@contextmanager
def cluster(binary: Path) -> Iterator[Callable[..., Playback]]:
    with ExitStack() as stack:
        api = stack.enter_context(closing(Connections(start_cluster(stack))))
        yield lambda steps, until=None: Playback() if stopping.is_set() else play(binary, api, steps, until)


def play_seeds(binary: Path, seeds: range) -> dict[int, Playback]:
    playbacks: dict[int, Playback] = {}
    seats = threading.Semaphore(HISTORIES_AT_ONCE)

    def play_batch(batch: range) -> None:
        if stopping.is_set():
            return
        with cluster(binary) as play_steps, ThreadPoolExecutor(HISTORIES_AT_ONCE) as pool:

            def play_seed(seed: int) -> None:
                with seats:
                    playbacks[seed] = play_steps(generate(seed))
                for kind in playbacks[seed].kinds:
                    print(f"seed {seed}: {kind}", flush=True)

            list(pool.map(play_seed, batch))
        print(f"{len(playbacks)} of {len(seeds)} played", flush=True)

    with ThreadPoolExecutor(CLUSTERS_AT_ONCE) as pool:
        starts = range(0, len(seeds), HISTORIES_PER_CLUSTER)
        list(pool.map(play_batch, [seeds[start : start + HISTORIES_PER_CLUSTER] for start in starts]))
    return dict(sorted(playbacks.items()))


def show(title: str, playback: Playback) -> None:
    print(f"\n# {title}", *playback.log, sep="\n", flush=True)


def summarise(playbacks: dict[int, Playback], seconds: float) -> None:
    failed = sum(bool(playback.violations) for playback in playbacks.values())
    steps = sum(len(playback.steps) for playback in playbacks.values())
    cpu = sum(os.times()[:4])
    print(f"\n{len(playbacks)} histories, {steps} steps, {failed} failed, in {seconds:.0f} s ({cpu:.0f} s of CPU)")
    groups = defaultdict(list)
    for name, count in sorted(sum((playback.tally for playback in playbacks.values()), Counter()).items()):
        group, _, item = name.partition(": ")
        groups[group].append(f"{count} {item}")
    for group, items in groups.items():
        print(f"{group}: {', '.join(items)}")


def report_failures(args: argparse.Namespace, playbacks: dict[int, Playback]) -> None:
    seeds_by_kind = defaultdict(list)
    for seed, playback in playbacks.items():
        for kind in playback.kinds:
            seeds_by_kind[kind].append(seed)
    for kind, seeds in seeds_by_kind.items():
        print(f"{len(seeds)} x {kind}: seeds {', '.join(map(str, seeds))}", flush=True)
    for number, (kind, (seed, *_)) in enumerate(seeds_by_kind.items()):
        if number < args.shrink and not stopping.is_set():
            with cluster(args.binary) as play_steps:
                shrunk = shrink(playbacks[seed], kind, play_steps, args.shrink_seconds)
            show(f"{kind}: seed {seed}, shrunk from {len(playbacks[seed].steps)} steps", shrunk)
        else:
            show(f"{kind}: seed {seed}", playbacks[seed])
    if seeds_by_kind:
        print("\nTo replay a script, save it and run `make test-histories SCRIPT=FILE`.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda text: Path(text).resolve(strict=True), help="the command under test")
    parser.add_argument("--count", type=int, default=1000, help="how many histories")
    parser.add_argument("--seed", type=int, default=0, help="that of the first history; the others follow it")
    parser.add_argument("--replay", type=Path, metavar="SCRIPT", help="play this script instead")
    parser.add_argument("--shrink", type=int, default=3, metavar="KINDS", help="how many kinds of failure to shrink")
    parser.add_argument("--shrink-seconds", type=float, default=120, help="the time for each")
    parser.add_argument("--verbose", action="store_true", help="show every history")
    args = parser.parse_args()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())  # Running histories end, and then their clusters.

    if args.replay:
        with cluster(args.binary) as play_steps:
            playback = play_steps(parse_script(args.replay.read_text()))
        show(str(args.replay), playback)
        return int(bool(playback.violations) or not playback.steps)

    started = time.monotonic()
    playbacks = play_seeds(args.binary, range(args.seed, args.seed + args.count))
    for seed, playback in playbacks.items() if args.verbose else ():
        show(f"seed {seed}", playback)
    summarise(playbacks, time.monotonic() - started)
    report_failures(args, playbacks)
    return int(stopping.is_set() or any(playback.violations for playback in playbacks.values()))


if __name__ == "__main__":
    sys.exit(main())
