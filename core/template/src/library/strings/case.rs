//! Changing the case of letters. Bytes that are not UTF-8 become U+FFFD.

use charthouse_value::format::write_rune;

use super::unicode::{DIGIT, LETTER, LOWER, TITLE, UPPER, chars, to_lower, to_title, to_upper};

pub fn upper(out: &mut Vec<u8>, text: &[u8]) {
    chars(text).for_each(|c| write_rune(out, to_upper(c)));
}

pub fn lower(out: &mut Vec<u8>, text: &[u8]) {
    chars(text).for_each(|c| write_rune(out, to_lower(c)));
}

pub fn title(out: &mut Vec<u8>, text: &[u8]) {
    // Outside ASCII only spaces separate words.
    let separates =
        |c: char| if c.is_ascii() { !LETTER.has(c) && !DIGIT.has(c) && c != '_' } else { c.is_whitespace() };
    map_word_starts(out, text, separates, to_title);
}

pub fn untitle(out: &mut Vec<u8>, text: &[u8]) {
    map_word_starts(out, text, char::is_whitespace, to_lower);
}

fn map_word_starts(out: &mut Vec<u8>, text: &[u8], separates: fn(char) -> bool, map: fn(char) -> char) {
    let mut previous = ' ';
    for c in chars(text) {
        write_rune(out, if separates(previous) { map(c) } else { c });
        previous = c;
    }
}

pub fn swap(out: &mut Vec<u8>, text: &[u8]) {
    let mut previous = ' ';
    for c in chars(text) {
        let swapped = match c {
            _ if UPPER.has(c) || TITLE.has(c) => to_lower(c),
            _ if !LOWER.has(c) => c,
            _ if previous.is_whitespace() => to_title(c),
            _ => to_upper(c),
        };
        write_rune(out, swapped);
        previous = c;
    }
}
