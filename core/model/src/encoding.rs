//! Text that was not saved as UTF-8.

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
