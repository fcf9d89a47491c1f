"""Builds a source map from the library's table of it, as a large chart has thousands of lines."""

import json
from typing import Any, TypeVar

from ._generated.render_types import Frame, LineOrigin, SourceMap, ValueOrigin

T = TypeVar("T")
_NUMBERS_OF_A_ROW = 6


def _record(kind: type[T], fields: dict[str, Any]) -> T:
    """A frozen dataclass sets each field by a call, which takes three times as long."""
    record = object.__new__(kind)
    record.__dict__.update(fields)
    return record


def from_table(reply: bytes) -> SourceMap:
    end = reply.index(b"\n")
    table = json.loads(reply[:end])
    frames = [_record(Frame, {"path": None, **fields}) for fields in table["frames"]]
    values = [_record(ValueOrigin, fields) for fields in table["values"]]
    stacks = [[frames[number] for number in numbers] for numbers in table["stacks"]]
    value_lists = [[values[number] for number in numbers] for numbers in table["valueLists"]]
    files, numbers = table["files"], iter(memoryview(bytes.fromhex(table["rows"])).cast("I"))
    lines = []
    for manifest_line, file, line, column, stack, value_list in zip(*[numbers] * _NUMBERS_OF_A_ROW, strict=True):
        origin = object.__new__(LineOrigin)
        fields = origin.__dict__
        fields["manifest_line"] = manifest_line
        fields["file"] = files[file]
        fields["line"] = line
        fields["column"] = column
        fields["stack"] = [*stacks[stack]]
        fields["values"] = [*value_lists[value_list]]
        lines.append(origin)
    return SourceMap(manifest=str(memoryview(reply)[end + 1 :], "utf-8"), lines=lines)
