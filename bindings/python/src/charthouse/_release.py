"""What operations on a cluster give and report."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._diagnostics import Diagnostic
from ._diff import Diff
from ._metadata import Metadata


@dataclass(frozen=True, kw_only=True)
class ObjectRef:
    """Names an object in a cluster."""

    api_version: str
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


@dataclass(frozen=True, kw_only=True)
class HookRun:
    """One run of a hook."""

    started_at: datetime | None
    completed_at: datetime | None
    phase: str
    """`Running`, `Succeeded`, `Failed` or `Unknown`."""


@dataclass(frozen=True, kw_only=True)
class ReleaseHook:
    """A hook as a release stores it."""

    name: str
    kind: str
    source: str
    manifest: str = field(repr=False)
    events: list[str]
    weight: int
    delete_policies: list[str]
    output_log_policies: list[str]
    last_run: HookRun | None


@dataclass(frozen=True, kw_only=True)
class Release:
    """One revision of a release. In a list or a history, the fields from `values` on are empty."""

    name: str
    namespace: str
    revision: int
    status: str
    """In Helm's words, such as `deployed` or `pending-install`."""
    description: str
    first_deployed: datetime | None
    last_deployed: datetime | None
    deleted: datetime | None
    chart: Metadata = field(repr=False)
    labels: dict[str, str]
    system_labels: dict[str, str] = field(repr=False)
    apply_method: str | None
    """`ssa`, `csa`, or None if Helm 3 wrote the record."""
    values: dict[str, Any] = field(repr=False)
    """Those that the user gave."""
    manifest: str = field(repr=False)
    hooks: list[ReleaseHook] = field(repr=False)
    notes: str = field(repr=False)
    all_values: dict[str, Any] | None = field(default=None, repr=False)
    """On request, the user's values over the chart's defaults."""
    record: str | None = field(default=None, repr=False)
    """On request, the JSON that Helm stores."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """What an operation did to one object."""

    object: ObjectRef
    action: str
    """`created`, `updated`, `unchanged`, `deleted`, `kept` or `failed`."""
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What an operation on a release did. A failed one has it in `Error.outcome`."""

    release: Release | None
    changes: list[Change]
    reason: str | None
    """With `skip_unchanged`: `unchanged`, or why the upgrade acted."""
    diff: Diff | None = field(repr=False)
    """Of an upgrade: how its manifest differs from the last deployed one, with the data of Secrets masked."""
    rolled_back: bool
    warnings: list[Diagnostic]


@dataclass(frozen=True, kw_only=True)
class ObjectStatus:
    """The state of one object."""

    object: ObjectRef
    state: str
    """`ready`, `progressing`, `failed`, `terminating` or `missing`."""
    message: str


@dataclass(frozen=True, kw_only=True)
class ReleaseStatus:
    """A revision with the state of its objects."""

    release: Release
    objects: list[ObjectStatus]


@dataclass(frozen=True, kw_only=True)
class Drift:
    """A live object that differs from the manifest."""

    object: ObjectRef
    kind: str
    """`missing`, `changed`, or in a watch `restored`."""
    fields: list[str]


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """An address at which a release can be reached from outside the cluster."""

    object: ObjectRef
    host: str
    port: int
    protocol: str
    url: str | None


@dataclass(frozen=True, kw_only=True)
class Event:
    """What an operation reports as it runs. Its `type` says which fields are set; later versions may add types.

    phase_started: phase. phase_ended: phase, duration. change: object, action, error. waiting: object, message.
    ready: object. hook_started: object, event. hook_ended: object, event, succeeded, duration.
    log: object, container, text. retrying: attempt, message. warning: message, diagnostic.
    drift: object, kind, fields. download: url, received, total.
    """

    type: str
    phase: str | None = None
    duration: float | None = None
    """In seconds."""
    object: ObjectRef | None = None
    action: str | None = None
    error: str | None = None
    message: str | None = None
    event: str | None = None
    succeeded: bool | None = None
    container: str | None = None
    text: str | None = None
    url: str | None = None
    received: int | None = None
    total: int | None = None
    attempt: int | None = None
    kind: str | None = None
    fields: list[str] | None = None
    diagnostic: Diagnostic | None = None

    def __repr__(self) -> str:
        return f"Event({', '.join(f'{name}={value!r}' for name, value in vars(self).items() if value is not None)})"
