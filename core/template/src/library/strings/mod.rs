//! Sprig's string functions. Strings are bytes, and so are positions and lengths.

mod case;
mod identifiers;
mod layout;
pub mod unicode;

use charthouse_value::{Dict, Fault, Heap, Key, List, ListType, Map, MapType, Outcome, Value, format};
use memchr::memmem;

pub use self::layout::write_indented;
use self::layout::{LongWords, abbreviate, indent, wrap};
use self::unicode::{chars, first_char, last_char};
use super::convert::{to_strings, to_text};
use crate::Runtime;
use crate::function::Param::{Any, Str};
use crate::function::{Args, Function, Param};

const INT: Param = Param::INT;

pub static FUNCTIONS: &[Function] = &[
    Function::new("hello", &[], |_, _| Ok(Value::str("Hello!"))),
    // Cutting
    Function::new("trunc", &[INT, Str], |_, args| Ok(Value::Str(truncate(args.int(0), args.str(1))))),
    Function::new("substr", &[INT, INT, Str], substring),
    Function::new("abbrev", &[INT, Str], |runtime, args| abbreviate(runtime, 0, args.int(0), args.str(1))),
    Function::new("abbrevboth", &[INT, INT, Str], |runtime, args| {
        abbreviate(runtime, args.int(0), args.int(1), args.str(2))
    }),
    Function::new("trim", &[Str], |runtime, args| trim(runtime.heap, args.str(0), char::is_whitespace)),
    Function::new("trimAll", &[Str, Str], trim_all),
    Function::new("trimall", &[Str, Str], trim_all),
    Function::new("trimPrefix", &[Str, Str], |runtime, args| {
        let (prefix, text) = affix_and_text(runtime, args)?;
        Ok(Value::Str(text.strip_prefix(prefix).unwrap_or(text)))
    }),
    Function::new("trimSuffix", &[Str, Str], |runtime, args| {
        let (suffix, text) = affix_and_text(runtime, args)?;
        Ok(Value::Str(text.strip_suffix(suffix).unwrap_or(text)))
    }),
    Function::new("nospace", &[Str], |runtime, args| rewrite(runtime, args, remove_spaces)),
    Function::new("initials", &[Str], |runtime, args| rewrite(runtime, args, initials)),
    // Case
    Function::new("upper", &[Str], |runtime, args| map_case(runtime, args, u8::to_ascii_uppercase, case::upper)),
    Function::new("lower", &[Str], |runtime, args| map_case(runtime, args, u8::to_ascii_lowercase, case::lower)),
    Function::new("title", &[Str], |runtime, args| rewrite(runtime, args, case::title)),
    Function::new("untitle", &[Str], |runtime, args| rewrite(runtime, args, case::untitle)),
    Function::new("swapcase", &[Str], |runtime, args| rewrite(runtime, args, case::swap)),
    Function::new("camelcase", &[Str], |runtime, args| rewrite(runtime, args, identifiers::camel)),
    Function::new("snakecase", &[Str], |runtime, args| {
        rewrite(runtime, args, |out, text| identifiers::connect(out, text, b'_'))
    }),
    Function::new("kebabcase", &[Str], |runtime, args| {
        rewrite(runtime, args, |out, text| identifiers::connect(out, text, b'-'))
    }),
    // Searching
    Function::new("contains", &[Str, Str], |runtime, args| {
        runtime.heap.spend(search_steps(args.str(0)) + args.str(1).len() / 16)?;
        Ok(find(args.str(1), args.str(0)).is_some().into())
    }),
    Function::new("hasPrefix", &[Str, Str], |runtime, args| {
        affix_and_text(runtime, args).map(|(prefix, text)| text.starts_with(prefix).into())
    }),
    Function::new("hasSuffix", &[Str, Str], |runtime, args| {
        affix_and_text(runtime, args).map(|(suffix, text)| text.ends_with(suffix).into())
    }),
    Function::new("replace", &[Str, Str, Str], replace),
    // Building
    Function::new("repeat", &[INT, Str], repeat),
    Function::new("indent", &[INT, Str], |runtime, args| indent(runtime, b"", args.int(0), args.str(1))),
    Function::new("nindent", &[INT, Str], |runtime, args| indent(runtime, b"\n", args.int(0), args.str(1))),
    Function::new("wrap", &[INT, Str], |runtime, args| wrap(runtime, args.int(0), b"\n", LongWords::Keep, args.str(1))),
    Function::new("wrapWith", &[INT, Str, Str], |runtime, args| {
        wrap(runtime, args.int(0), args.str(1), LongWords::Break, args.str(2))
    }),
    Function::variadic("quote", &[], Any, |runtime, args| {
        join_present(runtime, args, |out, value| {
            let text = to_text(runtime, value)?;
            runtime.heap.spend(text.len() / 2)?;
            format::write_quoted(out, text);
            Ok(())
        })
    }),
    Function::variadic("squote", &[], Any, |runtime, args| {
        join_present(runtime, args, |out, value| {
            out.push(b'\'');
            format::write_value(runtime.heap, out, value)?;
            out.push(b'\'');
            Ok(())
        })
    }),
    Function::variadic("cat", &[], Any, |runtime, args| {
        join_present(runtime, args, |out, value| format::write_value(runtime.heap, out, value))
    }),
    Function::new("plural", &[Str, Str, INT], |_, args| Ok(args.any(if args.int(2) == 1 { 0 } else { 1 }))),
    // To and from lists
    Function::new("splitList", &[Str, Str], |runtime, args| {
        split(runtime.heap, args.str(1), args.str(0), usize::MAX).map(Value::List)
    }),
    Function::new("split", &[Str, Str], |runtime, args| split_to_map(runtime.heap, args.str(1), args.str(0), -1)),
    Function::new("splitn", &[Str, INT, Str], |runtime, args| {
        split_to_map(runtime.heap, args.str(2), args.str(0), args.int(1))
    }),
    Function::new("join", &[Str, Any], |runtime, args| {
        concatenate(runtime, to_strings(runtime, args.any(1))?.iter().filter_map(Value::as_str), args.str(0))
    }),
    Function::new("sortAlpha", &[Any], sort_alphabetically),
];

/// A size from a template: 0 if it is negative, and the largest one if it does not fit.
fn clamp_size(number: i64) -> usize {
    usize::try_from(number.max(0)).unwrap_or(usize::MAX)
}

/// Go's count of results to return, where a negative one means all.
pub fn result_limit(count: i64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

fn find(text: &[u8], part: &[u8]) -> Option<usize> {
    match part {
        &[byte] => memchr::memchr(byte, text),
        _ if part.len() > text.len() => None,
        _ => memmem::find(text, part),
    }
}

/// The steps that [`find`] takes to prepare its search.
fn search_steps(part: &[u8]) -> usize {
    part.len() + 1
}

fn affix_and_text<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<(&'a [u8], &'a [u8])> {
    runtime.heap.spend_bytes(args.str(0).len())?;
    Ok((args.str(0), args.str(1)))
}

/// Rewrites the only argument a character at a time.
fn rewrite<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, write: fn(&mut Vec<u8>, &[u8])) -> Outcome<Value<'a>> {
    let text = args.str(0);
    runtime.heap.spend(text.len().saturating_mul(if text.is_ascii() { 2 } else { 4 }))?;
    runtime.build_string(|out| {
        write(out, text);
        Ok(())
    })
}

/// As [`rewrite`], with a short cut for ASCII.
#[inline]
fn map_case<'a>(
    runtime: &Runtime<'a>,
    args: Args<'_, 'a>,
    map_ascii: fn(&u8) -> u8,
    write: fn(&mut Vec<u8>, &[u8]),
) -> Outcome<Value<'a>> {
    let text = args.str(0);
    if !text.is_ascii() {
        return rewrite(runtime, args, write);
    }
    runtime.heap.spend_bytes(text.len())?;
    Ok(Value::Str(runtime.heap.fill_slice(text.len(), |at| map_ascii(&text[at]))))
}

fn concatenate<'a, 'p>(
    runtime: &Runtime<'a>,
    parts: impl IntoIterator<Item = &'p [u8]>,
    separator: &[u8],
) -> Outcome<Value<'a>> {
    runtime.build_string(|out| {
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                out.extend_from_slice(separator);
            }
            out.extend_from_slice(part);
            runtime.heap.check_length(out.len())?;
            runtime.heap.spend(1)?;
        }
        Ok(())
    })
}

/// Writes the arguments that are not nil, with a space between them.
fn join_present<'a>(
    runtime: &Runtime<'a>,
    args: Args<'_, 'a>,
    write: impl Fn(&mut Vec<u8>, Value<'a>) -> Outcome<()>,
) -> Outcome<Value<'a>> {
    runtime.build_string(|out| {
        for (index, &value) in args.rest(0).iter().filter(|value| !value.is_nil()).enumerate() {
            if index > 0 {
                out.push(b' ');
            }
            write(out, value)?;
            runtime.heap.check_length(out.len())?;
        }
        Ok(())
    })
}

/// The first `count` bytes, or the last ones if it is negative.
fn truncate(count: i64, text: &[u8]) -> &[u8] {
    let kept = clamp_size(count.saturating_abs()).min(text.len());
    if count < 0 { &text[text.len() - kept..] } else { &text[..kept] }
}

fn substring<'a>(_: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (start, end, text) = (args.int(0), args.int(1), args.str(2));
    // Helm forgives an end out of range only when the start is not negative.
    let end = if start < 0 { result_limit(end) } else { result_limit(end).min(text.len()) };
    let part = text.get(clamp_size(start)..end);
    part.map(Value::Str).ok_or_else(|| Fault::new(format!("the range does not fit a string of {} bytes", text.len())))
}

fn trim<'a>(heap: &Heap, text: &'a [u8], is_trimmed: impl Fn(char) -> bool) -> Outcome<Value<'a>> {
    let mut rest = text;
    while let Some((_, length)) = last_char(rest).filter(|&(c, _)| is_trimmed(c)) {
        rest = &rest[..rest.len() - length];
    }
    while let Some((_, length)) = first_char(rest).filter(|&(c, _)| is_trimmed(c)) {
        rest = &rest[length..];
    }
    heap.spend(text.len() - rest.len())?;
    Ok(Value::Str(rest))
}

fn trim_all<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (set, text) = (args.str(0), args.str(1));
    if let &[byte @ ..0x80] = set {
        return trim(runtime.heap, text, |c| c == char::from(byte));
    }
    runtime.heap.spend(set.len() * 2)?;
    runtime.heap.reserve::<char>(set.len())?;
    let mut set: Vec<char> = chars(set).collect();
    set.sort_unstable();
    set.dedup();
    trim(runtime.heap, text, |c| set.binary_search(&c).is_ok())
}

/// Helm reads each byte as a Latin-1 character here and in `initials`, which garbles UTF-8.
fn is_space_byte(byte: &u8) -> bool {
    char::from(*byte).is_whitespace()
}

fn remove_spaces(out: &mut Vec<u8>, text: &[u8]) {
    if !text.iter().any(is_space_byte) {
        return out.extend_from_slice(text);
    }
    text.iter().filter(|byte| !is_space_byte(byte)).for_each(|&byte| format::write_rune(out, byte.into()));
}

fn initials(out: &mut Vec<u8>, text: &[u8]) {
    text.split(is_space_byte).filter_map(<[u8]>::first).for_each(|&byte| format::write_rune(out, byte.into()));
}

fn repeat<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (count, text) = (args.int(0), args.str(1));
    if count < 0 {
        return Err(Fault::new("the count is negative"));
    }
    let length = text.len().saturating_mul(clamp_size(count));
    runtime.heap.check_length(length)?;
    runtime.build_string(|out| {
        out.extend_from_slice(&text[..length.min(text.len())]);
        while out.len() < length {
            out.extend_from_within(..out.len().min(length - out.len()));
        }
        Ok(())
    })
}

/// The parts of `text` between separators, or its characters if the separator is empty; the last of `limit` is the rest.
fn parts<'t>(text: &'t [u8], separator: &[u8], mut limit: usize) -> impl Iterator<Item = &'t [u8]> + Clone {
    let mut rest = Some(text).filter(|text| !text.is_empty() || !separator.is_empty());
    std::iter::from_fn(move || {
        let text = rest?;
        limit = limit.checked_sub(1)?;
        let end = match separator {
            _ if limit == 0 => None,
            [] => first_char(text).map(|(_, length)| length).filter(|&length| length < text.len()),
            _ => find(text, separator),
        };
        rest = end.map(|end| &text[end + separator.len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

fn replace<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (old, new, text) = (args.str(0), args.str(1), args.str(2));
    runtime.heap.spend(search_steps(old) + text.len() / 16)?;
    if find(text, old).is_none() {
        return Ok(Value::Str(text));
    }
    // Each match starts a new search, and together they are no longer than the text.
    runtime.heap.spend(text.len())?;
    // An empty string is found at both ends too.
    let edge = old.is_empty().then_some(&b""[..]);
    concatenate(runtime, edge.into_iter().chain(parts(text, old, usize::MAX)).chain(edge), new)
}

/// Go's `strings.SplitN`.
pub fn split<'a>(heap: &'a Heap, text: &'a [u8], separator: &[u8], limit: usize) -> Outcome<List<'a>> {
    heap.spend_bytes(text.len())?;
    let mut parts = parts(text, separator, limit);
    let count = parts.clone().try_fold(0, |count, _| heap.spend(search_steps(separator) * 2).map(|()| count + 1))?;
    heap.reserve::<Value<'_>>(count)?;
    Ok(List::from_fn(heap, ListType::Strings, count, |_| Value::Str(parts.next().unwrap_or_default())))
}

/// The parts under the keys `_0`, `_1` and so on.
fn split_to_map<'a>(heap: &'a Heap, text: &'a [u8], separator: &[u8], limit: i64) -> Outcome<Value<'a>> {
    let parts = split(heap, text, separator, result_limit(limit))?;
    // An entry, its key and its share of the index.
    heap.reserve::<[Value<'_>; 3]>(parts.len())?;
    heap.spend(parts.len() * 16)?;
    let dict = Dict::with_capacity(heap, parts.len());
    for (index, part) in parts.iter().enumerate() {
        dict.push(heap, Key::from(heap.bytes(format!("_{index}").as_bytes())), part);
    }
    Ok(Value::Map(Map::new(dict, MapType::Strings)))
}

fn sort_alphabetically<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let list = match args.any(0) {
        // Helm sorts a `[]string` in place.
        Value::List(list) if list.ty == ListType::Strings => list,
        list @ (Value::List(_) | Value::Bytes(_)) => to_strings(runtime, list)?,
        other => List::new(runtime.heap, ListType::Strings, &[Value::Str(to_text(runtime, other)?)]),
    };
    let mut texts: Vec<_> = list.iter().filter_map(Value::as_str).collect();
    let rounds = texts.len().max(2).ilog2() as usize;
    texts.iter().try_for_each(|text| runtime.heap.spend(rounds * (text.len() / 64 + 1)))?;
    texts.sort_unstable();
    list.items.iter().zip(texts).for_each(|(item, text)| item.set(Value::Str(text)));
    Ok(list.into())
}
