"""Writes one Python class: a TypedDict of keywords for a request, and otherwise a dataclass."""

import keyword

import python_habits as habits
from api import Api
from definitions import Enumeration, Field, Record, Type
from text import WIDTH, camel_case, habit_for, matches, respelled, snake_case, with_default, wrapped

SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "any": "Any"}
INDENT = "    "


def is_keywords(api: Api, name: str) -> bool:
    return name in api.requests or name in habits.SPREAD


def keywords_name(name: str) -> str:
    return habits.KEYWORDS_NAMES.get(name, name.replace("Request", "Options"))


def attribute(key: str) -> str:
    name = snake_case(key)
    return f"{name}_" if keyword.iskeyword(name) else name


def docstring(*paragraphs: str) -> list[str]:
    texts = [respelled(text, snake_case).replace("\\", "\\\\") for text in paragraphs if text]
    if len(texts) == 1 and len(line := f'{INDENT}"""{texts[0]}"""') <= WIDTH:
        return [line]
    lines = [line for text in texts for line in wrapped(text, INDENT, WIDTH - len('""""""'))]
    return [f'{INDENT}"""{lines[0].lstrip()}', *lines[1:], f'{INDENT}"""'] if lines else []


def literal(definition: Enumeration) -> str:
    return "Literal[" + ", ".join(f'"{variant.name}"' for variant in definition.variants) + "]"


def field_doc(api: Api, field: Field) -> str:
    doc = habit_for(field.path, habits.FIELD_DOCS) or field.doc
    if field.owner in api.inputs:
        return with_default(doc, field.default)
    if isinstance(named := api.definitions.get(field.type.name), Enumeration):
        return f"{doc} One of " + ", ".join(f'"{variant.name}"' for variant in named.variants) + "."
    return f"{doc} In seconds." if field.type.format == "seconds" else doc


def python_type(api: Api, kind: Type, is_input: bool) -> str:
    named = api.definitions.get(kind.name)
    if isinstance(named, Enumeration):
        return literal(named) if is_input or named.name in habits.CLOSED_ENUMERATIONS else "str"
    if kind.item:
        item = python_type(api, kind.item, is_input)
        return f"list[{item}]" if kind.kind == "array" else f"dict[str, {item}]"
    formats = {"date-time": "datetime"} | ({"seconds": "Seconds", "path": "Location"} if is_input else {})
    return kind.name or formats.get(kind.format, SCALARS[kind.kind])


def keyword_type(api: Api, kind: Type) -> str:
    """A keyword takes any iterable or mapping, one item for a list of it, and None for the default."""
    if kind.is_list_of("Values"):
        return "Layers | None"
    if kind.is_list_of("SchemaSource"):
        return "Schemas | None"
    if kind.item:
        item = python_type(api, kind.item, True)
        if kind.kind == "map":
            return f"Mapping[str, {item}] | None"
        return "Texts | None" if item == "str" or item.startswith("Literal") else f"Iterable[{item}] | None"
    annotation = python_type(api, kind, True)
    is_switch = annotation == "bool" or annotation.startswith("Literal")
    return annotation if is_switch and not kind.nullable else f"{annotation} | None"


def keywords_class(api: Api, record: Record, has_events: bool) -> str:
    bases, spread, lines = ["EventOptions"] if has_events else [], [], []
    for field in record.fields:
        name = attribute(field.key)
        if field.required or matches(field.path, habits.ARGUMENTS):
            continue
        if is_keywords(api, field.type.name):
            bases.append(keywords_name(field.type.name))
            spread.append(f"{name}={bases[-1]}")
            refuse_shared_names(api, record, api.record(field.type.name))
        elif name == "values":
            bases.append("ValuesOptions")
        else:
            annotation = habit_for(field.path, habits.FIELD_TYPES) or keyword_type(api, field.type)
            lines += [f"{INDENT}{name}: {annotation}", *docstring(field_doc(api, field))]
            if field.type.is_list_of("Values"):
                lines.append(f"{INDENT}{name.removesuffix('values')}set: Texts | None")
                lines += docstring(f"As `--set`, over the layers of `{name}`.")
    head = [f"@spreads({', '.join(spread)})"] if spread else []
    head.append(f"class {keywords_name(record.name)}({', '.join(bases or ['TypedDict'])}, total=False):")
    return "\n".join([*head, *docstring(record.doc), "", *lines]) + habits.MEMBERS.get(record.name, "")


def refuse_shared_names(api: Api, record: Record, part: Record) -> None:
    others = [
        api.record(field.type.name)
        for field in record.fields
        if is_keywords(api, field.type.name) and field.type.name != part.name
    ]
    taken = {field.key for other in (record, *others) for field in other.fields}
    if shared := taken & {field.key for field in part.fields}:
        raise SystemExit(f"cannot generate {record.name}: Python would have two keywords for each of {sorted(shared)}")


def default_of(api: Api, field: Field) -> str:
    """The default of a dataclass's field, or empty. None is left out of a request, which keeps Rust's default."""
    kind = field.type
    if field.required:
        return ""
    if habit := habit_for(field.path, habits.DEFAULTS):
        return habit
    if kind.nullable or (field.default and not api.is_record(kind.name)):
        return "None"
    if api.is_record(kind.name):
        return f"{kind.name}()"
    return {"string": '""', "boolean": "False", "array": "list", "map": "dict"}.get(kind.kind, "None")


def dataclass_field(api: Api, field: Field) -> str:
    name, default = attribute(field.key), default_of(api, field)
    annotation = python_type(api, field.type, field.owner in api.inputs)
    if (field.type.nullable or default == "None") and annotation != "Any":
        annotation += " | None"
    annotation = habit_for(field.path, habits.FIELD_TYPES) or annotation
    is_factory = default in ("list", "dict") or default.endswith("()")
    settings = [f"default_factory={default.removesuffix('()')}" if is_factory else f"default={default}"]
    settings = settings if default else []
    settings += ["repr=False"] if matches(field.path, habits.NOT_IN_REPR) else []
    settings += [f'metadata={{"key": "{field.key}"}}'] if camel_case(name) != field.key else []
    if not settings:
        return f"{INDENT}{name}: {annotation}"
    value = default if settings == [f"default={default}"] else f"dataclasses.field({', '.join(settings)})"
    return f"{INDENT}{name}: {annotation} = {value}"


def dataclass(api: Api, record: Record) -> str:
    variants = [
        f'- "{variant.name}": {", ".join(attribute(field.key) for field in variant.fields)}'
        for variant in record.variants
    ]
    lines = [
        f"@dataclasses.dataclass(frozen=True{'' if record.name in habits.POSITIONAL else ', kw_only=True'})",
        f"class {record.name}({record.extends}):",
        *docstring(record.doc, *variants),
        "",
    ]
    for field in api.own_fields(record):
        lines += [dataclass_field(api, field), *docstring(field_doc(api, field))]
    return "\n".join(lines) + habits.MEMBERS.get(record.name, "")
