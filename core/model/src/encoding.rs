//! Text that was not saved as plain UTF-8.

/// The name of the encoding, if `text` starts as UTF-16 or UTF-32 does: with a byte order mark, or with ASCII.
pub fn wide_encoding(text: &[u8]) -> Option<&'static str> {
    match *text {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("UTF-32"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Some("UTF-16"),
        [first, 0, 0, 0, ..] | [0, 0, 0, first, ..] if first != 0 => Some("UTF-32"),
        [first, 0, second, 0, ..] | [0, first, 0, second, ..] if first != 0 && second != 0 => Some("UTF-16"),
        _ => None,
    }
}

/// Editors on Windows put a byte order mark before the first line of UTF-8.
pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// None unless `text` is sound UTF-16 after a byte order mark.
pub fn from_utf16(text: &[u8]) -> Option<String> {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match text {
        [0xFF, 0xFE, rest @ ..] => (u16::from_le_bytes, rest),
        [0xFE, 0xFF, rest @ ..] => (u16::from_be_bytes, rest),
        _ => return None,
    };
    char::decode_utf16(rest.as_chunks().0.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}
