//! Go's string and character literals.

use super::{decode_rune, is_print, runes};

/// Appends what `strconv.Quote` returns.
pub fn write_quoted(out: &mut Vec<u8>, text: &[u8]) {
    write_literal(out, text, b'"', false);
}

/// What `strconv.Quote` returns, for the error texts that charts can see.
pub fn quoted(text: &[u8]) -> String {
    let mut out = Vec::new();
    write_quoted(&mut out, text);
    String::from_utf8_lossy(&out).into_owned()
}

/// Appends two lower-case hexadecimal digits for each byte.
pub fn write_hex(out: &mut Vec<u8>, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    out.extend(bytes.iter().flat_map(|byte| [DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]));
}

/// What [`write_hex`] appends.
pub fn hex(bytes: &[u8]) -> String {
    let mut out = Vec::new();
    write_hex(&mut out, bytes);
    String::from_utf8(out).expect("digits are ASCII")
}

pub(super) fn write_literal(out: &mut Vec<u8>, mut text: &[u8], quote: u8, ascii_only: bool) {
    out.reserve(text.len() + 2);
    out.push(quote);
    while let Some(at) = text.iter().position(|&byte| !matches!(byte, b' '..=b'~') || byte == quote || byte == b'\\') {
        let (rune, length) = decode_rune(&text[at..]);
        if length > 1 && !ascii_only && is_print(rune) {
            out.extend_from_slice(&text[..at + length]);
        } else {
            out.extend_from_slice(&text[..at]);
            out.push(b'\\');
            if length == 1 { write_byte_escape(out, text[at]) } else { write_rune_escape(out, rune) }
        }
        text = &text[at + length..];
    }
    out.extend_from_slice(text);
    out.push(quote);
}

fn write_byte_escape(out: &mut Vec<u8>, byte: u8) {
    match byte {
        7..=13 => out.push(b"abtnvfr"[usize::from(byte - 7)]),
        b' '..=b'~' => out.push(byte),
        _ => {
            out.push(b'x');
            write_hex(out, &[byte]);
        }
    }
}

fn write_rune_escape(out: &mut Vec<u8>, rune: char) {
    let (letter, skipped) = if rune <= '\u{ffff}' { (b'u', 2) } else { (b'U', 0) };
    out.push(letter);
    write_hex(out, &u32::from(rune).to_be_bytes()[skipped..]);
}

/// Whether the text can stand unchanged between backquotes on one line.
pub(super) fn can_backquote(text: &[u8]) -> bool {
    runes(text).all(|(rune, bytes)| match bytes {
        [byte] => matches!(byte, b'\t' | b' '..=b'~') && *byte != b'`',
        _ => rune != '\u{feff}',
    })
}

/// Appends what `strconv.QuoteRune` returns.
pub fn write_quoted_rune(out: &mut Vec<u8>, rune: char) {
    write_literal(out, rune.encode_utf8(&mut [0; 4]).as_bytes(), b'\'', false);
}
