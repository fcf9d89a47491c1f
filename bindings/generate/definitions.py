"""Reads one definition of the JSON schema as a record, an enumeration or a choice."""

from dataclasses import dataclass, field, replace
from typing import Any

from text import snake_case

type Schema = dict[str, Any]


@dataclass(frozen=True)
class Type:
    kind: str
    """`string`, `integer`, `number`, `boolean`, `array`, `map`, `any`, or `named` for a definition."""
    name: str = ""
    format: str = ""
    """Such as `uint32`, `seconds`, `date-time` or `path`."""
    item: "Type | None" = None
    nullable: bool = False

    @property
    def innermost(self) -> "Type":
        return self.item.innermost if self.item else self

    def is_list_of(self, name: str) -> bool:
        return self.kind == "array" and self.item is not None and self.item.name == name


@dataclass(frozen=True)
class Field:
    owner: str
    key: str
    type: Type
    doc: str
    required: bool = False
    """In a request, it must be given. In a result, it is always written."""
    default: Any = None

    @property
    def path(self) -> str:
        return f"{self.owner}.{self.key}"


@dataclass(frozen=True)
class Variant:
    name: str
    doc: str
    fields: list[Field] = field(default_factory=list)
    """Of a tagged record: what is beside the tag."""
    content: Type | None = None
    """Of a tagged record: the record whose fields these are. Of a choice: what is under the name."""


@dataclass(frozen=True)
class Record:
    """A struct. Or an enum with `#[serde(tag = "…")]`: then it has the tag, and the fields of all its variants."""

    name: str
    doc: str
    fields: list[Field]
    extends: str = ""
    variants: list[Variant] = field(default_factory=list)


@dataclass(frozen=True)
class Enumeration:
    name: str
    doc: str
    variants: list[Variant]


@dataclass(frozen=True)
class Choice:
    """An enum whose JSON is `{"variant": content}`. Each language has constructors of its own for it."""

    name: str
    doc: str
    variants: list[Variant]


type Definition = Record | Enumeration | Choice

CHOICES = {"Values", "SchemaSource", "Kubeconfig", "Keyring"}
# In a tagged record these stay whole, in a field of their own name, and only the listed fields are spread beside it.
KEPT_WHOLE = {"Diagnostic": ["message"]}


def read_type(schema: Schema | bool) -> Type:
    if isinstance(schema, bool):
        return Type("any")
    if "anyOf" in schema:
        (present,) = (option for option in schema["anyOf"] if option != {"type": "null"})
        return replace(read_type(present), nullable=True)
    if "$ref" in schema:
        return Type("named", name=schema["$ref"].rpartition("/")[2])
    kinds = schema.get("type", "any")
    kind, nullable = (kinds, False) if isinstance(kinds, str) else (kinds[0], "null" in kinds)
    if kind == "array":
        return Type(kind, item=read_type(schema["items"]), nullable=nullable)
    if kind == "object":
        return Type("map", item=read_type(schema["additionalProperties"]), nullable=nullable)
    return Type(kind, format=schema.get("format", ""), nullable=nullable)


def doc_of(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())


def read_fields(owner: str, schema: Schema) -> list[Field]:
    required = schema.get("required", [])
    return [
        Field(owner, key, read_type(part), doc_of(part), key in required, part.get("default"))
        for key, part in schema.get("properties", {}).items()
    ]


def read_definition(name: str, schemas: Schema) -> Definition:
    schema = schemas[name]
    doc, options = doc_of(schema), schema.get("oneOf", [])
    if schema.get("type") == "object" and not options:
        return Record(name, doc, read_fields(name, schema), schema.get("x-extends", ""))
    if name in CHOICES:
        return Choice(name, doc, [read_option(name, option) for option in options])
    if options and all("const" in option for option in options):
        return Enumeration(name, doc, [read_option(name, option) for option in options])
    if options and all(tag_of(option) for option in options):
        return read_tagged(name, schemas)
    raise SystemExit(f"cannot generate {name}: document each variant, and give variants with data a `serde(tag)`")


def read_option(owner: str, option: Schema) -> Variant:
    if "const" in option:
        return Variant(option["const"], doc_of(option))
    ((key, content),) = option["properties"].items()
    if "properties" in content:
        return Variant(key, doc_of(option), read_fields(owner, content))
    return Variant(key, doc_of(option), content=read_type(content))


def tag_of(option: Schema) -> str:
    return next((key for key, part in option.get("properties", {}).items() if "const" in part), "")


def read_tagged(name: str, schemas: Schema) -> Record:
    options = schemas[name]["oneOf"]
    tag = tag_of(options[0])
    variants = [read_tagged_variant(name, option, schemas) for option in options]
    fields = {tag: Field(name, tag, Type("string"), "Says which of the other fields are set.", required=True)}
    for part in (part for variant in variants for part in variant.fields):
        merged = replace(part, type=replace(part.type, nullable=True), required=False)
        earlier = fields.setdefault(part.key, merged)
        if earlier.type != merged.type:
            raise SystemExit(f"cannot generate {part.path}: its variants give it different types")
        if earlier.doc != merged.doc:
            fields[part.key] = replace(earlier, doc="")
    return Record(name, doc_of(schemas[name]), list(fields.values()), variants=variants)


def read_tagged_variant(owner: str, option: Schema, schemas: Schema) -> Variant:
    tag = tag_of(option)
    name, doc = option["properties"][tag]["const"], doc_of(option)
    if "$ref" not in option:
        return Variant(name, doc, [part for part in read_fields(owner, option) if part.key != tag])
    content = read_type(option)
    fields = read_fields(owner, schemas[content.name])
    if spread := KEPT_WHOLE.get(content.name):
        whole = Field(owner, snake_case(content.name), content, f"All of a `{name}`.")
        fields = [*(part for part in fields if part.key in spread), whole]
    return Variant(name, doc, fields, content)
