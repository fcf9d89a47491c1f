//! How flags, width and precision shape one number or string.

use super::quote::{can_backquote, write_literal};
use super::{count_runes, is_print, runes, write_float, write_hex, write_repeated, write_rune, write_uint};

/// What stands between `%` and the verb.
#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub plus: bool,
    pub minus: bool,
    pub sharp: bool,
    pub space: bool,
    pub zero: bool,
    /// `%+v`.
    pub field_names: bool,
    /// `%#v`.
    pub go_syntax: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Spec {
    fn pads_with_zeros(self) -> bool {
        self.zero && !self.minus
    }

    /// Widens what was written from `start` on.
    fn pad(self, out: &mut Vec<u8>, start: usize) {
        if self.width == 0 {
            return;
        }
        let missing = self.width.saturating_sub(count_runes(&out[start..]));
        if self.minus {
            write_repeated(out, b' ', missing);
        } else {
            insert_repeated(out, start, if self.zero { b'0' } else { b' ' }, missing);
        }
    }

    fn pad_with_spaces(self, out: &mut Vec<u8>, start: usize) {
        Self { zero: false, ..self }.pad(out, start);
    }

    fn sign(self, is_negative: bool) -> Option<u8> {
        match (is_negative, self.plus, self.space) {
            (true, ..) => Some(b'-'),
            (_, true, _) => Some(b'+'),
            (.., space) => space.then_some(b' '),
        }
    }

    fn truncate(self, text: &[u8]) -> &[u8] {
        self.precision.map_or(text, |count| &text[..runes(text).take(count).map(|(_, bytes)| bytes.len()).sum()])
    }

    /// Appends text that the precision does not cut.
    pub fn word(self, out: &mut Vec<u8>, text: &[u8]) {
        let start = out.len();
        out.extend_from_slice(text);
        self.pad(out, start);
    }

    pub fn string(self, out: &mut Vec<u8>, text: &[u8]) {
        self.word(out, self.truncate(text));
    }

    pub fn quoted(self, out: &mut Vec<u8>, text: &[u8]) {
        let (start, text) = (out.len(), self.truncate(text));
        if self.sharp && can_backquote(text) {
            out.push(b'`');
            out.extend_from_slice(text);
            out.push(b'`');
        } else {
            write_literal(out, text, b'"', self.plus);
        }
        self.pad(out, start);
    }

    pub fn hex_string(self, out: &mut Vec<u8>, text: &[u8], is_upper: bool) {
        let start = out.len();
        for (at, &byte) in text.iter().take(self.precision.unwrap_or(usize::MAX)).enumerate() {
            if self.space && at > 0 {
                out.push(b' ');
            }
            if self.sharp && (self.space || at == 0) {
                out.extend_from_slice(b"0x");
            }
            write_hex(out, &[byte]);
        }
        if is_upper {
            out[start..].make_ascii_uppercase();
        }
        self.pad(out, start);
    }

    /// `%c`, or `%q` when `is_quoted`.
    pub fn character(self, out: &mut Vec<u8>, code: u64, is_quoted: bool) {
        let (start, rune) = (out.len(), to_rune(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        if is_quoted {
            write_literal(out, rune.encode_utf8(&mut [0; 4]).as_bytes(), b'\'', self.plus);
        } else {
            write_rune(out, rune);
        }
        self.pad(out, start);
    }

    /// `%U`.
    pub fn code_point(self, out: &mut Vec<u8>, code: u64) {
        let start = out.len();
        out.extend_from_slice(b"U+");
        Self { precision: self.precision.max(Some(4)), ..Self::default() }.integer(out, false, code, 'X');
        if let Some(rune) = to_rune(code).filter(|&rune| self.sharp && is_print(rune)) {
            out.extend_from_slice(format!(" '{rune}'").as_bytes());
        }
        self.pad_with_spaces(out, start);
    }

    /// `%b`, `%o`, `%O`, `%x` and `%X`; any other verb is decimal.
    pub fn integer(self, out: &mut Vec<u8>, is_negative: bool, magnitude: u64, verb: char) {
        let start = out.len();
        if self.precision == Some(0) && magnitude == 0 {
            return self.pad_with_spaces(out, start);
        }
        let sign = self.sign(is_negative);
        out.extend(sign);
        out.extend_from_slice(match (verb, self.sharp) {
            ('O', _) => b"0o",
            ('b', true) => b"0b",
            ('x' | 'X', true) => b"0x",
            _ => b"",
        });
        let digits_start = out.len();
        match verb {
            'b' => write_bit_groups(out, magnitude, 1),
            'o' | 'O' => write_bit_groups(out, magnitude, 3),
            'x' | 'X' => write_bit_groups(out, magnitude, 4),
            _ => write_uint(out, magnitude),
        }
        // Go fills the width with zeros before it adds a prefix such as 0x.
        let filled = if self.pads_with_zeros() { self.width.saturating_sub(sign.iter().len()) } else { 0 };
        let zeros = self.precision.unwrap_or(filled).saturating_sub(out.len() - digits_start);
        let needs_octal_mark = self.sharp && matches!(verb, 'o' | 'O') && magnitude != 0;
        insert_repeated(out, digits_start, b'0', zeros.max(needs_octal_mark.into()));
        if verb == 'X' {
            out[start..].make_ascii_uppercase();
        }
        self.pad_with_spaces(out, start);
    }

    /// `verb` is one that [`write_float`] knows.
    pub fn float(self, out: &mut Vec<u8>, number: f64, verb: u8) {
        let start = out.len();
        let sign = self.sign(number.is_sign_negative() && !number.is_nan());
        if !number.is_finite() {
            out.extend(sign.or(number.is_infinite().then_some(b'+')));
            out.extend_from_slice(if number.is_nan() { b"NaN" } else { b"Inf" });
            return self.pad_with_spaces(out, start);
        }
        out.extend(sign);
        let digits_start = out.len();
        let precision = self.precision.or(matches!(verb, b'e' | b'E' | b'f').then_some(6));
        write_float(out, number.abs(), verb, precision);
        if self.sharp && verb != b'b' {
            let significant = if matches!(verb, b'g' | b'G' | b'x') { precision.unwrap_or(6) } else { 0 };
            show_point(out, digits_start, verb, significant);
        }
        if self.pads_with_zeros() {
            insert_repeated(out, digits_start, b'0', self.width.saturating_sub(out.len() - start));
        } else {
            self.pad(out, start);
        }
    }
}

fn to_rune(code: u64) -> Option<char> {
    char::from_u32(code.try_into().ok()?)
}

fn insert_repeated(out: &mut Vec<u8>, at: usize, byte: u8, count: usize) {
    write_repeated(out, byte, count);
    out[at..].rotate_right(count);
}

fn write_bit_groups(out: &mut Vec<u8>, number: u64, bits: u32) {
    let last = number.checked_ilog2().unwrap_or(0) / bits;
    out.extend(
        (0..=last).rev().map(|group| b"0123456789abcdef"[(number >> (group * bits) & ((1 << bits) - 1)) as usize]),
    );
}

/// What `#` does to the float at `start`: it gets a decimal point, and zeros up to `significant` digits.
fn show_point(out: &mut Vec<u8>, start: usize, verb: u8, significant: usize) {
    let marker = if verb.eq_ignore_ascii_case(&b'x') { b'p' } else { b'e' };
    let length = out[start..].iter().position(|byte| byte.eq_ignore_ascii_case(&marker)).unwrap_or(out.len() - start);
    let mantissa = &out[start..start + length];
    // Go counts the x of 0x as a digit.
    let shown = mantissa.iter().filter(|&&byte| byte != b'.').skip_while(|&&byte| byte == b'0').count();
    let (shown, has_point) = (shown + usize::from(mantissa == b"0"), mantissa.contains(&b'.'));
    insert_repeated(out, start + length, b'0', significant.saturating_sub(shown));
    if !has_point {
        out.insert(start + length, b'.');
    }
}
