//! What happens to a string when `toYaml` writes it as JSON and reads that back as YAML.

use std::borrow::Cow;

use crate::yaml::syntax::LONGEST_KEY;
use crate::{Fault, Outcome, Value};

const NEXT_LINE: char = '\u{85}';

/// Go's JSON writes U+FFFD for each byte that is not UTF-8.
pub fn replace_invalid(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
        }
        text.into()
    })
}

/// The string that comes back. JSON leaves some characters bare that YAML refuses, or reads as a line break.
pub fn round_trip(bytes: &[u8]) -> Outcome<Cow<'_, str>> {
    let text = replace_invalid(bytes);
    if text.contains(|character| matches!(character, '\x7f'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}'))
    {
        return Err(Fault::new("Helm cannot write a string that holds DEL, a C1 control or a noncharacter as YAML"));
    }
    if !text.contains(NEXT_LINE) {
        return Ok(text);
    }
    let (mut folded, mut rest) = (String::with_capacity(text.len()), &*text);
    while let Some(at) = rest.find(NEXT_LINE) {
        folded.push_str(rest[..at].trim_end_matches(' '));
        let next = rest[at..].trim_start_matches([' ', NEXT_LINE]);
        let gap = &rest[at..rest.len() - next.len()];
        let after_marker = next.strip_prefix("---").or(next.strip_prefix("..."));
        if gap.ends_with(NEXT_LINE) && after_marker.is_some_and(|after| after.starts_with([' ', NEXT_LINE])) {
            return Err(Fault::new("Helm cannot write a string in which U+0085 comes before `---` or `...` as YAML"));
        }
        match gap.matches(NEXT_LINE).count() {
            1 => folded.push(' '),
            breaks => folded.extend(std::iter::repeat_n('\n', breaks - 1)),
        }
        rest = next;
    }
    Ok((folded + rest).into())
}

/// Fails unless the key's JSON is one short line.
pub fn check_key(key: &[u8]) -> Outcome<()> {
    const ESCAPE: usize = r"\u0000".len();
    let mut length = 2;
    for chunk in key.utf8_chunks() {
        length += chunk.invalid().len() * ESCAPE;
        for character in chunk.valid().chars() {
            length += match character {
                NEXT_LINE => return Err(Fault::new("Helm cannot write a key that holds U+0085 as YAML")),
                '"' | '\\' | '\x08' | '\x0c' | '\n' | '\r' | '\t' => 2,
                ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => ESCAPE,
                _ => 1,
            };
            if length > LONGEST_KEY {
                break;
            }
        }
    }
    if length > LONGEST_KEY {
        return Err(Fault::new("Helm cannot write a key of more than 1022 characters as YAML"));
    }
    Ok(())
}

/// Keys that differ only in bytes that are not UTF-8 become one, and the last in byte order wins.
#[cold]
pub fn drop_colliding_keys(entries: &mut Vec<(&[u8], Value<'_>)>, first: usize) {
    if entries[first..].iter().all(|(key, _)| str::from_utf8(key).is_ok()) {
        return;
    }
    let mut winners = std::collections::BTreeMap::new();
    for entry in entries.drain(first..) {
        let winner = winners.entry(replace_invalid(entry.0)).or_insert(entry);
        if entry.0 > winner.0 {
            *winner = entry;
        }
    }
    entries.extend(winners.into_values());
}
