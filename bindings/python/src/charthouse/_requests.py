"""Turns keywords into the JSON of a request."""

import functools
import json
import typing
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from ._errors import error
from ._generated.render_types import Object
from ._generated.source_types import Signing
from ._json import camel_case, fields_of, plain
from ._keywords import PARTS
from ._values import Layers, Schemas, SchemaSource, several, source_of, take_layers

# What False and True stand for.
_SWITCHES = {"wait": ("hook_only", "watcher"), "dry_run": ("none", "client"), "server_side": ("false", "true")}
_LAYERS, _SCHEMAS = Layers | None, Schemas | None
_ENCODER = json.JSONEncoder(default=plain, allow_nan=False, separators=(",", ":"))


def encode(options: Mapping[str, Any], keywords: type | None = None, /, **fixed: Any) -> bytes:
    """The JSON request for a user's `options`, which the TypedDict `keywords` lists, and for other arguments."""
    hints = keywords.__annotations__ if keywords else {}
    for keyword in options:
        if keyword not in hints:
            raise TypeError(f"unexpected keyword argument {keyword!r}")
    rest, members = dict(options), {}
    for name, part in PARTS.get(keywords, {}).items() if keywords else ():
        nested = {keyword: rest.pop(keyword) for keyword in part.__annotations__ if keyword in rest}
        members[name] = encode(nested, part, **fixed.pop(name, {})).decode()
    for name, layers in _take_all_layers(rest, keywords).items():
        if layers:
            members[name] = _dump(layers, "invalid_values", "the values")
    for keyword, given in rest.items():
        if given is not None:
            members[keyword] = _dump(_convert(keyword, given, hints.get(keyword)), "invalid_request", keyword)
    for name, given in fixed.items():
        if given is not None:
            members[name] = _dump(fields_of(given), "invalid_request", name)
    return ("{" + ",".join(f'"{camel_case(name)}":{text}' for name, text in members.items()) + "}").encode()


def encode_object(given: Mapping[str, Any] | Object) -> bytes:
    return _dump(_content_of(given), "invalid_request", "the object").encode()


def _content_of(given: Mapping[str, Any] | Object) -> Mapping[str, Any]:
    return given.content if isinstance(given, Object) else given


def _take_all_layers(options: dict[str, Any], keywords: type | None) -> dict[str, list[dict[str, Any]]]:
    """Removes the keywords that give values. Layers such as `new_values` have a `new_set` beside them."""
    layers = {"values": take_layers(options)}
    for name in _further_layers(keywords):
        assignments = options.pop(name.removesuffix("values") + "set", None)
        layers[name] = take_layers({"values": options.pop(name, None), "set": assignments})
    return layers


@functools.cache
def _further_layers(keywords: type | None) -> list[str]:
    hints = keywords.__annotations__ if keywords else {}
    return [name for name, hint in hints.items() if name.endswith("_values") and hint == _LAYERS]


def _dump(value: object, code: str, what: str) -> str:
    try:
        return _ENCODER.encode(value)
    except RecursionError:
        raise error("limit_exceeded", f"cannot read {what}: nested deeper than Python's recursion limit") from None
    except (TypeError, ValueError) as cause:
        raise error(code, f"cannot read {what}: {cause}") from None


def _convert(keyword: str, given: Any, hint: Any = None) -> Any:
    match keyword:
        case "wait" | "dry_run" | "server_side" if isinstance(given, bool):
            return _SWITCHES[keyword][given]
        case "lookup" | "objects":
            return [_content_of(item) for item in several(given)]
        case "now" if isinstance(given, datetime) and given.tzinfo is None:
            return given.astimezone()
        case "keyring":
            return {"text" if isinstance(given, str) and "-----BEGIN PGP " in given else "path": given}
        case "sign" if isinstance(given, Signing):
            return {key: _convert(key, value) for key, value in fields_of(given).items()}
    if hint == _SCHEMAS:
        return [source_of(item, SchemaSource) for item in several(given)]
    is_list = any(typing.get_origin(form) in (Iterable, Sequence) for form in typing.get_args(hint))
    return fields_of(several(given) if is_list else given)
