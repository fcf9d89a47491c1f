"""Builds a source map from the library's table of it, as a large chart has thousands of lines."""

import struct
from typing import Any, TypeVar

from ._generated.render_types import Frame, LineOrigin, SourceMap, ValueOrigin

T = TypeVar("T")
_ROW = struct.Struct("=6I")


class _Draft:
    """Takes fields as plain attributes, which is the fastest way to set them, and then becomes a frozen record."""


def _record(kind: type[T], fields: dict[str, Any]) -> T:
    """A frozen dataclass sets each field by a call, which takes three times as long."""
    record = object.__new__(kind)
    record.__dict__.update(fields)
    return record


def from_table(table: dict[str, Any]) -> SourceMap:
    frames = [_record(Frame, {"path": None, **fields}) for fields in table["frames"]]
    values = [_record(ValueOrigin, fields) for fields in table["values"]]
    stacks = [[frames[number] for number in numbers] for numbers in table["stacks"]]
    value_lists = [[values[number] for number in numbers] for numbers in table["valueLists"]]
    files, lines = table["files"], []
    for manifest_line, file, line, column, stack, value_list in _ROW.iter_unpack(table["rows"]):
        origin: Any = _Draft()
        origin.manifest_line = manifest_line
        origin.file = files[file]
        origin.line = line
        origin.column = column
        origin.stack = [*stacks[stack]]
        origin.values = [*value_lists[value_list]]
        origin.__class__ = LineOrigin
        lines.append(origin)
    return SourceMap(manifest=table["manifest"], lines=lines)
