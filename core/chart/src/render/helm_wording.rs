//! The failures of a render in the words of Helm 3, which the unit tests of charts match.

use std::iter::once;

use charthouse_model::{Error, ErrorCode};
use charthouse_template::{Failure, Place};
use charthouse_value::format::quoted;
use charthouse_value::{Dict, Heap, Value};

use crate::schema::as_helm_reports;
use crate::values::Node;

/// Each call of `include` or `tpl` adds to the text, and a runaway chart makes thousands.
const MOST_CALLS: usize = 200;

/// What Helm calls the text of a `tpl`.
const TPL_NAME: &str = "gotpl";

pub fn of_violations<'a>(heap: &'a Heap, root: &Node<'a>, values: &'a Dict<'a>) -> String {
    fn add<'a>(heap: &'a Heap, node: &Node<'a>, values: &'a Dict<'a>, text: &mut String) {
        let lines = as_helm_reports(&node.chart.schema, heap, values).unwrap_or_default();
        if !lines.is_empty() {
            text.extend([node.name, ":\n", &lines]);
        }
        for child in &node.children {
            child_values(child, values).into_iter().for_each(|own| add(heap, child, own, text));
        }
    }
    let mut text = "values don't meet the specifications of the schema(s) in the following chart(s):\n".to_owned();
    add(heap, root, values, &mut text);
    text
}

fn child_values<'a>(child: &Node<'a>, values: &'a Dict<'a>) -> Option<&'a Dict<'a>> {
    values.get(child.name).and_then(Value::as_table)
}

/// Of a Go template that failed while `file` was rendered.
pub fn of_failure(file: &str, Failure { fault, trail, .. }: &Failure<'_>) -> String {
    let places: Vec<Place<'_>> = trail.calls.iter().rev().map(|&(place, _)| place).chain([trail.place]).collect();
    let names = once(file.as_bytes()).chain(trail.calls.iter().rev().map(|&(_, name)| name));
    let mut text = String::new();
    // A `template` action passes a failure on as it is, and a function puts its own place before it.
    let is_shown = |&(depth, _): &(usize, _)| depth == trail.calls.len() || called_function(places[depth]).is_some();
    for (depth, name) in names.enumerate().filter(is_shown).take(MOST_CALLS) {
        let place = places[depth];
        let (offset, node) = node_at(place);
        let location = location(Place { offset, ..place });
        if fault.code() == ErrorCode::ChartRefused {
            return format!("execution error at ({location}): {}", fault.message());
        }
        let is_tpl = depth > 0 && called_function(places[depth - 1]) == Some("tpl");
        let name = quoted(if is_tpl { TPL_NAME.as_bytes() } else { name });
        text += &format!("template: {location}: executing {name} at <{node}>: ");
        match places.get(depth + 1).zip(called_function(place)) {
            Some((inner, "tpl")) => {
                text +=
                    &format!("error calling tpl: error during tpl function execution for {}: ", quoted(inner.source));
            }
            Some(_) => text += "error calling include: ",
            None => {}
        }
    }
    text + fault.go_wording()
}

/// Of a template that does not parse, or one in Jinja. Helm's frame stands around our own words.
pub fn of_error(error: &Error) -> String {
    let Some(found) = error.diagnostics.first() else { return error.message.clone() };
    let (file, line) = (found.file.as_deref().unwrap_or_default(), found.line.unwrap_or(1));
    let (outer_file, outer_line) = found.stack.last().map_or((file, line), |call| (&call.file, call.line));
    match error.code {
        ErrorCode::TemplateSyntax => format!("parse error at ({file}:{line}): {}", found.message),
        ErrorCode::ChartRefused | ErrorCode::TemplateExecution => {
            format!("execution error at ({outer_file}:{outer_line}:0): {}", found.message)
        }
        _ => error.message.clone(),
    }
}

fn called_function(place: Place<'_>) -> Option<&'static str> {
    ["include", "tpl"].into_iter().find(|name| place.source[place.offset..].starts_with(name.as_bytes()))
}

/// Go counts a column in bytes, from 0.
fn location(Place { file, source, offset }: Place<'_>) -> String {
    let mut lines = source[..offset].rsplit(|&byte| byte == b'\n');
    let column = lines.next().unwrap_or_default().len();
    format!("{}:{}:{column}", file.unwrap_or(TPL_NAME), lines.count() + 1)
}

/// Where Go places the chain of fields or the command at a place, and how it prints that.
fn node_at(Place { source, mut offset, .. }: Place<'_>) -> (usize, String) {
    // A `range` fails at what it ranges over.
    if let Some(rest) = source[offset..].strip_prefix(b"range") {
        let head = &rest[..memchr::memmem::find(rest, b"}}").unwrap_or(0)];
        let subject = &rest[memchr::memmem::find(head, b":=").map_or(0, |at| at + 2)..];
        offset = source.len() - subject.trim_ascii_start().len();
    }
    if !matches!(source.get(offset), Some(b'.' | b'$')) {
        return (offset, command(&source[offset..]));
    }
    let is_in_chain = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$' | 0x80..);
    let start = offset - source[..offset].iter().rev().take_while(is_in_chain).count();
    let chain = &source[start..][..source[start..].iter().take_while(is_in_chain).count()];
    // A chain stands where its second link does.
    let second = chain[1..].iter().position(|&byte| byte == b'.').map_or(0, |at| at + 1);
    (start + second, String::from_utf8_lossy(chain).into_owned())
}

/// The command that `text` starts with, with single spaces between its words.
fn command(text: &[u8]) -> String {
    let (mut printed, mut depth, mut quote, mut is_escaped) = (Vec::new(), 0, None, false);
    for (at, &byte) in text.iter().enumerate() {
        match (quote, byte) {
            (Some(_), _) if std::mem::take(&mut is_escaped) => {}
            (Some(b'"' | b'\''), b'\\') => is_escaped = true,
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, b'|' | b')') if depth == 0 => break,
            (None, _) if text[at..].starts_with(b"}}") || text[at..].starts_with(b"-}}") => break,
            (None, b'(') => depth += 1,
            (None, b')') => depth -= 1,
            (None, _) if byte.is_ascii_whitespace() => {
                printed.extend((!matches!(printed.last(), Some(b' ' | b'('))).then_some(b' '));
                continue;
            }
            _ => {}
        }
        printed.push(byte);
    }
    String::from_utf8_lossy(printed.trim_ascii_end()).into_owned()
}
