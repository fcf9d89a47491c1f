"""Writes the types of the Go module."""

import go_habits as habits
from api import Api
from definitions import KEPT_WHOLE, Enumeration, Field, Record, Type, Variant
from text import NOTICE, camel_case, habit_for, matches, respelled, with_default, words, wrapped

SCALARS = {"string": "string", "boolean": "bool", "number": "float64"}
FORMATS = {"seconds": "time.Duration", "date-time": "time.Time"}
# Results count in Go's usual types.
RESULT_INTEGERS = {"uint32": "int", "uint64": "int64", "uint": "int"}


def files(api: Api) -> dict[str, str]:
    written = {}
    for topic in api.topics:
        parts = []
        for definition in topic.definitions:
            if definition.name in habits.LEFT_OUT | habits.PLAIN_STRINGS:
                continue
            if isinstance(definition, Record):
                parts += record(api, definition)
            elif isinstance(definition, Enumeration):
                parts.append(enumeration(definition))
        body = "\n\n".join(parts)
        used = {"encoding/json": ("json.RawMessage", "json.Unmarshal"), "time": tuple(FORMATS.values())}
        imports = "".join(f'"{package}"\n' for package, names in used.items() if any(name in body for name in names))
        head = f"// {NOTICE}\n\n//go:build cgo\n\npackage charthouse\n\n"
        head += f"import (\n{imports})\n\n" if imports else ""
        written[f"bindings/go/{topic.name}_generated.go"] = f"{head}{body}\n"
    return written


def exported(name: str) -> str:
    return "".join(habits.SPELLINGS.get(word, word.capitalize()) for word in words(name))


def comment(doc: str) -> list[str]:
    return wrapped(respelled(doc, exported).replace("`", ""), "// ", 116)


def constant(kind: str, value: str) -> str:
    return habits.CONSTANT_PREFIXES.get(kind, exported(kind)) + exported(value)


def enumeration(definition: Enumeration) -> str:
    name = exported(definition.name)
    lines = [*comment(f"{name}: {definition.doc}"), f"type {name} string", "", f"// The values of {name}.", "const ("]
    for variant in definition.variants:
        lines += [*comment(variant.doc), f'{constant(definition.name, variant.name)} {name} = "{variant.name}"']
    return "\n".join([*lines, ")"])


def record(api: Api, definition: Record) -> list[str]:
    """The struct, and any declarations that it needs beside it."""
    name = exported(definition.name)
    lines = [*comment(f"{name}: {definition.doc}"), f"type {name} struct {{"]
    lines += [exported(definition.extends)] if definition.extends else []
    for field in api.own_fields(definition):
        kind = tag_type(definition) if definition.variants and field.required else field_type(api, field)
        lines += comment(with_default(field.doc, field.default if field.owner in api.inputs else None))
        lines.append(f'{exported(field.key)} {kind} `json:"{json_tag(api, definition, field)}"`')
        lines += habit_for(field.path, habits.FIELDS_AFTER).splitlines()
    lines += [habits.ON_EVENT] if definition.name in habits.WITH_EVENTS else []
    parts = ["\n".join([*lines, "}"])]
    if definition.variants:
        tags = [Variant(variant.name, with_fields(variant)) for variant in definition.variants]
        doc = f"Which variant of [{name}] it is. Later versions may add more."
        parts.append(enumeration(Enumeration(tag_type(definition), doc, tags)))
    parts += [content(definition, one) for one in definition.variants if f"{name}.{one.name}" in habits.UNPACKED]
    if definition.name not in api.inputs:
        parts += [unmarshal(definition)] if any(is_read_apart(definition, part) for part in definition.fields) else []
    elif has_durations(definition) and is_nested(api, definition):
        parts.append(marshal(definition))
    return parts


def tag_type(definition: Record) -> str:
    return exported(definition.name) + exported(definition.fields[0].key)


def with_fields(variant: Variant) -> str:
    names = ", ".join(exported(field.key) for field in variant.fields)
    return f"{variant.doc} It sets {names}." if names else variant.doc


def content(definition: Record, variant: Variant) -> str:
    """A private method that gathers the record whose fields a variant has."""
    assert variant.content, variant.name
    receiver, kind = words(definition.name)[-1][0], exported(variant.content.name)
    fields = "".join(f"{exported(field.key)}: {receiver}.{exported(field.key)},\n" for field in variant.fields)
    signature = f"func ({receiver} {exported(definition.name)}) {camel_case(variant.name)}() {kind}"
    return f"{signature} {{\nreturn {kind}{{\n{fields}}}\n}}"


def field_type(api: Api, field: Field) -> str:
    if habit := habit_for(field.path, habits.FIELD_TYPES):
        return habit
    is_input, kind = field.owner in api.inputs, field.type
    is_pointer = kind.nullable and api.is_record(kind.name)
    if api.record(field.owner).variants:
        # The tag tells whether the field is set.
        is_pointer = kind.name in KEPT_WHOLE
    if is_input and kind.kind in ("integer", "number", "boolean") and kind.format != "seconds":
        is_pointer = (kind.nullable or bool(field.default)) and not matches(field.path, habits.NEVER_ZERO)
    return ("*" if is_pointer else "") + go_type(kind, is_input)


def go_type(kind: Type, is_input: bool) -> str:
    match kind:
        case Type(kind="named"):
            return "string" if kind.name in habits.PLAIN_STRINGS else exported(kind.name)
        case Type(kind="map", item=Type(kind="any")):
            return "Content"
        case Type(item=Type() as item):
            return ("[]" if kind.kind == "array" else "map[string]") + go_type(item, is_input)
        case Type(kind="any"):
            return "any" if is_input else "json.RawMessage"
        case Type(kind="integer"):
            return kind.format if is_input else RESULT_INTEGERS.get(kind.format, kind.format)
    return FORMATS.get(kind.format, SCALARS[kind.kind])


def json_tag(api: Api, definition: Record, field: Field) -> str:
    if field.owner not in api.inputs:
        return "-" if is_read_apart(definition, field) else field.key
    if field.required or matches(field.path, habits.ALWAYS_WRITTEN):
        return field.key
    kind = field.type
    is_named_struct = kind.kind == "named" and not isinstance(api.definitions[kind.name], Enumeration)
    is_struct = (is_named_struct and not field_type(api, field).startswith("*")) or kind.format == "date-time"
    # An optional list that is empty differs from one that is nil.
    return field.key + (",omitzero" if is_struct or (kind.item and kind.nullable) else ",omitempty")


def has_durations(definition: Record) -> bool:
    return any(field.type.format == "seconds" for field in definition.fields)


def is_nested(api: Api, definition: Record) -> bool:
    """`encode` sees to the durations of the outermost struct alone."""
    return any(definition.name in api.used_by(name) for name in api.inputs)


def is_read_apart(definition: Record, field: Field) -> bool:
    return field.type.format == "seconds" or (bool(definition.variants) and field.type.name in KEPT_WHOLE)


def marshal(definition: Record) -> str:
    name = exported(definition.name)
    receiver = words(definition.name)[-1][0]
    return f"""\
// MarshalJSON writes durations in seconds, as the library reads them.
func ({receiver} {name}) MarshalJSON() ([]byte, error) {{
type fields {name}
return encode(fields({receiver}))
}}"""


def unmarshal(definition: Record) -> str:
    name = exported(definition.name)
    receiver = words(definition.name)[-1][0]
    durations = [field for field in definition.fields if field.type.format == "seconds"]
    declared = "".join(f'{exported(field.key)} *seconds `json:"{field.key}"`\n' for field in durations)
    pointers = "".join(f", (*seconds)(&{receiver}.{exported(field.key)})" for field in durations)
    lines = [
        "// UnmarshalJSON reads what the library writes.",
        f"func ({receiver} *{name}) UnmarshalJSON(text []byte) error {{",
        f"type fields {name}",
        f"err := json.Unmarshal(text, &struct {{\n*fields\n{declared}}}{{(*fields)({receiver}){pointers}}})",
    ]
    for variant in definition.variants:
        if variant.content and variant.content.name in KEPT_WHOLE:
            tag = f"{receiver}.{exported(definition.fields[0].key)}"
            lines.append(f"if err == nil && {tag} == {constant(tag_type(definition), variant.name)} {{")
            lines.append(f"err = json.Unmarshal(text, &{receiver}.{exported(variant.content.name)})\n}}")
    return "\n".join([*lines, "return err", "}"])
