"""What a change of chart or values does."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypedDict

from . import _native
from ._json import decode
from ._options import Limits, RenderOptions, encode
from ._values import Layer, Texts


class DiffOptions(TypedDict, total=False):
    """The keywords that say how to show a difference."""

    show_secrets: bool
    """Shows the data of Secrets, which is otherwise masked."""
    context: int | None
    """The unchanged lines around each change of the unified diff; by default 3."""


class ChartDiffOptions(RenderOptions, DiffOptions, total=False):
    """The keywords of `Chart.diff`. Those of `RenderOptions` hold for both sides."""

    new_values: Layer | Iterable[Layer] | None
    """Further layers for the new side alone."""
    new_set: Texts | None


@dataclass(frozen=True)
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


@dataclass(frozen=True)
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


@dataclass(frozen=True)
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


def take_diff_options(keywords: dict[str, Any]) -> bytes:
    """Removes the keywords of `DiffOptions`, and returns their JSON."""
    return encode({}, **{keyword: keywords.pop(keyword, None) for keyword in DiffOptions.__annotations__})


def diff_charts(old: _native.ChartHandle, new: _native.ChartHandle, name: str | None, keywords: dict[str, Any]) -> Diff:
    new_side = json.loads(encode({}, values=keywords.pop("new_values", None), set=keywords.pop("new_set", None)))
    new_values, options = json.dumps(new_side.get("values", [])).encode(), take_diff_options(keywords)
    render = encode(keywords, RenderOptions, name=name)
    request = b'{"render":%s,"newValues":%s,"options":%s}' % (render, new_values, options)
    base = None if new is old else old.call("diffBase", request).json()
    return decode(Diff, new.call("diff", b'{"request":%s,"base":%s}' % (request, json.dumps(base).encode())).json())


def diff_manifests(
    old: str,
    new: str,
    *,
    namespace: str | None = None,
    show_secrets: bool = False,
    context: int | None = None,
    limits: Limits | None = None,
) -> Diff:
    """Compares two manifests. Order, comments and style are not changes. `namespace` is for objects that name none."""
    options = json.loads(encode({}, show_secrets=show_secrets, context=context))
    request = json.loads(encode({}, namespace=namespace, options=options, limits=limits))
    return decode(Diff, _native.call("diffManifests", encode({}, old=old, new=new, request=request)).json())
