"""Compares renders and manifests."""

import json
from collections.abc import Iterable
from typing import Any

from . import _native
from ._diff import Diff
from ._json import decode
from ._options import DiffOptions, Limits, RenderOptions, encode, take_diff_options
from ._values import Layer, Texts


class ChartDiffOptions(RenderOptions, DiffOptions, total=False):
    """The keywords of `Chart.diff`. Those of `RenderOptions` hold for both sides."""

    new_values: Layer | Iterable[Layer] | None
    """Further layers for the new side alone."""
    new_set: Texts | None


def diff_charts(old: _native.ChartHandle, new: _native.ChartHandle, name: str | None, keywords: dict[str, Any]) -> Diff:
    new_side = json.loads(encode({}, values=keywords.pop("new_values", None), set=keywords.pop("new_set", None)))
    new_values = json.dumps(new_side.get("values", [])).encode()
    options = json.dumps(take_diff_options(keywords)).encode()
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
