//! Fitting text to a shape: indenting, wrapping and abbreviating. Widths count bytes.

use charthouse_value::{Fault, Outcome, Value};
use memchr::{memchr, memchr_iter, memrchr};

use super::{clamp_size, concatenate};
use crate::Runtime;

/// Appends `text` with `spaces` spaces before each line, empty ones included. The caller checks the size.
pub fn write_indented(out: &mut Vec<u8>, spaces: usize, text: &[u8]) {
    let mut start = 0;
    for end in memchr_iter(b'\n', text).map(|at| at + 1).chain([text.len()]) {
        out.resize(out.len() + spaces, b' ');
        out.extend_from_slice(&text[start..end]);
        start = end;
    }
}

pub fn indent<'a>(runtime: &Runtime<'a>, prefix: &[u8], spaces: i64, text: &[u8]) -> Outcome<Value<'a>> {
    if spaces < 0 {
        return Err(Fault::new("the indentation is negative"));
    }
    let (spaces, lines) = (clamp_size(spaces), memchr_iter(b'\n', text).count() + 1);
    runtime.heap.check_length(spaces.saturating_mul(lines).saturating_add(text.len()))?;
    runtime.heap.spend(lines)?;
    runtime.build_string(|out| {
        out.extend_from_slice(prefix);
        write_indented(out, spaces, text);
        Ok(())
    })
}

/// What becomes of a word that is longer than a line.
#[derive(Clone, Copy)]
pub enum LongWords {
    Keep,
    Break,
}

pub fn wrap<'a>(
    runtime: &Runtime<'a>,
    width: i64,
    line_break: &[u8],
    long_words: LongWords,
    mut text: &[u8],
) -> Outcome<Value<'a>> {
    let width = clamp_size(width).max(1);
    let line_break = if line_break.is_empty() { b"\n" } else { line_break };
    runtime.heap.spend(text.len() / 2)?;
    runtime.build_string(|out| {
        while text.len() > width {
            if let Some(rest) = text.strip_prefix(b" ") {
                text = rest;
                continue;
            }
            let (line_end, next_start) = match (memrchr(b' ', &text[..=width]), long_words) {
                (Some(space), _) => (space, space + 1),
                (None, LongWords::Break) => (width, width),
                (None, LongWords::Keep) => match memchr(b' ', text) {
                    Some(space) => (space, space + 1),
                    None => break,
                },
            };
            out.extend_from_slice(&text[..line_end]);
            out.extend_from_slice(line_break);
            runtime.heap.check_length(out.len())?;
            text = &text[next_start..];
        }
        out.extend_from_slice(text);
        Ok(())
    })
}

/// Shortens `text` to `width` bytes, dots included, keeping what stands at `offset` in view.
pub fn abbreviate<'a>(runtime: &Runtime<'a>, offset: i64, width: i64, text: &'a [u8]) -> Outcome<Value<'a>> {
    const DOTS: &[u8] = b"...";
    let (offset, width) = (clamp_size(offset), clamp_size(width));
    let narrowest = if offset > 0 { 7 } else { 4 };
    if width < narrowest || text.len() <= width {
        return Ok(Value::Str(text));
    }
    let room = width - DOTS.len();
    let last_start = text.len() - room;
    let parts = match offset.min(last_start) {
        ..=4 => [b"", &text[..room], DOTS],
        start if start < last_start => [DOTS, &text[start..start + room - DOTS.len()], DOTS],
        start => [DOTS, &text[start..], b""],
    };
    concatenate(runtime, parts, b"")
}
