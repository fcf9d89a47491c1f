"""Layers of values, and schemas for them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypedDict

from ._errors import error
from ._keywords import Texts


@dataclass(frozen=True)
class Values:
    """One layer of values, made by one of the methods below. Later layers win."""

    _kind: str
    _content: Any = field(repr=False)

    @staticmethod
    def map(values: Mapping[str, Any]) -> "Values":
        """Behaves as a values file would: every number is a float, and None deletes a default."""
        return Values("map", values)

    @staticmethod
    def yaml(text: str, name: str | None = None) -> "Values":
        """The text of a values file, and what diagnostics call it."""
        return Values("yaml", {"text": text, "name": name})

    @staticmethod
    def file(path: str | os.PathLike[str]) -> "Values":
        """`--values`: the path of a values file."""
        return Values("file", os.fspath(path))

    @staticmethod
    def set(text: str) -> "Values":
        """`--set`: `a.b=1,list={x,y}`."""
        return Values("set", text)

    @staticmethod
    def set_string(text: str) -> "Values":
        """`--set-string`: as `set`, but every value is a string."""
        return Values("setString", text)

    @staticmethod
    def set_json(text: str) -> "Values":
        """`--set-json`: `a.b=[1,2]`, or a whole JSON object."""
        return Values("setJson", text)

    @staticmethod
    def set_file(text: str) -> "Values":
        """`--set-file`: `key=path`."""
        return Values("setFile", text)

    @staticmethod
    def set_literal(text: str) -> "Values":
        """`--set-literal`: one `key=value`, with no escapes in the value."""
        return Values("setLiteral", text)


@dataclass(frozen=True)
class SchemaSource:
    """A schema or a file of CustomResourceDefinitions, made by one of the methods below.

    After a `#`, a name or a path may point to a part of the document: `api.yaml#/components/schemas/Values`.
    """

    _kind: str
    _content: Any = field(repr=False)

    @staticmethod
    def map(document: Mapping[str, Any]) -> "SchemaSource":
        """A document that is already parsed."""
        return SchemaSource("map", document)

    @staticmethod
    def yaml(text: str, name: str | None = None) -> "SchemaSource":
        """YAML or JSON text, and what diagnostics call it."""
        return SchemaSource("yaml", {"text": text, "name": name})

    @staticmethod
    def file(path: str | os.PathLike[str]) -> "SchemaSource":
        """The path of a file."""
        return SchemaSource("file", os.fspath(path))


Document: TypeAlias = Mapping[str, Any] | str | os.PathLike[str]
Layer: TypeAlias = Values | Document
Layers: TypeAlias = Layer | Iterable[Layer]
Schemas: TypeAlias = SchemaSource | Document | Iterable[SchemaSource | Document]


class ValuesOptions(TypedDict, total=False):
    """The keywords that give values. They apply in this order, which is Helm's."""

    values: Layers | None
    """One layer or several, lowest first. A string is YAML text, and a `pathlib.Path` a values file."""
    set_json: Texts | None
    set: Texts | None
    set_string: Texts | None
    set_file: Texts | None
    set_literal: Texts | None


def several(given: Any) -> list[Any]:
    """Lets one item stand for a list of one."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping) else [given]


def source_of(given: object, kind: type[Values] | type[SchemaSource]) -> dict[str, Any]:
    """A layer or a schema as the library reads it."""
    match given:
        case Mapping():
            given = kind.map(given)
        case str():
            given = kind.yaml(given)
        case os.PathLike():
            given = kind.file(given)
    if not isinstance(given, Values | SchemaSource) or type(given) is not kind:
        message = f"expected a mapping, YAML text, a Path or a {kind.__name__}, not {type(given).__name__}"
        raise error("invalid_request", message)
    return {given._kind: given._content}


def take_layers(options: dict[str, Any]) -> list[dict[str, Any]]:
    """Removes the keywords of `ValuesOptions`, and returns their layers as the library reads them."""
    layers = []
    for keyword in ValuesOptions.__annotations__:
        for given in several(options.pop(keyword)) if keyword in options else ():
            layers.append(source_of(given if keyword == "values" else getattr(Values, keyword)(given), Values))
    return layers
