//! Follows a flaw of an object back to the template that wrote it, and to the value that it came from.

use charthouse_chart::{Supplier, value_at};
use charthouse_model::{Diagnostic, Related};
use charthouse_template::Read;
use charthouse_value::Value;
use charthouse_value::format::write_value;
use memchr::memmem;

use super::flaw::{Flaw, Part};
use super::insertion::{Indentation, Insertion};
use super::object::{Document, Object};
use crate::lint::basics::{Run, borrowed};
use crate::lint::findings::Findings;

/// How much of a value is searched for the actions that wrote it.
const LONGEST_VALUE: usize = 120;

/// Places a diagnostic at what wrote a byte of the output.
pub fn at_output(run: Run<'_, '_>, source: &str, offset: usize, diagnostic: Diagnostic) -> Diagnostic {
    let diagnostic = diagnostic.in_file(source);
    match run.trace.origin_of(offset) {
        Some(trail) => run.follow(diagnostic, &trail),
        None => diagnostic,
    }
}

/// What wrote a byte of the output, as a further place.
pub fn related(run: Run<'_, '_>, offset: usize, message: &str) -> Option<Related> {
    Related::of(run.follow(Diagnostic::error("", message), &run.trace.origin_of(offset)?))
}

/// The rendered lines around an offset of a document, as a further place.
pub fn as_rendered(run: Run<'_, '_>, document: &Document<'_>, offset: usize) -> Option<Related> {
    let message = format!("the document as {} renders it", document.source);
    run.heap.affords(document.text.len() / 64).then(|| Related::new(message, None, document.text, offset))
}

/// Places a diagnostic at the template that wrote an object's key.
pub fn at_template(run: Run<'_, '_>, object: &Object<'_, '_>, path: &[&str], diagnostic: Diagnostic) -> Diagnostic {
    let document = object.document;
    at_output(run, document.source, document.range.start + NearestEntry::find(object, path).key, diagnostic)
}

/// The nearest entry of a document to a path, with its offsets in the document.
struct NearestEntry<'r> {
    key: usize,
    value: usize,
    /// None where the path leads past what the object has.
    content: Option<Value<'r>>,
}

impl<'r> NearestEntry<'r> {
    fn find(object: &Object<'_, 'r>, path: &[&str]) -> Self {
        let item = object.item.map(|index| index.to_string());
        let full: Vec<&str> = item.iter().flat_map(|index| ["items", index]).chain(path.iter().copied()).collect();
        let spot = (0..=full.len()).rev().find_map(|length| object.document.outline.find(&full[..length]));
        let content = value_at(object.content, path).filter(|value| !value.is_nil());
        let key = spot.map_or(0, |spot| spot.key);
        Self { key, value: spot.filter(|_| content.is_some()).map_or(key, |spot| spot.value), content }
    }
}

pub fn report(run: Run<'_, '_>, object: &Object<'_, '_>, flaw: Flaw, findings: &mut Findings) {
    let Flaw { mut diagnostic, path, part } = flaw;
    diagnostic.message = format!("{}: {}", object.title(), diagnostic.message);
    findings.add(diagnostic, |diagnostic| {
        let document = object.document;
        let path = borrowed(&path);
        let entry = NearestEntry::find(object, &path);
        let offset = if matches!(part, Part::Value | Part::Unquoted) { entry.value } else { entry.key };
        let start = document.range.start + offset;
        let inserter = misplacing_action(run, document, start, entry.content, part);
        let part = match part {
            _ if inserter.is_some() => Part::MisplacedKey,
            Part::MisplacedKey => Part::StrangeKey,
            part => part,
        };
        let lead = ValueBehind::find(run, start, &path, entry.content, part);
        let writer = inserter.or(lead.as_ref().map(|lead| lead.offset)).unwrap_or(start);
        let mut diagnostic = at_output(run, document.source, writer, diagnostic);
        if let Some(inserter) = inserter {
            diagnostic.help.get_or_insert_with(|| "check the indentation of what this inserts".to_owned());
            let is_elsewhere = !run.trace.have_one_origin(inserter, start);
            diagnostic.related.extend(related(run, start, "the field is written here").filter(|_| is_elsewhere));
        }
        if let Some(lead) = lead {
            diagnostic = lead.add_to(diagnostic);
        }
        diagnostic.related.extend(as_rendered(run, document, offset));
        diagnostic
    });
}

/// The offset of what an action such as `nindent` wrote, if that put an unknown key at the wrong depth.
fn misplacing_action(
    run: Run<'_, '_>,
    document: &Document<'_>,
    key: usize,
    content: Option<Value<'_>>,
    part: Part,
) -> Option<usize> {
    let is_unknown = matches!(part, Part::MisspeltKey | Part::StrangeKey | Part::MisplacedKey);
    let Insertion { action, indentation } = is_unknown.then(|| Insertion::of(run, document.range.start, key))??;
    let is_misplaced = match indentation {
        Indentation::Proper => false,
        Indentation::Shallow => true,
        // Such as a label that has slipped out of its map.
        Indentation::Dedented if part == Part::StrangeKey => !matches!(content, Some(Value::Map(_) | Value::List(_))),
        Indentation::Dedented | Indentation::Level => part == Part::MisplacedKey,
    };
    is_misplaced.then_some(action)
}

/// A value that a flaw came from.
pub struct ValueBehind<'r, 'a> {
    /// Where it is in the output.
    pub offset: usize,
    pub path: Vec<String>,
    pub supplier: Supplier<'r, 'a>,
    /// Whether the value is what a person has to change, rather than the template.
    pub is_at_fault: bool,
}

impl<'r, 'a> ValueBehind<'r, 'a> {
    fn find(run: Run<'r, 'a>, start: usize, path: &[&str], content: Option<Value<'_>>, part: Part) -> Option<Self> {
        let line = run.pass.text[start..].iter().take(LONGEST_VALUE).take_while(|&&byte| byte != b'\n').count();
        let reach = if matches!(part, Part::Value | Part::Unquoted) && content.is_some() { line } else { 1 };
        let mut leads = Vec::new();
        for offset in run.trace.runs(start..start + reach).map(|run| start + run) {
            for read in run.trace.reads_of(offset).into_iter().filter(|read| read.exists) {
                let Some((path, is_exact)) = matching(run, read, path, content, part) else { continue };
                let Some(supplier) = run.origins.supplier(&borrowed(&path)) else { continue };
                let is_at_fault = match part {
                    Part::Value => is_exact || supplier.source.is_given,
                    Part::Key | Part::MisspeltKey | Part::Unquoted => is_exact,
                    // The defaults are likelier to be inserted in the wrong place than to be wrong.
                    Part::StrangeKey => is_exact || supplier.source.is_given,
                    Part::MisplacedKey => false,
                };
                leads.push(Self { offset, path, supplier, is_at_fault });
            }
        }
        leads.into_iter().min_by_key(|lead| (!lead.is_at_fault, !lead.supplier.source.is_given))
    }

    /// Adds the value's place to a diagnostic that stands at a template: as the main one, if it is at fault.
    pub fn add_to(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let name = self.path.join(".");
        let supplier = &self.supplier;
        if supplier.spot.is_none() {
            diagnostic.message = format!("{} (`{name}` comes from {})", diagnostic.message, supplier.source.name);
        } else if self.is_at_fault {
            let mut writer = diagnostic.clone();
            writer.message = format!("`{name}` is rendered here");
            diagnostic = supplier.place(diagnostic);
            diagnostic.related.extend(Related::of(writer));
        } else {
            let place = supplier.place(Diagnostic::error("", format!("`{name}` is set here")));
            diagnostic.related.extend(Related::of(place));
        }
        diagnostic
    }
}

/// Of several maps that were merged, only one has given the text that an object has.
fn may_become(supplied: Value<'_>, rendered: Option<Value<'_>>) -> bool {
    let texts = supplied.as_str().zip(rendered.and_then(Value::as_str));
    texts.is_none_or(|(supplied, rendered)| supplied == rendered || supplied.contains(&b'{'))
}

/// The path of the value that became an entry of an object, and whether it did so unchanged.
fn matching(
    run: Run<'_, '_>,
    read: Read<'_>,
    path: &[&str],
    content: Option<Value<'_>>,
    part: Part,
) -> Option<(Vec<String>, bool)> {
    let value = value_at(run.values.into(), &read.path)?;
    if let Value::Map(_) | Value::List(_) = value {
        // A block that was inserted whole: the end of the entry's path is a path within it.
        let suffixes = (0..path.len()).map(|skipped| &path[skipped..]);
        let within =
            suffixes.into_iter().find(|within| value_at(value, *within).is_some_and(|own| may_become(own, content)));
        return match within {
            Some(within) => {
                let full = read.path.into_iter().chain(within.iter().map(|&key| key.to_owned())).collect();
                Some((full, part != Part::StrangeKey || within.len() > 1))
            }
            None => matches!(content, Some(Value::Map(_) | Value::List(_))).then_some((read.path, false)),
        };
    }
    if !matches!(part, Part::Value | Part::Unquoted) {
        let is_that_key = read.path.last().map(String::as_str) == path.last().copied();
        return is_that_key.then_some((read.path, matches!(part, Part::Key | Part::MisspeltKey)));
    }
    let printed = |value: Value<'_>| {
        let mut text = Vec::new();
        write_value(run.heap, &mut text, value).ok().map(|()| text).filter(|text| !text.is_empty())
    };
    let supplied = printed(value)?;
    let rendered = printed(content?)?;
    let is_same_kind = value.as_str().is_some() == content?.as_str().is_some();
    let is_exact = supplied == rendered && is_same_kind && part == Part::Value;
    memmem::find(&rendered, &supplied).map(|_| (read.path, is_exact))
}
