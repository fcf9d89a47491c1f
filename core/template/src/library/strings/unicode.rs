//! Characters as Go's `unicode` and `utf8` packages see them.

use std::sync::OnceLock;

use charthouse_value::format::{decode_last_rune, decode_rune, runes};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// The characters that Go's tables know. Later ones have no category and no case there.
const KNOWN: &str = r"\p{Age=15.0}";

/// The first character and its length. A byte that starts none reads as U+FFFD.
#[inline]
pub fn first_char(text: &[u8]) -> Option<(char, usize)> {
    (!text.is_empty()).then(|| decode_rune(text))
}

/// As [`first_char`], from the end.
#[inline]
pub fn last_char(text: &[u8]) -> Option<(char, usize)> {
    text.last().map(|&byte| if byte.is_ascii() { (byte.into(), 1) } else { decode_last_rune(text) })
}

pub fn chars(text: &[u8]) -> impl Iterator<Item = char> + Clone {
    runes(text).map(|(c, _)| c)
}

/// The known characters of a Unicode category or script, by the name that `regex_syntax` has for it.
pub fn property(name: &str) -> Option<ClassUnicode> {
    static ALL: OnceLock<Option<ClassUnicode>> = OnceLock::new();
    let mut class = parse_class(&format!(r"\p{{{name}}}"))?;
    class.intersect(ALL.get_or_init(|| parse_class(KNOWN)).as_ref()?);
    Some(class)
}

fn parse_class(pattern: &str) -> Option<ClassUnicode> {
    // The extra member keeps a class of one character from becoming a literal.
    let hir = regex_syntax::parse(&format!("[{pattern}\u{10FFFF}]")).ok()?;
    let HirKind::Class(Class::Unicode(mut class)) = hir.into_kind() else { return None };
    class.difference(&ClassUnicode::new([ClassUnicodeRange::new(char::MAX, char::MAX)]));
    Some(class)
}

/// A set of characters whose table is loaded when the first one outside ASCII is asked for.
pub struct Category {
    name: &'static str,
    ascii: fn(&char) -> bool,
    table: OnceLock<Option<ClassUnicode>>,
}

pub static ASSIGNED: Category = Category::new("Assigned", |_| true);
pub static LETTER: Category = Category::new("L", char::is_ascii_alphabetic);
pub static UPPER: Category = Category::new("Lu", char::is_ascii_uppercase);
pub static LOWER: Category = Category::new("Ll", char::is_ascii_lowercase);
pub static TITLE: Category = Category::new("Lt", |_| false);
pub static NUMBER: Category = Category::new("N", char::is_ascii_digit);
pub static DIGIT: Category = Category::new("Nd", char::is_ascii_digit);
pub static PUNCTUATION: Category = Category::new("P", |&c| c.is_ascii_punctuation() && !"$+<=>^`|~".contains(c));

impl Category {
    const fn new(name: &'static str, ascii: fn(&char) -> bool) -> Self {
        Self { name, ascii, table: OnceLock::new() }
    }

    #[inline]
    pub fn has(&self, c: char) -> bool {
        if c.is_ascii() {
            return (self.ascii)(&c);
        }
        let ranges = self.table.get_or_init(|| property(self.name)).as_ref().map_or(&[][..], ClassUnicode::ranges);
        ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
    }
}

/// Go maps one character to one, so `ß` stays where Rust gives `SS`.
fn simple_mapping(c: char, mut full: impl ExactSizeIterator<Item = char>) -> char {
    let is_single = full.len() == 1;
    full.next().filter(|&mapped| is_single && mapped != c && ASSIGNED.has(c) && ASSIGNED.has(mapped)).unwrap_or(c)
}

pub fn to_upper(c: char) -> char {
    let shifted = |by| char::from_u32(u32::from(c) + by).unwrap_or(c);
    match c {
        '\0'..='\x7F' => c.to_ascii_uppercase(),
        // Greek with an iota below has a one-character capital beside its full one.
        '\u{1F80}'..='\u{1F87}' | '\u{1F90}'..='\u{1F97}' | '\u{1FA0}'..='\u{1FA7}' => shifted(8),
        '\u{1FB3}' | '\u{1FC3}' | '\u{1FF3}' => shifted(9),
        _ => simple_mapping(c, c.to_uppercase()),
    }
}

pub fn to_lower(c: char) -> char {
    match c {
        '\0'..='\x7F' => c.to_ascii_lowercase(),
        'İ' => 'i',
        _ => simple_mapping(c, c.to_lowercase()),
    }
}

pub fn to_title(c: char) -> char {
    match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but does not start words with them.
        '\u{10D0}'..='\u{10FF}' => c,
        _ => to_upper(c),
    }
}
