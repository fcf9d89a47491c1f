//! Sets of characters, and those that Go's patterns know by name.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::library::strings::unicode::property;

/// The first and last code point of a run.
pub type Span = (u32, u32);

pub const LAST_CODE_POINT: u32 = char::MAX as u32;

/// No later character has another case.
pub const LAST_CASED: u32 = 0x1E943;

/// These got another case after Unicode 15.0, which is Go's.
const NEWLY_CASED: [(char, char); 7] = [
    ('\u{1C89}', '\u{1C8A}'),
    ('\u{1FD3}', '\u{1FD3}'),
    ('\u{1FE3}', '\u{1FE3}'),
    ('\u{A7CB}', '\u{A7CD}'),
    ('\u{A7DA}', '\u{A7DC}'),
    ('\u{FB05}', '\u{FB06}'),
    ('\u{10D50}', '\u{10D85}'),
];

/// Go finds no script with an underscore in its name, because it drops underscores before it looks.
const SCRIPTS: &str = "Adlam Ahom Arabic Armenian Avestan Balinese Bamum Batak Bengali Bhaiksuki Bopomofo Brahmi \
    Braille Buginese Buhid Carian Chakma Cham Cherokee Chorasmian Common Coptic Cuneiform Cypriot Cyrillic Deseret \
    Devanagari Dogra Duployan Elbasan Elymaic Ethiopic Georgian Glagolitic Gothic Grantha Greek Gujarati Gurmukhi Han \
    Hangul Hanunoo Hatran Hebrew Hiragana Inherited Javanese Kaithi Kannada Katakana Kawi Kharoshthi Khmer Khojki \
    Khudawadi Lao Latin Lepcha Limbu Lisu Lycian Lydian Mahajani Makasar Malayalam Mandaic Manichaean Marchen \
    Medefaidrin Miao Modi Mongolian Mro Multani Myanmar Nabataean Nandinagari Newa Nko Nushu Ogham Oriya Osage Osmanya \
    Palmyrene Phoenician Rejang Runic Samaritan Saurashtra Sharada Shavian Siddham Sinhala Sogdian Soyombo Sundanese \
    Syriac Tagalog Tagbanwa Takri Tamil Tangsa Tangut Telugu Thaana Thai Tibetan Tifinagh Tirhuta Toto Ugaritic Vai \
    Vithkuqi Wancho Yezidi Yi";

/// A set that is ready for matching.
pub struct Class {
    pub ascii: u128,
    /// In order and apart.
    pub spans: Vec<Span>,
}

impl Class {
    pub fn new(mut spans: Vec<Span>) -> Self {
        normalize(&mut spans);
        let ascii = spans
            .iter()
            .filter(|&&(first, _)| first < 128)
            .fold(0, |bits, &(first, last)| bits | (u128::MAX << first) & (u128::MAX >> (127 - last.min(127))));
        Self { ascii, spans }
    }

    #[inline]
    pub fn has(&self, c: char) -> bool {
        let code = u32::from(c);
        if code < 128 {
            return self.ascii >> code & 1 != 0;
        }
        self.spans.get(self.spans.partition_point(|&(_, last)| last < code)).is_some_and(|&(first, _)| first <= code)
    }
}

fn normalize(spans: &mut Vec<Span>) {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1 + 1;
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
}

pub fn negate(mut spans: Vec<Span>) -> Vec<Span> {
    normalize(&mut spans);
    let starts = [0].into_iter().chain(spans.iter().map(|&(_, last)| last + 1));
    let ends = spans.iter().map(|&(first, _)| first).chain([LAST_CODE_POINT + 1]);
    starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| (start, end - 1)).collect()
}

/// Adds the other cases of each character.
pub fn fold(spans: &mut Vec<Span>) {
    let cased = |&(first, last): &Span| {
        let first = char::from_u32(first).unwrap_or('\u{E000}');
        let last = char::from_u32(last.min(LAST_CASED)).unwrap_or('\u{D7FF}');
        (first <= last).then(|| ClassUnicodeRange::new(first, last))
    };
    let mut class = ClassUnicode::new(spans.iter().filter_map(cased));
    let newer = ClassUnicode::new(NEWLY_CASED.map(|(first, last)| ClassUnicodeRange::new(first, last)));
    class.difference(&newer);
    class.case_fold_simple();
    class.difference(&newer);
    spans.extend(to_spans(&class));
}

fn to_spans(class: &ClassUnicode) -> Vec<Span> {
    class.iter().map(|range| (range.start().into(), range.end().into())).collect()
}

/// Spans from their ends, two bytes each.
fn ascii(ends: &[u8]) -> Vec<Span> {
    ends.chunks_exact(2).map(|pair| (pair[0].into(), pair[1].into())).collect()
}

/// `\d`, `\s` or `\w`, which are ASCII only.
pub fn perl(letter: u8) -> Option<Vec<Span>> {
    match letter {
        b'd' => posix("digit"),
        b's' => Some(ascii(b"\t\n\x0C\r  ")),
        b'w' => posix("word"),
        _ => None,
    }
}

/// The set of `[:name:]`.
pub fn posix(name: &str) -> Option<Vec<Span>> {
    Some(ascii(match name {
        "alnum" => b"09AZaz",
        "alpha" => b"AZaz",
        "ascii" => b"\0\x7F",
        "blank" => b"\t\t  ",
        "cntrl" => b"\0\x1F\x7F\x7F",
        "digit" => b"09",
        "graph" => b"!~",
        "lower" => b"az",
        "print" => b" ~",
        "punct" => b"!/:@[`{~",
        "space" => b"\t\r  ",
        "upper" => b"AZ",
        "word" => b"09AZ__az",
        "xdigit" => b"09AFaf",
        _ => return None,
    }))
}

/// Case, spaces, hyphens and underscores in the name of a class do not matter.
fn canonical(name: &str) -> String {
    name.replace([' ', '-', '_'], "").to_ascii_lowercase()
}

/// Whether `(?i)` adds other cases to `\p{name}`. Go has no table of them for these classes.
pub fn is_folded(name: &str) -> bool {
    !matches!(canonical(name).as_str(), "c" | "other" | "cn" | "unassigned" | "assigned" | "lc" | "casedletter")
}

/// The set of `\p{name}`.
pub fn unicode(name: &str) -> Option<Vec<Span>> {
    let name = canonical(name);
    let lookup = |query: &str| property(query).as_ref().map(to_spans);
    let unassigned = || lookup("Assigned").map(negate);
    match name.as_str() {
        "any" => Some(vec![(0, LAST_CODE_POINT)]),
        "cs" | "surrogate" => Some(Vec::new()),
        "cn" | "unassigned" => unassigned(),
        "c" | "other" => Some([lookup("C")?, unassigned()?].concat()),
        // regex-syntax would ignore a leading "is", and read anything else as syntax.
        _ if name.starts_with("is") || !name.bytes().all(|byte| byte.is_ascii_lowercase()) => None,
        _ if SCRIPTS.split(' ').any(|script| script.eq_ignore_ascii_case(&name)) => lookup(&format!("sc={name}")),
        _ => lookup(&format!("gc={name}")),
    }
}
