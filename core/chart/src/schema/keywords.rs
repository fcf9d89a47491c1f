//! What each keyword may hold in each draft. This does the work of the metaschemas, which are slow to compile and run.

use charthouse_value::{Heap, Outcome, Value};

use super::data::{self, Types};
use super::dialect::Draft::{self, V4, V6, V7, V2019, V2020};
use super::number::Number;
use super::{formats, uri};

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Schema,
    SchemaOrBoolean,
    SchemaOrSchemas,
    Schemas,
    SchemaMap,
    PatternMap,
    /// A map of schemas and lists of names.
    Dependencies,
    NamesMap,
    Names,
    Text,
    Boolean,
    Number,
    Positive,
    Count,
    List,
    DistinctList,
    TypeName,
    TypeNames,
    Pattern,
    Uri,
    UriReference,
    Id,
    Anchor,
    Vocabularies,
}

/// One step into a map or a list.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a [u8]),
    Index(usize),
}

impl Step<'_> {
    pub fn text(self) -> String {
        match self {
            Self::Key(key) => String::from_utf8_lossy(key).into_owned(),
            Self::Index(index) => index.to_string(),
        }
    }
}

/// `None` for a keyword that the draft does not know, and for one that may hold anything.
pub fn shape_of(keyword: &[u8], draft: Draft) -> Option<Shape> {
    let (shape, first, last) = match keyword {
        b"type" => (Shape::TypeNames, V4, V2020),
        b"description" | b"title" | b"format" => (Shape::Text, V4, V2020),
        b"properties" | b"definitions" => (Shape::SchemaMap, V4, V2020),
        b"patternProperties" => (Shape::PatternMap, V4, V2020),
        b"additionalProperties" => (Shape::SchemaOrBoolean, V4, V2020),
        b"additionalItems" => (Shape::SchemaOrBoolean, V4, V2019),
        b"items" if draft == V2020 => (Shape::Schema, V2020, V2020),
        b"items" => (Shape::SchemaOrSchemas, V4, V2019),
        b"prefixItems" => (Shape::Schemas, V2020, V2020),
        b"allOf" | b"anyOf" | b"oneOf" => (Shape::Schemas, V4, V2020),
        b"not" => (Shape::Schema, V4, V2020),
        b"contains" | b"propertyNames" => (Shape::Schema, V6, V2020),
        b"if" | b"then" | b"else" => (Shape::Schema, V7, V2020),
        b"unevaluatedItems" | b"unevaluatedProperties" | b"contentSchema" => (Shape::Schema, V2019, V2020),
        b"$defs" | b"dependentSchemas" => (Shape::SchemaMap, V2019, V2020),
        b"dependencies" => (Shape::Dependencies, V4, V2020),
        b"dependentRequired" => (Shape::NamesMap, V2019, V2020),
        b"required" => (Shape::Names, V4, V2020),
        b"enum" if draft < V2019 => (Shape::DistinctList, V4, V7),
        b"enum" | b"examples" => (Shape::List, V7, V2020),
        b"exclusiveMaximum" | b"exclusiveMinimum" if draft == V4 => (Shape::Boolean, V4, V4),
        b"maximum" | b"minimum" | b"exclusiveMaximum" | b"exclusiveMinimum" => (Shape::Number, V4, V2020),
        b"multipleOf" => (Shape::Positive, V4, V2020),
        b"maxLength" | b"minLength" | b"maxItems" | b"minItems" => (Shape::Count, V4, V2020),
        b"maxProperties" | b"minProperties" => (Shape::Count, V4, V2020),
        b"maxContains" | b"minContains" => (Shape::Count, V2019, V2020),
        b"pattern" => (Shape::Pattern, V4, V2020),
        b"uniqueItems" => (Shape::Boolean, V4, V2020),
        b"readOnly" | b"writeOnly" => (Shape::Boolean, V7, V2020),
        b"deprecated" => (Shape::Boolean, V2019, V2020),
        b"$comment" | b"contentEncoding" | b"contentMediaType" => (Shape::Text, V7, V2020),
        b"$schema" => (Shape::Uri, V4, V2020),
        b"id" | b"$ref" if draft == V4 => (Shape::Text, V4, V4),
        b"$id" if draft >= V2019 => (Shape::Id, V2019, V2020),
        b"$id" | b"$ref" => (Shape::UriReference, V6, V2020),
        b"$recursiveRef" => (Shape::UriReference, V2019, V2020),
        b"$dynamicRef" => (Shape::UriReference, V2020, V2020),
        b"$recursiveAnchor" if draft == V2019 => (Shape::Boolean, V2019, V2019),
        b"$recursiveAnchor" | b"$dynamicAnchor" => (Shape::Anchor, V2020, V2020),
        b"$anchor" => (Shape::Anchor, V2019, V2020),
        b"$vocabulary" => (Shape::Vocabularies, V2019, V2020),
        _ => return None,
    };
    (first..=last).contains(&draft).then_some(shape)
}

impl Shape {
    /// The part of a metaschema that a fragment such as `/definitions/stringArray` names.
    pub fn in_metaschema(fragment: &str, draft: Draft) -> Option<Self> {
        if let Some(keyword) = fragment.strip_prefix("/properties/") {
            return shape_of(keyword.as_bytes(), draft);
        }
        let name = fragment.strip_prefix("/definitions/").or_else(|| fragment.strip_prefix("/$defs/"));
        match name.map(|name| name.trim_end_matches("Default0")) {
            None if fragment.is_empty() => Some(Self::Schema),
            Some("schemaArray") => Some(Self::Schemas),
            Some("positiveInteger" | "nonNegativeInteger") => Some(Self::Count),
            Some("simpleTypes") => Some(Self::TypeName),
            Some("stringArray") => Some(Self::Names),
            Some("anchorString") => Some(Self::Anchor),
            Some("uriString") => Some(Self::Uri),
            Some("uriReferenceString") => Some(Self::UriReference),
            _ => None,
        }
    }

    /// Whether a value has this shape, leaving aside the schemas in it.
    pub fn accepts(self, heap: &Heap, value: Value<'_>, draft: Draft) -> Outcome<bool> {
        let is_distinct = |list| data::find_duplicate(heap, list).map(|pair| pair.is_none());
        Ok(match (self, value) {
            (Self::Text, Value::Str(_)) | (Self::List, Value::List(_)) => true,
            (Self::TypeName | Self::TypeNames, Value::Str(_)) => Types::named(value).is_some(),
            (Self::Schema | Self::SchemaOrBoolean | Self::SchemaOrSchemas | Self::SchemaMap, Value::Map(_)) => true,
            (Self::Schema | Self::SchemaOrSchemas, Value::Bool(_)) => draft > V4,
            (Self::Boolean | Self::SchemaOrBoolean, Value::Bool(_)) => true,
            (Self::Schemas | Self::SchemaOrSchemas, Value::List(list)) => !list.is_empty(),
            (Self::Number, _) => data::as_number(value).is_some(),
            (Self::Positive, _) => Number::of(value).is_some_and(Number::is_positive),
            (Self::Count, _) => data::as_number(value).is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
            (Self::DistinctList, Value::List(list)) => !list.is_empty() && is_distinct(list)?,
            (Self::TypeNames, Value::List(list)) => {
                let add =
                    |seen: Types, name| Types::named(name).filter(|new| !new.overlaps(seen)).map(|new| new.union(seen));
                !list.is_empty() && list.iter().try_fold(Types::default(), add).is_some()
            }
            (Self::Names, Value::List(list)) => {
                heap.spend(list.len() * 4)?;
                let mut names: Vec<_> = list.iter().filter_map(Value::as_str).collect();
                names.sort_unstable();
                names.dedup();
                names.len() == list.len() && (draft > V4 || !list.is_empty())
            }
            (Self::NamesMap | Self::Dependencies | Self::PatternMap | Self::Vocabularies, Value::Map(map)) => {
                heap.spend(map.dict.len())?;
                for (key, item) in map.dict.iter() {
                    if !self.accepts_entry(heap, Value::Str(key.text), item, draft)? {
                        return Ok(false);
                    }
                }
                true
            }
            (Self::Pattern, Value::Str(text)) => formats::is_pattern(heap, text)?,
            (Self::Uri | Self::UriReference | Self::Id | Self::Anchor, Value::Str(text)) => {
                heap.spend(text.len() / 2)?;
                self.accepts_name(&String::from_utf8_lossy(text), draft)
            }
            _ => false,
        })
    }

    fn accepts_entry(self, heap: &Heap, key: Value<'_>, item: Value<'_>, draft: Draft) -> Outcome<bool> {
        match (self, item) {
            (Self::NamesMap, _) | (Self::Dependencies, Value::List(_)) => Self::Names.accepts(heap, item, draft),
            (Self::PatternMap, _) if draft >= V7 => Self::Pattern.accepts(heap, key, draft),
            (Self::Vocabularies, _) => Ok(matches!(item, Value::Bool(_)) && Self::Uri.accepts(heap, key, draft)?),
            _ => Ok(true),
        }
    }

    fn accepts_name(self, text: &str, draft: Draft) -> bool {
        match self {
            Self::Uri => uri::is_absolute(text),
            Self::Id => uri::is_reference(text) && text.split_once('#').is_none_or(|(_, fragment)| fragment.is_empty()),
            Self::Anchor => {
                let (first, later) = if draft == V2019 { ("", "-._:") } else { ("_", "-._") };
                text.starts_with(|c: char| c.is_ascii_alphabetic() || first.contains(c))
                    && text.chars().all(|c| c.is_ascii_alphanumeric() || later.contains(c))
            }
            _ => uri::is_reference(text),
        }
    }

    /// Visits the schemas in a value of this shape. One that is the value itself comes without a step.
    pub fn for_each_schema<'a>(
        self,
        value: Value<'a>,
        visit: &mut dyn FnMut(Option<Step<'a>>, Value<'a>) -> Outcome<()>,
    ) -> Outcome<()> {
        match (self, value) {
            (Self::Schema | Self::SchemaOrBoolean | Self::SchemaOrSchemas, Value::Map(_)) => visit(None, value)?,
            (Self::Schemas | Self::SchemaOrSchemas, Value::List(list)) => {
                for (index, item) in list.iter().enumerate() {
                    visit(Some(Step::Index(index)), item)?;
                }
            }
            (Self::SchemaMap | Self::PatternMap | Self::Dependencies, Value::Map(map)) => {
                for (key, item) in map.dict.iter() {
                    if self != Self::Dependencies || !matches!(item, Value::List(_)) {
                        visit(Some(Step::Key(key.text)), item)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// What follows "must be".
    pub fn phrase(self, draft: Draft) -> &'static str {
        match self {
            Self::Schema => "a schema",
            Self::SchemaOrBoolean => "a schema or a boolean",
            Self::SchemaOrSchemas => "a schema, or a list of one or more",
            Self::Schemas => "a list of one or more schemas",
            Self::SchemaMap => "a map of schemas",
            Self::PatternMap => "a map from regular expressions in Go's syntax to schemas",
            Self::Dependencies => "a map of schemas and lists of distinct names",
            Self::NamesMap => "a map of lists of distinct names",
            Self::Names if draft == V4 => "a list of one or more distinct names",
            Self::Names => "a list of distinct names",
            Self::Text => "a string",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Positive => "a number greater than 0",
            Self::Count => "an integer that is not negative",
            Self::List => "a list",
            Self::DistinctList => "a list of one or more distinct values",
            Self::TypeName => "array, boolean, integer, null, number, object or string",
            Self::TypeNames => "array, boolean, integer, null, number, object or string, or a list of distinct ones",
            Self::Pattern => "a regular expression in Go's syntax, which has no lookaround or back reference",
            Self::Uri => "an absolute URI",
            Self::UriReference => "a URI reference",
            Self::Id => "a URI reference without a fragment",
            Self::Anchor => "a name that starts with a letter",
            Self::Vocabularies => "a map from absolute URIs to booleans",
        }
    }
}

/// In draft 4 the exclusive keywords only qualify a bound. Returns one that is missing.
pub fn missing_bound(schema: &charthouse_value::Dict<'_>, draft: Draft) -> Option<&'static str> {
    let pairs = [("exclusiveMaximum", "maximum"), ("exclusiveMinimum", "minimum")];
    let lacks = |&(flag, bound): &(&str, &str)| draft == V4 && schema.contains(flag) && !schema.contains(bound);
    pairs.into_iter().find(lacks).map(|(_, bound)| bound)
}
