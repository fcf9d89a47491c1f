"""Writes the types of the npm package, and the table by which it turns a request into JSON."""

import typescript_habits as habits
from api import Api
from definitions import Enumeration, Field, Record, Type
from text import NOTICE, WIDTH, camel_case, habit_for, matches, respelled, with_default, wrapped

SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "any": "Json"}
# Lists whose items a caller gives in other forms than JSON's: their type, and their name in the table of conversions.
CONVERTED_LISTS = {
    "Values": ("ValuesLayers", "layers"),
    "SchemaSource": ("readonly (PlainObject | SchemaSource)[]", "schemas"),
}
IMPORTS = """\
import type { SchemaSource } from "./schema-source.js";
import type { Json, JsonObject, PlainObject, ValuesLayers } from "./types.js";"""


def files(api: Api) -> dict[str, str]:
    definitions = [found for topic in api.topics if topic.name in habits.TOPICS for found in topic.definitions]
    parts = [f"// {NOTICE}", IMPORTS]
    for definition in definitions:
        if isinstance(definition, Record):
            parts.append(interface(api, definition))
        elif isinstance(definition, Enumeration):
            parts.append(union(definition))
    return {
        "wasm/package/src/model.ts": "\n\n".join(parts) + "\n",
        "wasm/package/src/conversions.ts": conversions(api, [found.name for found in definitions]),
    }


def comment(doc: str, indent: str = "") -> list[str]:
    doc = respelled(doc, camel_case).replace("*/", "*\\/")
    if len(line := f"{indent}/** {doc} */") <= WIDTH:
        return [line] if doc else []
    return [f"{indent}/**", *wrapped(doc, f"{indent} * "), f"{indent} */"]


def union(definition: Enumeration) -> str:
    names = [variant.name for variant in definition.variants]
    if definition.name == "ErrorCode":
        start, end = map(names.index, habits.NATIVE_CODES)
        del names[start:end]
    return "\n".join([*comment(definition.doc), alias(definition.name, [f'"{name}"' for name in names])])


def alias(name: str, options: list[str]) -> str:
    """Breaks lines as Biome does."""
    if len(line := f"export type {name} = {' | '.join(options)};") <= WIDTH:
        return line
    return f"export type {name} =" + "".join(f"\n  | {option}" for option in options) + ";"


def name_of(name: str) -> str:
    return habits.NAMES.get(name, name)


def interface(api: Api, record: Record) -> str:
    extends = f" extends {name_of(record.extends)}" if record.extends else ""
    lines = [*comment(record.doc), f"export interface {name_of(record.name)}{extends} {{"]
    lines += habits.MEMBERS.get(record.name, "").splitlines()
    for field in api.own_fields(record):
        if not matches(field.path, habits.LEFT_OUT):
            key = field.key if field.key.isidentifier() else f'"{field.key}"'
            optional = "" if field.required or matches(field.path, habits.ALWAYS_PRESENT) else "?"
            lines += comment(with_default(field.doc, field.default if field.owner in api.inputs else None), "  ")
            lines.append(f"  {key}{optional}: {field_type(api, record, field)};")
    return "\n".join([*lines, "}"])


def field_type(api: Api, record: Record, field: Field) -> str:
    if record.variants and field.required:
        return " | ".join(f'"{variant.name}"' for variant in record.variants)
    is_input = field.owner in api.inputs
    null = " | null" if field.type.nullable and field.required and not is_input else ""
    return habit_for(field.path, habits.FIELD_TYPES) or script_type(field.type, field.owner in api.requests) + null


def script_type(kind: Type, is_readonly: bool) -> str:
    match kind:
        case Type(kind="array", item=Type(name=name)) if name in CONVERTED_LISTS:
            return CONVERTED_LISTS[name][0]
        case Type(kind="array", item=Type() as item):
            return f"{'readonly ' if is_readonly else ''}{script_type(item, False)}[]"
        case Type(item=Type(kind="any")):
            return "PlainObject" if is_readonly else "JsonObject"
        case Type(item=Type() as item):
            record = f"Record<string, {script_type(item, False)}>"
            return f"Readonly<{record}>" if is_readonly else record
    return name_of(kind.name) or SCALARS[kind.kind]


def conversions_of(api: Api, name: str) -> dict[str, str]:
    found = {}
    for field in api.record(name).fields:
        if field.type.item and field.type.item.name in CONVERTED_LISTS:
            found[field.key] = CONVERTED_LISTS[field.type.item.name][1]
        elif api.is_record(field.type.name) and conversions_of(api, field.type.name):
            found[field.key] = field.type.name
    return found


def conversions(api: Api, names: list[str]) -> str:
    lines = [
        f"// {NOTICE}",
        "",
        "/** The fields of each request that are not given as JSON: layers, schemas, or a further request. */",
        "export const CONVERSIONS = {",
    ]
    for name in names:
        if name in api.inputs and api.is_record(name) and (fields := conversions_of(api, name)):
            lines += [f"  {name}: {{", *(f'    {key}: "{how}",' for key, how in fields.items()), "  },"]
    return "\n".join([*lines, "} as const;", ""])
