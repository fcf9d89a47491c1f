"""Plays one history in a namespace of its own."""

import json
import secrets
import subprocess
import tempfile
import traceback
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import cycle
from pathlib import Path

from commands import HELMS, Commands
from connections import Connections
from differences import spared
from edits import apply_edit
from foresight import wants_diff, wants_repeat
from observation import Memory, Observation
from oracle import judge, may_have_failed_by_outage
from place import CRD, Place
from snapshot import Camera, Snapshot
from steps import US, Edit, Operation, Step, script
from violation import Violation


@dataclass
class Playback:
    steps: list[Step] = field(default_factory=list)  # Those that were begun.
    violations: list[Violation] = field(default_factory=list)
    log: list[str] = field(default_factory=list)  # A script, with what happened as comments.
    tally: Counter[str] = field(default_factory=Counter)

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(violation.kind for violation in self.violations))

    def report(self, *violations: Violation) -> None:
        self.violations += violations
        for violation in violations:
            self.log += [f"  # {line}" for line in f"VIOLATION: {violation.kind}: {violation.detail}".splitlines()]


class Player:
    def __init__(self, commands: Commands, camera: Camera) -> None:
        self.commands, self.camera = commands, camera
        self.snapshot = Snapshot(commands.place, {}, [])
        self.memories: defaultdict[str, Memory] = defaultdict(Memory)
        self.readers = cycle(HELMS)
        self.playback = Playback()

    def play(self, step: Step) -> None:
        self.playback.steps.append(step)
        self.playback.tally[f"steps: {'kubectl' if isinstance(step, Edit) else step.program}"] += 1
        if isinstance(step, Edit):
            return self.edit(step)
        seen = self.operate(step)
        # A step that left no record, and had a cause of its own to fail, fails again without the outage.
        is_in_doubt = may_have_failed_by_outage(seen) and seen.new_history == seen.history
        if is_in_doubt and self.operate(replace(step, fault=None), is_control=True).has_succeeded:
            self.playback.report(Violation("an outage was not outlasted", "the step succeeds without it"))

    def edit(self, step: Edit) -> None:
        self.playback.log.append(str(step))
        if step.verb == "lodge":
            self.commands.lodge_guest()
        else:
            apply_edit(self.commands.api, self.commands.place, step)
        self.snapshot = self.camera.take()

    def operate(self, step: Operation, is_control: bool = False) -> Observation:
        self.playback.log.append("  # again, without the outage:" if is_control else str(step))
        history, memory = self.snapshot.history(step.release), self.memories[step.release]
        diff = self.commands.diff(step) if wants_diff(step, history) else None
        dry_run = self.commands.dry_run(step, history) if "dry-run" in step.previews else None
        result = self.commands.run(step, history)
        seen = Observation(step, result, self.snapshot, self.camera.take(), diff, dry_run)
        if wants_repeat(seen):
            seen = replace(seen, repeat=self.commands.repeat(step, seen.new_history))
        has_moved_on = seen.repeat is not None and bool(seen.repeat.writes)
        self.snapshot = self.camera.take() if has_moved_on else seen.after
        self.note(seen)
        if step.program == US:
            self.playback.report(*judge(seen, memory))
            if seen.new_history and seen.new_history != seen.history and not has_moved_on:
                self.check_helm_reads(seen)
        memory.learn(seen)
        return seen

    def check_helm_reads(self, seen: Observation) -> None:
        reader = next(self.readers)
        read = self.commands.helm(reader, "history", seen.step.release, "-o=json", "-n", self.commands.place.namespace)
        shown = [(row["revision"], row["status"]) for row in json.loads(read.stdout or "[]")]
        if shown != [(record.revision, record.status) for record in seen.new_history]:
            self.playback.report(Violation("Helm misreads the history", f"{reader}: {shown} {read.stderr}"))

    def note(self, seen: Observation) -> None:
        step, result, tally = seen.step, seen.result, self.playback.tally
        gone = [key for key in seen.before.objects if seen.before.uid(key) != seen.after.uid(key)]
        if result.has_fired:
            tally[f"faults that fired: {step.fault.kind}"] += 1
        elif seen.written and not seen.has_succeeded:
            tally.update(f"faults that fired: {trouble}" for trouble in seen.written[0].troubles)
        if step.program == US:
            ending = "succeeded" if seen.has_succeeded else "failed"
            is_refused = not seen.has_succeeded and seen.new_history == seen.history and not seen.written
            tally[f"our steps: {'failed before any record' if is_refused else ending}"] += 1
            tally["judged: deletions"] += len(gone)
            tally["judged: diffs"] += seen.diff is not None and seen.has_succeeded
            tally["judged: dry runs"] += seen.dry_run is not None
            tally["judged: second ensures"] += seen.repeat is not None
            tally["judged: spared objects"] += len(spared(seen)) * seen.has_succeeded
            tally["judged: steps over an interrupted install"] += self.memories[step.release].is_cut_off_install
        statuses = ", ".join(f"{record.revision} {record.status}" for record in seen.new_history)
        facts = [f"exit {result.status}{', fault fired' * result.has_fired}; revisions: {statuses or 'none'}"]
        facts += [f"{name}: {' '.join(keys)}" for name, keys in (("gone", gone), ("new", seen.created)) if keys]
        facts += [line[:400] for line in result.stderr.splitlines() if line.lower().startswith("error")]
        self.playback.log += [f"  # {fact}" for fact in facts]


def play(binary: Path, api: Connections, steps: list[Step], until: str | None = None) -> Playback:
    """Plays all steps, or those up to a violation of the kind `until`."""
    place = Place(f"history-{secrets.token_hex(5)}")
    api.call("POST", "/api/v1/namespaces", {"metadata": {"name": place.namespace}})
    api.call("POST", f"/api/v1/namespaces/{place.namespace}/serviceaccounts", {"metadata": {"name": "default"}})
    with tempfile.TemporaryDirectory(prefix="history-") as home:
        player = Player(Commands(binary, api, place, Path(home)), Camera(api, place, script(steps)))
        try:
            for step in steps:
                if until not in player.playback.kinds:
                    player.play(step)
        except subprocess.TimeoutExpired as error:
            player.playback.report(Violation("hung", str(error)))
        except Exception:  # One history's accident must fail the run, but not end it.
            player.playback.report(Violation("the harness failed", traceback.format_exc()))
    # CRDs slow everybody's discovery. The namespace stays, as deleting it costs more than the history did.
    if CRD in player.snapshot.objects:
        api.call("DELETE", place.path(CRD))
    return player.playback
