"""Writes the modules of the Python package that hold its types, and its `__init__.py`."""

from graphlib import TopologicalSorter

import python_habits as habits
from api import Api, Topic
from definitions import Record
from python_classes import dataclass, is_keywords, keywords_class, keywords_name
from text import NOTICE

PACKAGE = "bindings/python/src/charthouse"
IMPORTS = """\
import builtins
import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict

from .._errors import Error
from .._events import EventOptions
from .._keywords import Location, Seconds, Texts, spreads
from .._values import Layers, Schemas, ValuesOptions
"""


def files(api: Api) -> dict[str, str]:
    written = {f"{PACKAGE}/_generated/__init__.py": f"# {NOTICE}\n"}
    exports = {module: names.split() for module, names in habits.EXPORTS.items()}
    imports = IMPORTS
    for topic in api.topics:
        records = records_in_order(api, topic)
        has_events = topic.name in habits.TOPICS_WITH_EVENTS
        types = {record.name: dataclass(api, record) for record in records if not is_keywords(api, record.name)}
        keywords = {
            keywords_name(record.name): keywords_class(api, record, has_events and record.name.endswith("Request"))
            for record in records
            if is_keywords(api, record.name)
        }
        for sort, classes in ("types", types), ("keywords", keywords):
            if classes:
                head = f'# {NOTICE}\n"""{topic.title}: the {sort}."""\n\n{imports}'
                written[f"{PACKAGE}/_generated/{topic.name}_{sort}.py"] = "\n\n".join([head, *classes.values()]) + "\n"
                imports += f"from .{topic.name}_{sort} import {', '.join(classes)}\n"
        exports |= {f"_generated.{topic.name}_types": list(types)} if types else {}
    return written | {f"{PACKAGE}/__init__.py": entry(exports)}


def records_in_order(api: Api, topic: Topic) -> list[Record]:
    """Each after those that it uses, as annotations are evaluated at once."""
    names = [found.name for found in topic.definitions if isinstance(found, Record)]
    ordered = TopologicalSorter({name: api.used_by(name) for name in names}).static_order()
    return [api.record(name) for name in ordered if name in names and name not in habits.HAND_WRITTEN]


def entry(exports: dict[str, list[str]]) -> str:
    imports = "".join(f"from .{module} import {', '.join(names)}\n" for module, names in exports.items())
    imports += "from ._version import __version__ as __version__\n"
    everything = sorted(name for names in exports.values() for name in names)
    return f"# {NOTICE}\n{habits.PACKAGE_DOC}\n\n{imports}\n__all__ = {everything}\n"
