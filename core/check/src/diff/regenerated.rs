//! Tells the values that a chart makes anew each time from those that someone changed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use charthouse_model::Object;
use serde_json::Value as Json;

use super::align::Aligner;
use super::fields::DEEPEST_FIELD;

/// Random texts can begin or end alike by chance, but hardly for this many bytes.
const SHORTEST_FIXED_TEXT: usize = 4;

/// The new object, with the old value wherever the only difference is one that its twin has too.
pub fn settle(aligner: &Aligner, old: &Object, new: &Object, twin: &Object) -> Object {
    let mut settled = new.clone();
    restore(aligner, &old.content, &mut settled.content, &twin.content, 0);
    if new.name != twin.name {
        settled.name.clone_from(&old.name);
    }
    settled
}

fn restore(aligner: &Aligner, old: &Json, new: &mut Json, twin: &Json, depth: usize) {
    if depth == DEEPEST_FIELD || new == twin || new == old {
        return;
    }
    match (old, &mut *new, twin) {
        (Json::Object(old), Json::Object(new), Json::Object(twin)) => {
            for (key, value) in new {
                if let Some((old, twin)) = old.get(key).zip(twin.get(key)) {
                    restore(aligner, old, value, twin, depth + 1);
                }
            }
        }
        (Json::Array(old), Json::Array(new), Json::Array(twin)) => {
            for (from, to) in aligner.items(old, new).into_iter().filter_map(|(from, to)| from.zip(to)) {
                if let Some(twin) = twin.get(to) {
                    restore(aligner, &old[from], &mut new[to], twin, depth + 1);
                }
            }
        }
        (Json::String(old), Json::String(new), Json::String(twin)) if !varies_alike([old, new, twin]) => {}
        (Json::Object(_) | Json::Array(_), ..) | (_, Json::Object(_) | Json::Array(_), _) => {}
        _ => new.clone_from(old),
    }
}

/// Whether the old text has all that the two new ones share, so that a changed setting beside a random password in
/// one file still shows.
fn varies_alike(texts: [&str; 3]) -> bool {
    let decoded = texts.map(|text| String::from_utf8(STANDARD.decode(text).ok()?).ok());
    let texts = if let [Some(old), Some(new), Some(twin)] = &decoded { [&**old, new, twin] } else { texts };
    let [old, new, twin] = texts.map(lines);
    if new.len() != twin.len() {
        return true;
    }
    let is_explained = |((old, new), twin): ((&&str, &&str), &&str)| {
        let (head, tail) =
            (fixed_length(new.bytes(), twin.bytes()), fixed_length(new.bytes().rev(), twin.bytes().rev()));
        let (old, new) = (old.as_bytes(), new.as_bytes());
        old == new
            || (new != twin.as_bytes() && old.starts_with(&new[..head]) && old.ends_with(&new[new.len() - tail..]))
    };
    old.len() == new.len() && old.iter().zip(&new).zip(&twin).all(is_explained)
}

/// How many bytes two texts share at their start, in whole words.
fn fixed_length(text: impl Iterator<Item = u8>, twin: impl Iterator<Item = u8>) -> usize {
    let shared = text.zip(twin).take_while(|(ours, theirs)| ours == theirs).map(|(byte, _)| byte);
    // Dashes, dots and slashes are left out: dates and bcrypt hashes have them at fixed places.
    let breaks = shared.enumerate().filter(|(_, byte)| b" \t=:@\"',;&".contains(byte));
    breaks.last().map(|(at, _)| at + 1).filter(|&length| length >= SHORTEST_FIXED_TEXT).unwrap_or(0)
}

/// A PEM block counts as one line, as its length varies.
fn lines(text: &str) -> Vec<&str> {
    let (mut lines, mut start, mut end, mut in_block) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        end += line.len();
        in_block = (in_block || line.contains("-----BEGIN ")) && !line.contains("-----END ");
        if !in_block || end == text.len() {
            lines.push(&text[std::mem::replace(&mut start, end)..end]);
        }
    }
    lines
}
