"""Keywords, and the requests that they become."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypedDict

from ._errors import error
from ._json import camel_case, fields_of, plain
from ._rendered import Object
from ._values import SchemaSource, Texts, ValuesOptions, several, source_of, take_layers


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on what a chart may cost. None keeps the default. Passing one raises `LimitError`."""

    chart_size: int | None = None
    """Bytes of all of a chart's files, unpacked, subcharts included."""
    file_size: int | None = None
    """Bytes of any one file of a chart, unpacked."""
    value_depth: int | None = None
    """Nesting of maps and lists, at most 1000."""
    alias_nodes: int | None = None
    """Nodes that the aliases of one YAML document may expand to."""
    template_depth: int | None = None
    """Nesting of `include`, `template` and `tpl` calls."""
    work: int | None = None
    """Steps of work in one render. A step is about one template instruction."""
    memory: int | None = None
    """Bytes of strings, lists and maps that one render may build."""
    output_size: int | None = None
    """Bytes of one render's output, and of any one string."""


class ChartOptions(ValuesOptions, total=False):
    """The keywords of everything that renders a chart."""

    common_labels: Mapping[str, str] | None
    """Labels for every object, hooks and pod templates included."""
    common_annotations: Mapping[str, str] | None
    common_labels_in_selectors: bool
    skip_schema_validation: bool
    render_subchart_notes: bool
    enable_dns: bool
    limits: Limits | None


class RenderOptions(ChartOptions, total=False):
    """The keywords of `Chart.render`. None keeps the default, which is that of `helm template`."""

    namespace: str | None
    revision: int | None
    is_upgrade: bool
    kube_version: str | None
    """Such as `1.34.0`."""
    api_versions: Texts | None
    """Further entries of `.Capabilities.APIVersions`."""
    lookup: Iterable[Mapping[str, Any] | Object] | None
    """Kubernetes objects that `lookup` finds."""
    seed: int | None
    """Makes random values repeatable, and so predictable: for previews and diffs. Also fixes the time."""
    now: datetime | str | None
    """The time that templates see. A string is in RFC 3339, and a naive datetime is in local time."""
    include_crds: bool
    no_hooks: bool
    skip_tests: bool
    show_only: Texts | None
    """Keeps only what comes from files that match these patterns, such as `templates/*.yaml`."""


class DiffOptions(TypedDict, total=False):
    """The keywords that say how to show a difference."""

    show_secrets: bool
    """Shows the data of Secrets, which is otherwise masked."""
    context: int | None
    """The unchanged lines around each change of the unified diff; by default 3."""


# One item may stand for a list of it.
_LISTS = {"api_versions", "show_only", "as_groups", "post_renderer", "include", "exclude", "statuses", "ignore"}
# What False and True stand for.
_SWITCHES = {"wait": ("hook_only", "watcher"), "dry_run": ("none", "client"), "server_side": ("false", "true")}


def _dump(value: object, code: str, what: str) -> str:
    try:
        return json.dumps(value, default=plain, allow_nan=False, separators=(",", ":"))
    except RecursionError:
        raise error("limit_exceeded", f"cannot read {what}: nested deeper than Python's recursion limit") from None
    except (TypeError, ValueError) as cause:
        raise error(code, f"cannot read {what}: {cause}") from None


def _convert(keyword: str, given: Any) -> Any:
    match keyword:
        case _ if keyword in _LISTS:
            return several(given)
        case "schemas":
            return [source_of(item, SchemaSource) for item in several(given)]
        case "wait" | "dry_run" | "server_side" if isinstance(given, bool):
            return _SWITCHES[keyword][given]
        case "lookup":
            return [item.content if isinstance(item, Object) else item for item in several(given)]
        case "now" if isinstance(given, datetime) and given.tzinfo is None:
            return given.astimezone()
    return fields_of(given)


def encode(options: Mapping[str, Any], keywords: type | None = None, /, **fixed: Any) -> bytes:
    """The JSON request for a user's `options`, which the TypedDict `keywords` lists, and for other arguments."""
    for keyword in options.keys() - (keywords.__annotations__ if keywords else ()):
        raise TypeError(f"unexpected keyword argument {keyword!r}")
    rest = {**options, **fixed}
    layers = take_layers(rest)
    members = [f'"values":{_dump(layers, "invalid_values", "the values")}'] if layers else []
    for keyword, given in rest.items():
        if given is not None:
            members.append(f'"{camel_case(keyword)}":{_dump(_convert(keyword, given), "invalid_request", keyword)}')
    return ("{" + ",".join(members) + "}").encode()


def take_diff_options(keywords: dict[str, Any]) -> Any:
    """Removes the keywords of `DiffOptions`, and returns the `options` of a request."""
    return json.loads(encode({}, **{keyword: keywords.pop(keyword, None) for keyword in DiffOptions.__annotations__}))
