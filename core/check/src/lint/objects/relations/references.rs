//! References to ports and objects, by name or by number.

use charthouse_model::{Diagnostic, Speller};
use charthouse_value::Value;

use crate::lint::basics::utf8;
use crate::lint::findings::suggest;
use crate::lint::objects::flaw::{Part, Walk, as_integer};
use crate::lint::objects::lookup::{get, text};

/// Whether a reference by name or by number means a port, whose number is under `key`.
pub fn means(reference: Value<'_>, port: Value<'_>, key: &str) -> bool {
    match reference.as_str() {
        Some(name) => get(port, "name").as_str() == Some(name),
        None => as_integer(reference) == as_integer(get(port, key)),
    }
}

pub fn near_name<'r>(reference: Value<'r>, ports: &[Value<'r>], walk: &Walk<'r>) -> Option<&'r str> {
    walk.heap.speller.nearest(utf8(reference.as_str()?), ports.iter().map(|&port| text(port, "name")))
}

pub fn report<'r>(reference: Value<'r>, ports: &[Value<'r>], owner: &str, walk: &mut Walk<'r>) {
    let near = near_name(reference, ports, walk);
    let warning = Diagnostic::warning("broken_reference", format!("{} names no port of {owner}", walk.subject()));
    walk.add(Part::Value, suggest(warning, near));
}

/// The name that differs from this one by a slip. Names of one release share so much that only one letter counts.
pub fn misspelt<'n>(name: &str, names: impl Iterator<Item = &'n str>, speller: &Speller) -> Option<&'n str> {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    speller.nearest(name, names).filter(|near| charthouse_model::distance(&letters(name), &letters(near)) == 1)
}
