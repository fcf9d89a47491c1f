//! Reads one item of `asserts`.

use std::cmp::Ordering;

use charthouse_model::nearest;
use charthouse_value::Heap;

use super::fields::{Fields, Manner, Read, Strays};
use crate::assertion::{Assertion, Claim, Demand, Selector};
use crate::path::Path;
use crate::yaml::{Data, Flaw, Node};

const OPTIONS: &str = "template documentIndex documentSelector not";

/// Each assertion: its parameters, its names, and the names of its opposite. The first name identifies it.
const ASSERTIONS: [(&str, &str, &str); 18] = [
    ("path value decodeBase64", "equal", "notEqual"),
    ("path content count any", "contains", "notContains"),
    ("path", "exists isNotNull", "notExists isNull"),
    ("count filterAware", "hasDocuments", ""),
    ("errorMessage errorPattern", "failedTemplate", "notFailedTemplate"),
    ("of", "isKind", ""),
    ("of", "isAPIVersion", ""),
    ("path pattern decodeBase64", "matchRegex", "notMatchRegex"),
    ("path", "isNullOrEmpty isEmpty", "isNotNullOrEmpty isNotEmpty"),
    ("path content", "isSubset", "isNotSubset"),
    ("path type", "isType", "isNotType"),
    ("path value", "greaterOrEqual", "notGreaterOrEqual"),
    ("path value", "lessOrEqual", "notLessOrEqual"),
    ("path paths count", "lengthEqual", "notLengthEqual"),
    ("kind apiVersion name namespace any", "containsDocument", ""),
    ("value", "equalRaw", "notEqualRaw"),
    ("pattern", "matchRegexRaw", "notMatchRegexRaw"),
    ("path matchRegex notMatchRegex", "matchSnapshot matchSnapshotRaw", ""),
];

fn names() -> impl Iterator<Item = &'static str> {
    ASSERTIONS.iter().flat_map(|(_, names, opposites)| names.split(' ').chain(opposites.split_terminator(' ')))
}

pub fn read_assertion<'a>(heap: &'a Heap, strays: &mut Strays<'a>, index: u32, node: Node<'a>) -> Read<Assertion<'a>> {
    let others = || node.entries().iter().filter(|(key, _)| !OPTIONS.split(' ').any(|option| option == key.text));
    let mut named = others().filter_map(|&(key, parameters)| {
        let has = |names: &str| names.split_terminator(' ').any(|name| name == key.text);
        let row = ASSERTIONS.iter().find(|(_, names, opposites)| has(names) || has(opposites))?;
        Some((key, parameters, row, has(row.2)))
    });
    let Some((key, parameters, &(known, all_names, _), is_opposite)) = named.next() else {
        let Some(key) = others().next().map(|&(key, _)| key).or(node.as_str().map(|_| node)) else {
            return Err(Flaw::new(node.offset, "this item of `asserts` has no assertion"));
        };
        let advice = nearest(key.text, names()).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        let problem = if node.as_str().is_some() { "lacks its `:` and parameters" } else { "is no assertion" };
        return Err(Flaw::new(key.offset, format!("`{}` {problem}{advice}", key.text)));
    };
    if let Some((second, ..)) = named.next() {
        let message = format!("`{}` and `{}` are in one item; start each with `-`", key.text, second.text);
        return Err(Flaw::new(second.offset, message));
    }
    let options = strays.open(node, "an assertion", &[key.text, " ", OPTIONS].concat(), Manner::Loose)?;
    let parameters = strays.open(parameters, &["`", key.text, "`"].concat(), known, Manner::Parameters)?;
    let family =
        if key.text == "matchSnapshotRaw" { key.text } else { all_names.split(' ').next().unwrap_or_default() };
    let selector = options.find("documentSelector").filter(|node| matches!(node.data, Data::Map(_)));
    let has_not = options.flag("not")?;
    Ok(Assertion {
        index,
        offset: key.offset,
        name: key.text,
        has_not,
        is_negated: has_not != is_opposite,
        expects_failure: key.text == "failedTemplate",
        template: options.any("template").as_str().filter(|name| !name.is_empty()),
        document_index: options.number("documentIndex")?,
        selector: selector.map(|node| read_selector(heap, strays, node, Manner::Loose)).transpose()?,
        claim: read_claim(heap, strays, family, parameters)?,
    })
}

fn read_claim<'a>(heap: &'a Heap, strays: &mut Strays<'a>, family: &str, fields: Fields<'a>) -> Read<Claim<'a>> {
    let path = || Ok(Path::new(heap, fields.text("path")?));
    let each = |demand| Ok(Claim::Each(path()?, demand));
    let mut inner_pattern = |name| strays.open(fields.any(name), name, "pattern", Manner::Parameters)?.text("pattern");
    match family {
        "equal" => each(Demand::Equal { value: fields.any("value"), is_base64: fields.flag("decodeBase64")? }),
        "contains" => {
            let count = fields.number("count")?;
            let is_partial = fields.flag("any")?;
            each(Demand::Contains { content: fields.any("content"), count, is_partial })
        }
        "matchRegex" => {
            each(Demand::Matches { pattern: fields.text("pattern")?, is_base64: fields.flag("decodeBase64")? })
        }
        "isNullOrEmpty" => each(Demand::Empty),
        "isSubset" => each(Demand::Subset(fields.any("content"))),
        "isType" => each(Demand::Type(fields.text("type")?)),
        "greaterOrEqual" => each(Demand::Bound { value: fields.any("value"), side: Ordering::Greater }),
        "lessOrEqual" => each(Demand::Bound { value: fields.any("value"), side: Ordering::Less }),
        "matchSnapshot" => {
            let wanted = inner_pattern("matchRegex")?.trim();
            let unwanted = inner_pattern("notMatchRegex")?.trim();
            each(Demand::Snapshot { wanted, unwanted })
        }
        "exists" => Ok(Claim::Exists(path()?)),
        "lengthEqual" => {
            let paths = fields.texts("paths")?.into_iter().map(|text| Path::new(heap, text)).collect();
            Ok(Claim::Length { path: path()?, paths, count: fields.number("count")? })
        }
        "hasDocuments" => {
            Ok(Claim::Count { count: fields.number("count")?.unwrap_or(0), of_selected: fields.flag("filterAware")? })
        }
        "isKind" => Ok(Claim::Field { key: "kind", value: fields.text("of")? }),
        "isAPIVersion" => Ok(Claim::Field { key: "apiVersion", value: fields.text("of")? }),
        "containsDocument" => {
            let identity =
                [fields.text("kind")?, fields.text("apiVersion")?, fields.text("name")?, fields.text("namespace")?];
            Ok(Claim::Document { identity, is_any: fields.flag("any")? })
        }
        "failedTemplate" => {
            Ok(Claim::Fails { message: fields.text("errorMessage")?, pattern: fields.text("errorPattern")? })
        }
        "equalRaw" => Ok(Claim::Raw(Demand::Equal { value: Node::str(fields.text("value")?), is_base64: false })),
        "matchRegexRaw" => Ok(Claim::Raw(Demand::Matches { pattern: fields.text("pattern")?, is_base64: false })),
        _ => Ok(Claim::Raw(Demand::Snapshot { wanted: "", unwanted: "" })),
    }
}

pub fn read_selector<'a>(
    heap: &'a Heap,
    strays: &mut Strays<'a>,
    node: Node<'a>,
    manner: Manner,
) -> Read<Selector<'a>> {
    let fields = strays.open(node, "`documentSelector`", "path value matchMany skipEmptyTemplates", manner)?;
    if manner == Manner::Loose && fields.any("path").as_str().is_none() {
        return Err(Flaw::new(node.offset, "an assertion's `documentSelector` needs a `path`"));
    }
    Ok(Selector {
        path: Path::new(heap, fields.text("path")?),
        value: fields.any("value"),
        matches_many: fields.flag("matchMany")?,
        skips_empty: fields.flag("skipEmptyTemplates")?,
    })
}
