"""Shrinks a failing history to a short one that fails in the same way."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from player import Playback
from steps import US, Operation, Step

AT_ONCE = 12
# A cut is the number of a step and a part of it, or "" for the whole.
Cut = tuple[int, str]


def parts(step: Step) -> Iterator[str]:
    if isinstance(step, Operation):
        yield from ["fault"] * bool(step.fault)
        yield from ["program"] * (step.program != US and "--atomic" not in step.flags)
        yield from (addition for addition in ("+crds", "+noise") if addition in step.argument)
        yield from () if step.converges else step.flags  # A clean run needs its flags to succeed.
        yield from (f"{name}=" for name in step.values)
        yield from step.previews


def without(steps: list[Step], cuts: set[Cut]) -> list[Step]:
    def trim(number: int, step: Step) -> Step:
        if not isinstance(step, Operation):
            return step
        return replace(
            step,
            program=US if (number, "program") in cuts else step.program,
            argument="+".join(part for part in step.argument.split("+") if (number, f"+{part}") not in cuts),
            flags=tuple(flag for flag in step.flags if (number, flag) not in cuts),
            values={name: value for name, value in step.values.items() if (number, f"{name}=") not in cuts},
            fault=None if (number, "fault") in cuts else step.fault,
            previews=tuple(preview for preview in step.previews if (number, preview) not in cuts),
        )

    return [trim(number, step) for number, step in enumerate(steps) if (number, "") not in cuts]


def whole_steps(steps: list[Step]) -> list[set[Cut]]:
    return [{(number, "")} for number in range(len(steps) - 1)]


def parts_everywhere(steps: list[Step]) -> list[set[Cut]]:
    """A value often matters only while two steps disagree on it."""
    cuts = set().union(*single_parts(steps))
    return [{cut for cut in cuts if cut[1] == part} for part in sorted({part for _, part in cuts})]


def single_parts(steps: list[Step]) -> list[set[Cut]]:
    return [{(number, part)} for number, step in enumerate(steps) for part in parts(step)]


def shrink(failure: Playback, kind: str, play: Callable[[list[Step], str], Playback], seconds: float) -> Playback:
    deadline = time.monotonic() + seconds

    def attempt(cuts: set[Cut]) -> Playback | None:
        playback = play(without(failure.steps, cuts), kind) if time.monotonic() < deadline else Playback()
        return playback if kind in playback.kinds else None

    failure = attempt(set()) or failure  # This drops the steps after the violation.
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for propose in (whole_steps, parts_everywhere, whole_steps, single_parts, whole_steps):
            while True:
                proposals = propose(failure.steps)
                harmless = [pair for pair in zip(proposals, pool.map(attempt, proposals), strict=True) if pair[1]]
                if not harmless:
                    break
                # Cuts that are harmless alone mostly are together: try all, all but the last, and so on.
                joined = [set().union(*(cuts for cuts, _ in harmless[:count])) for count in range(len(harmless), 1, -1)]
                best = joined and (attempt(joined[0]) or next(filter(None, list(pool.map(attempt, joined[1:]))), None))
                failure = best or harmless[0][1]
    return failure
