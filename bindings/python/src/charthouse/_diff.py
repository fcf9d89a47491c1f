"""What differs between two sets of objects."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class FieldDiff:
    """One field that differs."""

    path: str
    """Such as `spec.ports[0].port`."""
    action: str
    """`added`, `removed` or `modified`."""
    old: Any
    new: Any
    masked: bool
    """Whether the values are placeholders for the data of a Secret."""
    immutable: bool
    """Whether Kubernetes refuses to change this field of an existing object."""


@dataclass(frozen=True, kw_only=True)
class ObjectDiff:
    """One object that differs."""

    action: str
    """`added`, `removed` or `modified`."""
    source: str
    api_version: str
    kind: str
    name: str
    namespace: str
    hook: bool
    fields: list[FieldDiff]
    """The fields that differ, if the object is modified."""
    restarts_pods: bool
    unified: str


@dataclass(frozen=True, kw_only=True)
class Diff:
    """What differs between two sets of objects. `str` gives the unified diff."""

    changes: list[ObjectDiff]
    regenerated: list[ObjectDiff]
    """In the diff of an upgrade, the values that the chart makes anew each time. They do not count as changes."""
    unified: str

    @property
    def has_changes(self) -> bool:
        """Whether any object is added, removed or modified."""
        return bool(self.changes)

    def __str__(self) -> str:
        return self.unified
