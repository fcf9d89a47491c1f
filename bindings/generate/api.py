"""The definitions of the schema, by topic."""

from collections.abc import Iterable
from dataclasses import dataclass

from definitions import Definition, Field, Record, Schema, read_definition


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    requests: list[str]
    """What its methods take."""
    definitions: list[Definition]
    """Those that it reaches and no earlier topic does."""


class Api:
    def __init__(self, schema: Schema) -> None:
        self.definitions = {name: read_definition(name, schema["$defs"]) for name in schema["$defs"]}
        self.topics: list[Topic] = []
        placed: set[str] = set()
        for topic in schema["x-topics"]:
            names = [name for name in self.reached_from(topic["requests"] + topic["results"]) if name not in placed]
            placed.update(names)
            definitions = [self.definitions[name] for name in names]
            self.topics.append(Topic(topic["name"], topic["title"], topic["requests"], definitions))
        self.requests = [name for topic in self.topics for name in topic.requests]
        self.inputs = set(self.reached_from(self.requests))
        """The requests, and all within them."""

    def reached_from(self, names: Iterable[str]) -> list[str]:
        """The names, and then those of what they use, the nearest first."""
        found = list(names)
        for name in found:
            found += [used for used in self.used_by(name) if used not in found]
        return found

    def used_by(self, name: str) -> list[str]:
        record = self.definitions[name]
        if not isinstance(record, Record):
            return []
        names = [record.extends, *(field.type.innermost.name for field in record.fields)]
        names += [variant.content.name for variant in record.variants if variant.content]
        return [name for name in dict.fromkeys(names) if name]

    def record(self, name: str) -> Record:
        record = self.definitions[name]
        assert isinstance(record, Record), name
        return record

    def is_record(self, name: str) -> bool:
        return isinstance(self.definitions.get(name), Record)

    def own_fields(self, record: Record) -> list[Field]:
        """Without those of the record that it extends."""
        inherited = {field.key for field in self.record(record.extends).fields} if record.extends else set()
        return [field for field in record.fields if field.key not in inherited]
