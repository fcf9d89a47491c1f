"""What was seen of one operation, and what is remembered of the earlier ones."""

from dataclasses import dataclass, field
from functools import cached_property

from commands import Result
from records import Record
from snapshot import Snapshot
from steps import US, Operation


@dataclass(frozen=True)
class Observation:
    step: Operation
    result: Result
    before: Snapshot
    after: Snapshot
    diff: Result | None = None  # Run before the step.
    dry_run: Result | None = None  # Likewise.
    repeat: Result | None = None  # The same ensure, run after the snapshot.

    @cached_property
    def history(self) -> list[Record]:
        """The release's revisions before the step."""
        return self.before.history(self.step.release)

    @cached_property
    def new_history(self) -> list[Record]:
        return self.after.history(self.step.release)

    @cached_property
    def written(self) -> list[Record]:
        """The revisions that the step added: its own, then that of an undo."""
        old = {record.uid for record in self.history}
        added = {record.uid: record for record in self.result.created_records + self.new_history}
        return sorted((record for uid, record in added.items() if uid not in old), key=lambda r: r.revision)

    @property
    def was_absent(self) -> bool:
        return not self.history or self.history[-1].status == "uninstalled"

    @property
    def base(self) -> Record | None:
        """The revision from which Helm would start."""
        if self.was_absent:
            return None
        deployed = [record for record in self.history if record.status == "deployed"]
        return deployed[-1] if deployed and self.step.renders else self.history[-1]

    @property
    def has_succeeded(self) -> bool:
        return self.result.status == 0

    @property
    def was_signalled(self) -> bool:
        return self.result.has_fired and self.step.fault.kind != "outage"

    @property
    def created(self) -> list[str]:
        return [key for key in self.after.objects if self.after.uid(key) != self.before.uid(key)]


@dataclass
class Memory:
    """What the earlier steps did to one release.

    A signal can meet an operation that is failing anyway. So the rules allow by `may_be_cut_off`, and demand by
    `is_cut_off_install`.
    """

    is_installing: bool = False  # An install began, and nothing has been deployed since.
    may_be_cut_off: bool = False
    is_cut_off_install: bool = False
    once_deployed: set[str] = field(default_factory=set)  # UIDs of records
    made_by_failures: set[str] = field(default_factory=set)  # UIDs of objects
    finished_hooks: set[str] = field(default_factory=set)  # UIDs of the objects of install hooks that succeeded
    ever_created: set[str] = field(default_factory=set)  # keys

    def learn(self, seen: Observation) -> None:
        step, latest = seen.step, next(reversed(seen.new_history), None)
        self.ever_created |= set(seen.created)
        self.once_deployed |= {record.uid for record in seen.new_history if record.status == "deployed"}
        if not seen.has_succeeded:
            self.made_by_failures |= {seen.after.uid(key) for key in seen.created}
        if seen.new_history == seen.history:
            return
        self.may_be_cut_off = seen.was_signalled or (self.may_be_cut_off and not seen.written)
        if latest is None or latest.status in ("deployed", "uninstalled"):
            self.is_installing = self.is_cut_off_install = False
            self.finished_hooks = set()
            return

        has_other_cause = latest.troubles or step.undoes or seen.result.has_refusal
        is_cut_off = seen.was_signalled and (latest.is_unfinished or not has_other_cause)
        is_first_install = step.renders and (not seen.history or self.is_cut_off_install)
        self.is_cut_off_install = step.program == US and is_first_install and is_cut_off
        self.is_cut_off_install &= latest.status != "uninstalling"
        self.is_installing |= step.renders and (seen.was_absent or step.verb == "install")
        if self.is_installing and seen.written and step.program == US:
            # Between a hook's end and the next write nobody can know of its success.
            own = seen.written[0]
            went_on = any(key in own.objects for key in seen.created)
            for key, hook in own.hooks.items():
                if key in seen.created and hook.events == {"pre-install"} and (went_on or hook.has_succeeded):
                    self.finished_hooks.add(seen.after.uid(key))
