//! The templates of `--jsonpath`, in kubectl's dialect: text, with paths, quoted text, `range` and `end` in braces.

use charthouse::{Error, Result};
use serde_json::Value as Json;

use crate::flags::usage;

const MOST_NESTING: usize = 16;
/// Unions and filters are read by recursion, which this bounds.
const LONGEST_TEMPLATE: usize = 4096;

enum Piece<'t> {
    Text(String),
    Path(&'t str),
    Range(&'t str, Vec<Piece<'t>>),
}

pub fn evaluate(template: &str, data: &Json) -> Result<String> {
    if template.len() > LONGEST_TEMPLATE {
        return Err(usage(format!("--jsonpath is longer than {LONGEST_TEMPLATE} bytes")));
    }
    let mut text = String::new();
    write(&pieces(&mut { template }, 0)?, data, &mut text)?;
    Ok(text)
}

fn malformed(text: &str) -> Error {
    usage(format!("--jsonpath cannot be read at {text:?}"))
}

/// Splits at the first `end` that is outside quotes and has no backslash before it.
fn until<'t>(text: &'t str, ends: &[char]) -> Option<(&'t str, &'t str)> {
    let mut quote = None;
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        match (letter, quote) {
            ('\\', _) => _ = letters.next(),
            (_, Some(open)) => quote = (letter != open).then_some(open),
            ('"' | '\'', None) => quote = Some(letter),
            _ if ends.contains(&letter) => return Some(text.split_at(at)),
            _ => {}
        }
    }
    None
}

fn quoted(text: &str) -> Option<String> {
    let single = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    single.map(|inner| inner.replace("\\.", ".")).or_else(|| serde_json::from_str(text).ok())
}

fn pieces<'t>(rest: &mut &'t str, depth: usize) -> Result<Vec<Piece<'t>>> {
    let mut all = Vec::new();
    while let Some((text, after)) = rest.split_once('{') {
        let (action, after) = until(after, &['}']).ok_or_else(|| malformed(rest))?;
        *rest = &after[1..];
        all.push(Piece::Text(text.to_owned()));
        all.push(match (action.trim(), action.trim().strip_prefix("range ")) {
            ("end", _) if depth > 0 => return Ok(all),
            (_, Some(path)) if depth < MOST_NESTING => Piece::Range(path.trim(), pieces(rest, depth + 1)?),
            (action, _) => quoted(action).map_or(Piece::Path(action), Piece::Text),
        });
    }
    all.push(Piece::Text(std::mem::take(rest).to_owned()));
    Ok(all)
}

fn write(pieces: &[Piece<'_>], data: &Json, text: &mut String) -> Result<()> {
    for piece in pieces {
        match piece {
            Piece::Text(literal) => *text += literal,
            Piece::Range(path, body) => select(path, data)?.iter().try_for_each(|item| write(body, item, text))?,
            Piece::Path(path) => {
                let word = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                *text += &select(path, data)?.into_iter().map(word).collect::<Vec<_>>().join(" ");
            }
        }
    }
    Ok(())
}

fn children(value: &Json) -> Vec<&Json> {
    match value {
        Json::Array(items) => items.iter().collect(),
        Json::Object(map) => map.values().collect(),
        _ => Vec::new(),
    }
}

fn descendants(value: &Json) -> Vec<&Json> {
    [value].into_iter().chain(children(value).into_iter().flat_map(descendants)).collect()
}

/// What is absent selects nothing.
fn select<'d>(path: &str, data: &'d Json) -> Result<Vec<&'d Json>> {
    let mut rest = path.trim_start_matches(['$', '@']);
    let mut found = vec![data];
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix("..") {
            found = found.into_iter().flat_map(descendants).collect();
            rest = if after.starts_with('[') { after } else { &rest[1..] };
        } else if let Some(after) = rest.strip_prefix('.') {
            let name;
            (name, rest) = until(after, &['.', '[']).unwrap_or((after, ""));
            found = match name {
                "" => found,
                "*" => found.into_iter().flat_map(children).collect(),
                _ => found.into_iter().filter_map(|value| value.get(name.replace('\\', ""))).collect(),
            };
        } else {
            let inside = rest.strip_prefix('[').and_then(|after| until(after, &[']']));
            let (inside, after) = inside.ok_or_else(|| malformed(rest))?;
            let each = found.into_iter().map(|value| subscript(inside.trim(), value));
            found = each.collect::<Result<Vec<_>>>()?.concat();
            rest = &after[1..];
        }
    }
    Ok(found)
}

fn subscript<'d>(inside: &str, value: &'d Json) -> Result<Vec<&'d Json>> {
    if let Some(test) = inside.strip_prefix("?(").and_then(|test| test.strip_suffix(')')) {
        let verdicts = children(value).into_iter().map(|item| Ok(passes(test, item)?.then_some(item)));
        return verdicts.filter_map(Result::transpose).collect();
    }
    if let Some((first, others)) = until(inside, &[',']) {
        return Ok([subscript(first.trim(), value)?, subscript(others[1..].trim(), value)?].concat());
    }
    if let Some(key) = quoted(inside) {
        return Ok(value.get(key).into_iter().collect());
    }
    let items = value.as_array().map_or(&[][..], Vec::as_slice);
    let place = |text: &str, default: usize| match text.parse::<isize>() {
        Ok(back @ ..0) => Ok(items.len().saturating_add_signed(back)),
        Ok(index) => Ok(index.unsigned_abs()),
        Err(_) if text.is_empty() => Ok(default),
        Err(_) => Err(malformed(inside)),
    };
    let (start, end, step) = match inside.split(':').collect::<Vec<_>>()[..] {
        ["*"] => return Ok(children(value)),
        [index] => return Ok(items.get(place(index, 0)?).into_iter().collect()),
        [start, end] => (start, end, 1),
        [start, end, step] => (start, end, place(step, 1)?.max(1)),
        _ => return Err(malformed(inside)),
    };
    Ok(items.iter().take(place(end, items.len())?).skip(place(start, 0)?).step_by(step).collect())
}

fn passes(test: &str, item: &Json) -> Result<bool> {
    let Some((path, rest)) = until(test, &['=', '!', '<', '>']) else {
        return Ok(!select(test.trim(), item)?.is_empty());
    };
    let literal = rest.trim_start_matches(['=', '!', '<', '>']);
    let operator = &rest[..rest.len() - literal.len()];
    let literal = literal.trim();
    let wanted = quoted(literal).map(Json::String).or_else(|| literal.parse().ok()).ok_or_else(|| malformed(test))?;
    let Some(&actual) = select(path.trim(), item)?.first() else { return Ok(false) };
    let order = match (actual, &wanted) {
        (Json::String(actual), Json::String(wanted)) => Some(actual.cmp(wanted)),
        (Json::Number(actual), Json::Number(wanted)) => actual.as_f64().partial_cmp(&wanted.as_f64()),
        _ => (*actual == wanted).then_some(std::cmp::Ordering::Equal),
    };
    Ok(match operator {
        "==" => order.is_some_and(|order| order.is_eq()),
        "!=" => order.is_none_or(|order| order.is_ne()),
        "<" => order.is_some_and(|order| order.is_lt()),
        "<=" => order.is_some_and(|order| order.is_le()),
        ">" => order.is_some_and(|order| order.is_gt()),
        ">=" => order.is_some_and(|order| order.is_ge()),
        _ => return Err(malformed(test)),
    })
}
