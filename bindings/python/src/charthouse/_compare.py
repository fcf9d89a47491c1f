"""Compares renders and manifests."""

import json
from collections.abc import Mapping
from typing import Any, Unpack

from . import _native
from ._generated.diff_keywords import ChartDiffOptions, ManifestDiffOptions
from ._generated.diff_types import Diff
from ._json import decode
from ._requests import encode


def diff_charts(
    old: _native.ChartHandle, new: _native.ChartHandle, name: str | None, options: Mapping[str, Any]
) -> Diff:
    request = encode(options, ChartDiffOptions, render={"name": name})
    base = None if new is old else old.call("diffBase", request).json()
    return decode(Diff, new.call("diff", b'{"request":%s,"base":%s}' % (request, json.dumps(base).encode())).json())


def diff_manifests(old: str, new: str, **options: Unpack[ManifestDiffOptions]) -> Diff:
    """Compares two manifests. Order, comments and style are not changes. `namespace` is for objects that name none."""
    request = json.loads(encode(options, ManifestDiffOptions))
    return decode(Diff, _native.call("diffManifests", encode({}, old=old, new=new, request=request)).json())
