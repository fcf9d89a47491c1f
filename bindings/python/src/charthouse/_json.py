"""Converts between dataclasses and the library's JSON, whose keys are in camelCase."""

import dataclasses
import datetime
import functools
import os
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


@functools.cache
def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def key_of(field: dataclasses.Field[Any]) -> str:
    return str(field.metadata.get("key") or camel_case(field.name))


def decode(kind: type[T], value: Any) -> T:
    decoded: T = _decoder(typing.cast(Any, kind))(value)
    return decoded


@functools.cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    if typing.get_origin(kind) is list:
        item = _decoder(typing.get_args(kind)[0])
        return lambda values: [item(value) for value in values]
    if typing.get_origin(kind) is dict and dataclasses.is_dataclass(typing.get_args(kind)[1]):
        entry = _decoder(typing.get_args(kind)[1])
        return lambda values: {key: entry(value) for key, value in values.items()}
    if typing.get_origin(kind) is types.UnionType:
        present = _decoder(typing.get_args(kind)[0])
        return lambda value: None if value is None else present(value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        fields = [(field.name, key_of(field), _decoder(hints[field.name])) for field in dataclasses.fields(kind)]
        return lambda value: kind(**{name: read(value[key]) for name, key, read in fields if key in value})
    return datetime.datetime.fromisoformat if kind is datetime.datetime else lambda value: value


def fields_of(record: Any) -> Any:
    """The JSON form of one of our dataclasses, without the fields that are None."""
    if isinstance(record, list):
        return [fields_of(item) for item in record]
    if isinstance(record, Mapping):
        return {key: fields_of(item) if dataclasses.is_dataclass(item) else item for key, item in record.items()}
    if isinstance(record, datetime.timedelta):
        return record.total_seconds()
    if not dataclasses.is_dataclass(record):
        return record
    values = ((key_of(field), getattr(record, field.name)) for field in dataclasses.fields(record))
    return {key: fields_of(value) for key, value in values if value is not None}


def plain(value: object) -> object:
    """What `json` should write for a type that it does not know."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    # Python's YAML readers make dates of what Helm reads as strings.
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")
