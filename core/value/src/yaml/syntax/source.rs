//! Checks the characters of a text before it is parsed.

use super::problem::{CONTROL_CHARACTER, NUL, Problem, not_utf8, not_utf16};
use crate::Heap;
use crate::yaml::YamlError;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Go decodes this many bytes at a time, and so meets a bad character only if it parses into that block.
const GO_BLOCK: usize = 512;

/// UTF-8 that holds only characters that YAML allows.
pub struct Source<'a> {
    /// Ends before the first bad character.
    pub text: &'a [u8],
    /// Past any byte order mark.
    pub start: usize,
    /// Whether some line break does not end in `\n`.
    pub has_odd_breaks: bool,
    /// What is wrong with the character after `text`.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy)]
pub struct Flaw {
    problem: Problem,
    offset: usize,
    /// Helm fails once it needs the byte at this offset.
    pub noticed_at: usize,
}

impl Flaw {
    pub fn error(self) -> Box<YamlError> {
        YamlError::new(self.offset, self.problem.ours, format_args!("yaml: {}", self.problem.helm))
    }
}

impl<'a> Source<'a> {
    pub fn new(heap: &'a Heap, text: &'a [u8]) -> Self {
        let (text, flaw) = match text {
            [0xff, 0xfe, ..] => from_utf16(heap, text, u16::from_le_bytes),
            [0xfe, 0xff, ..] => from_utf16(heap, text, u16::from_be_bytes),
            _ => (text, None),
        };
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut source = Self { text, start, has_odd_breaks: false, flaw };
        let mut at = start;
        while let Some(distance) = find_unusual(&text[at..]) {
            at += distance;
            match check_character(&text[at..]) {
                Ok(character) => {
                    at += character.len_utf8();
                    source.has_odd_breaks |= matches!(character, '\u{85}' | '\u{2028}' | '\u{2029}')
                        || (character == '\r' && text.get(at) != Some(&b'\n'));
                }
                Err(problem) => {
                    source.text = &text[..at];
                    source.flaw = Some(Flaw { problem, offset: at, noticed_at: block_start(text, at) });
                    break;
                }
            }
        }
        source
    }
}

/// The first byte that is neither printable ASCII nor `\n`.
#[inline]
fn find_unusual(text: &[u8]) -> Option<usize> {
    if is_unusual(*text.first()?) {
        return Some(0);
    }
    let is_usual = |chunk: &&[u8; 64]| all_usual(chunk);
    let skipped = text.as_chunks().0.iter().take_while(is_usual).count() * 64;
    if text.len() - skipped < 64 && text.last_chunk().as_ref().is_some_and(is_usual) {
        return None;
    }
    text[skipped..].iter().position(|&byte| is_unusual(byte)).map(|at| skipped + at)
}

#[inline]
fn is_unusual(byte: u8) -> bool {
    (byte.wrapping_sub(b' ') > b'~' - b' ') & (byte != b'\n')
}

/// No early exit, so that it compiles to vector instructions.
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
fn all_usual(chunk: &[u8; 64]) -> bool {
    chunk.iter().fold(0, |any, &byte| any | u8::from(is_unusual(byte))) == 0
}

/// The wasm module is optimised for size, and then the compiler makes no vector instructions by itself.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn all_usual(chunk: &[u8; 64]) -> bool {
    use std::arch::wasm32::*;

    let mut any = u8x16_splat(0);
    for bytes in chunk.as_chunks().0 {
        let number = u128::from_le_bytes(*bytes);
        let bytes = u64x2(number as u64, (number >> 64) as u64);
        let unprintable = u8x16_gt(u8x16_sub(bytes, u8x16_splat(b' ')), u8x16_splat(b'~' - b' '));
        any = v128_or(any, v128_andnot(unprintable, u8x16_eq(bytes, u8x16_splat(b'\n'))));
    }
    !v128_any_true(any)
}

fn width(lead: u8) -> usize {
    (lead.leading_ones() as usize).max(1)
}

fn check_character(text: &[u8]) -> Result<char, Problem> {
    let (lead, width) = (text[0], width(text[0]));
    if matches!(lead, 0x80..0xc0 | 0xf8..) {
        return Err(not_utf8("invalid leading UTF-8 octet"));
    }
    let rest = text.get(1..width).ok_or(not_utf8("incomplete UTF-8 octet sequence"))?;
    if rest.iter().any(|byte| byte & 0xc0 != 0x80) {
        return Err(not_utf8("invalid trailing UTF-8 octet"));
    }
    let code = rest.iter().fold(u32::from(lead & (0xff >> width)), |code, byte| code << 6 | u32::from(byte & 0x3f));
    if code < [0, 0x80, 0x800, 0x10000][width - 1] {
        return Err(not_utf8("invalid length of a UTF-8 sequence"));
    }
    match char::from_u32(code).ok_or(not_utf8("invalid Unicode character"))? {
        allowed @ ('\t' | '\n' | '\r' | ' '..='~' | '\u{85}' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..) => Ok(allowed),
        '\0' => Err(NUL),
        _ => Err(CONTROL_CHARACTER),
    }
}

/// The start of the block in which Go decodes the bad character at `offset`. Blocks end between characters.
fn block_start(text: &[u8], offset: usize) -> usize {
    let end = offset + if text[offset] < 0xf8 { width(text[offset]) } else { 1 };
    let mut start = 0;
    while start + GO_BLOCK < end && start < offset {
        start = (start + GO_BLOCK).min(offset);
        while start < offset && text[start] & 0xc0 == 0x80 {
            start -= 1;
        }
    }
    if end > text.len() { offset } else { start }
}

/// The UTF-8 for all that comes before the first bad character, byte order mark included.
#[cold]
fn from_utf16<'a>(heap: &'a Heap, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (&'a [u8], Option<Flaw>) {
    let (pairs, odd_byte) = bytes.as_chunks();
    let (mut text, mut offset) = (Vec::new(), 0);
    // Where Go's current block starts, in `bytes` and in `text`.
    let mut block = (0, 0);
    let mut problem = (!odd_byte.is_empty()).then_some(not_utf16("incomplete UTF-16 character"));
    let mut is_cut_short = true;
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        let end = offset + character.as_ref().map_or(2, |character| 2 * character.len_utf16());
        if end > block.0 + GO_BLOCK {
            block = (offset, text.len());
        }
        let mut buffer = [0; 4];
        let checked = match character.map(|character| character.encode_utf8(&mut buffer).as_bytes()) {
            Ok(encoded) => check_character(encoded).map(|_| text.extend_from_slice(encoded)),
            Err(error) if error.unpaired_surrogate() >= 0xdc00 => Err(not_utf16("unexpected low surrogate area")),
            Err(_) if end + 2 <= bytes.len() => Err(not_utf16("expected low surrogate area")),
            Err(_) => {
                problem = Some(not_utf16("incomplete UTF-16 surrogate pair"));
                break;
            }
        };
        if checked.is_err() {
            (problem, is_cut_short) = (checked.err(), false);
            break;
        }
        offset = end;
    }
    let noticed_at = if is_cut_short { text.len() } else { block.1 };
    (heap.bytes(&text), problem.map(|problem| Flaw { problem, offset: text.len(), noticed_at }))
}
