//! What the conditions and lines of a Jinja template read. minijinja does not tell, so this goes by their text.

use std::ops::Range;

use serde_json::Value as Json;

use super::draft::{Key, Path};
use crate::lint::basics::utf8;

/// How far back a variable's `for` or `set` is looked for, and through how many variables.
const FARTHEST: usize = 8000;
const DEEPEST: usize = 4;

fn is_in_chain(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// The tag whose keyword is at `offset`.
pub fn tag_at(source: &[u8], offset: usize) -> Range<usize> {
    offset..memchr::memmem::find(&source[offset..], b"%}").map_or(offset, |length| offset + length)
}

/// The values that a part of a source names.
pub fn paths(source: &[u8], part: Range<usize>) -> Vec<Path> {
    let start = (part.start.saturating_sub(FARTHEST)..part.start).find(|&at| source[at].is_ascii());
    let before = utf8(&source[start.unwrap_or(part.start)..part.start]);
    let chains = utf8(&source[part]).split(|c| !is_in_chain(c));
    chains.filter_map(|chain| resolve(chain, before, DEEPEST)).filter(|path| !path.is_empty()).collect()
}

/// The strings and numbers in it.
pub fn constants(text: &[u8]) -> Vec<Json> {
    let quoted = utf8(text).split(['"', '\'']).skip(1).step_by(2).map(Json::from);
    let numbers = utf8(text).split(|c| !is_in_chain(c)).filter_map(|word| word.parse::<i32>().ok());
    quoted.chain(numbers.flat_map(|number| [0, 1, -1].map(|step| Json::from(i64::from(number) + step)))).collect()
}

fn resolve(chain: &str, before: &str, depth: usize) -> Option<Path> {
    let mut names = chain.split('.').take_while(|name| !matches!(*name, "items" | "keys" | "get" | ""));
    let mut path = match names.next()? {
        "values" => Vec::new(),
        variable => definition(variable, before, depth.checked_sub(1)?)?,
    };
    path.extend(names.map(|name| Key::Name(name.to_owned())));
    Some(path)
}

/// What the last `for` or `set` before a place gave a variable.
fn definition(variable: &str, before: &str, depth: usize) -> Option<Path> {
    before.rmatch_indices("{%").find_map(|(at, _)| {
        let tag = before[at + 2..].trim_start_matches(['-', '+', ' ']).split("%}").next()?;
        let (targets, value) = tag
            .strip_prefix("for ")
            .map_or_else(|| tag.strip_prefix("set ")?.split_once('='), |rest| rest.split_once(" in "))?;
        targets.rsplit(',').next().filter(|last| last.trim() == variable)?;
        let mut path = resolve(value.trim_start().split(|c| !is_in_chain(c)).next()?, &before[..at], depth)?;
        if tag.starts_with("for ") {
            path.push(if targets.contains(',') { Key::Name(super::words::WORD.to_owned()) } else { Key::Index(0) });
        }
        Some(path)
    })
}
