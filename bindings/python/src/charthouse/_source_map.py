"""Builds a source map from the library's columns, as a large chart has thousands of lines."""

import json
from collections import deque
from collections.abc import Iterator
from itertools import islice, repeat
from typing import Any, TypeVar

from ._generated.render_types import Frame, LineOrigin, SourceMap, ValueOrigin

T = TypeVar("T")


def _records(kind: type[T], fields: list[dict[str, Any]]) -> list[T]:
    """A frozen dataclass sets each field by a call, which takes three times as long."""
    records = list(map(object.__new__, repeat(kind, len(fields))))
    deque(map(object.__setattr__, records, repeat("__dict__"), fields), maxlen=0)
    return records


def _rows(table: dict[str, list[Any]], *columns: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[column] for column in columns), strict=True)


def from_columns(reply: bytes) -> SourceMap:
    columns, _, manifest = reply.partition(b"\n")
    tables = json.loads(columns)
    names = tables["names"]
    frames = [
        {"name": names[name], "file": names[file], "path": None, "line": line, "column": column}
        for name, file, line, column in _rows(tables["frames"], "name", "file", "line", "column")
    ]
    values = [
        {"path": path, "file": names[file], "line": line}
        for path, file, line in _rows(tables["values"], "path", "file", "line")
    ]
    next_frames, next_values = iter(_records(Frame, frames)), iter(_records(ValueOrigin, values))
    lines = [
        {
            "manifest_line": manifest_line,
            "file": names[file],
            "line": line,
            "column": column,
            "stack": list(islice(next_frames, frame_count)) if frame_count else [],
            "values": list(islice(next_values, value_count)) if value_count else [],
        }
        for manifest_line, file, line, column, frame_count, value_count in _rows(
            tables["lines"], "manifestLine", "file", "line", "column", "frameCount", "valueCount"
        )
    ]
    return SourceMap(manifest=manifest.decode(), lines=_records(LineOrigin, lines))
