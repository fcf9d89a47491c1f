"""Writes the reference page."""

from dataclasses import replace
from pathlib import Path

from api import Api
from definitions import Choice, Enumeration, Field, Record, Type, Variant
from text import NOTICE, camel_case, respelled, shown_default, wrapped

# Written by hand, as the schema has no methods. The list of topics replaces the word TOPICS.
INTRODUCTION = Path(__file__).with_name("reference_introduction.md")
KINDS = {"any": "any JSON", "seconds": "seconds", "date-time": "RFC 3339 time", "path": "path"}
# A request that shares more fields than this with an earlier one only names them.
MOST_REPEATED_FIELDS = 4


def files(api: Api) -> dict[str, str]:
    titles = ["Methods", *(topic.title for topic in api.topics)]
    contents = "\n".join(f"- {link(title)}" for title in titles)
    parts = [f"<!-- {NOTICE} -->", INTRODUCTION.read_text("utf-8").replace("TOPICS", contents).rstrip()]
    for topic in api.topics:
        parts.append(f"## {topic.title}")
        for definition in topic.definitions:
            parts += [f"### {definition.name}", paragraph(definition.doc)]
            match definition:
                case Record(variants=[]):
                    parts += record(api, definition)
                case Record():
                    rows = [[f"`{one.name}`", variant_fields(one), one.doc] for one in definition.variants]
                    parts.append(table([f"`{definition.fields[0].key}`", "fields", "meaning"], rows))
                case Enumeration() | Choice():
                    parts.append(table(["value", "meaning"], [[form(one), one.doc] for one in definition.variants]))
    return {"docs/reference.md": "\n\n".join(parts) + "\n"}


def anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def link(name: str) -> str:
    return f"[{name}](#{anchor(name)})"


def paragraph(text: str) -> str:
    return "\n".join(wrapped(respelled(text, camel_case), ""))


def table(head: list[str], rows: list[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        texts = (respelled(cell, camel_case) if cell is cells[-1] else cell for cell in cells)
        return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"

    return "\n".join([line(head), "|---" * len(head) + "|", *map(line, rows)])


def type_text(kind: Type) -> str:
    if kind.item:
        return f"{'list' if kind.kind == 'array' else 'map'} of {type_text(kind.item)}"
    return link(kind.name) if kind.name else KINDS.get(kind.format or kind.kind, kind.kind)


def record(api: Api, definition: Record) -> list[str]:
    fields, parts = api.own_fields(definition), []
    if definition.extends:
        parts.append(f"It also has the fields of {link(definition.extends)}.")
    earlier, shared = most_shared(api, definition)
    if len(shared) > MOST_REPEATED_FIELDS:
        parts.append(paragraph(f"As in {link(earlier)}: {', '.join(f'`{field.key}`' for field in shared)}."))
        fields = [field for field in fields if field not in shared]
    if definition.name in api.inputs:
        head = ["field", "type", "default", "meaning"]
        rows = [[f"`{field.key}`", type_text(field.type), default_text(field), field.doc] for field in fields]
    else:
        head = ["field", "type", "meaning"]
        rows = [[f"`{field.key}`", result_type(field), field.doc] for field in fields]
    return [*parts, table(head, rows)] if rows else parts


def most_shared(api: Api, definition: Record) -> tuple[str, list[Field]]:
    """The earlier request that has most of these fields, and those fields."""
    earlier = api.requests[: api.requests.index(definition.name)] if definition.name in api.requests else []
    shared = [
        (name, [field for field in definition.fields if replace(field, owner=name) in api.record(name).fields])
        for name in earlier
    ]
    return max(shared, key=lambda found: len(found[1]), default=("", []))


def default_text(field: Field) -> str:
    shown = shown_default(field.default)
    return "required" if field.required else shown and f"`{shown}`"


def result_type(field: Field) -> str:
    missing = ", or absent" if not field.required else ", or null" if field.type.nullable else ""
    return type_text(field.type) + missing


def variant_fields(variant: Variant) -> str:
    if variant.content:
        return f"those of {link(variant.content.name)}"
    return ", ".join(f"`{field.key}` ({result_type(field)})" for field in variant.fields)


def form(variant: Variant) -> str:
    if variant.fields:
        members = ", ".join(f'"{field.key}": …' for field in variant.fields)
        optional = "".join(f", where `{field.key}` is optional" for field in variant.fields if not field.required)
        return f'`{{"{variant.name}": {{{members}}}}}`{optional}'
    if variant.content:
        return f'`{{"{variant.name}": {"{…}" if variant.content.item else "…"}}}`'
    return f'`"{variant.name}"`'
