//! How a template's output is cut into documents.

use std::ops::Range;
use std::sync::LazyLock;

use charthouse_model::Dialect;
use charthouse_value::format::{decode_last_rune, decode_rune};
use memchr::memmem::Finder;

static SEPARATOR: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\n---"));

/// The documents of `text`, each without the space at its start. Any line that starts with `---` separates.
pub fn split_documents(text: &[u8], dialect: &Dialect) -> Vec<Range<usize>> {
    if dialect.trims_documents { split_and_trim(trim_end(text)) } else { split_at_lines(text) }
}

/// A document reaches up to the next separator, and a blank one is left out.
fn split_at_lines(text: &[u8]) -> Vec<Range<usize>> {
    let mut start = leading_space(text);
    if text[start..].starts_with(b"---") {
        start += 3;
    }
    let mut documents = Vec::new();
    while start < text.len() {
        let end = SEPARATOR.find(&text[start..]).map_or(text.len(), |at| start + at + 1);
        let content = start + leading_space(&text[start..end])..end;
        documents.extend((!content.is_empty()).then_some(content));
        start = end + 3;
    }
    documents
}

/// A separator takes the ASCII space around it along, so the second of two adjacent separators is content. A document
/// of other space alone stays, and is empty.
fn split_and_trim(text: &[u8]) -> Vec<Range<usize>> {
    let after_dashes = |at: usize| text.len() - text[at + 3..].trim_ascii_start().len();
    let mut start = leading_space(text);
    if text[start..].starts_with(b"---") {
        start = after_dashes(start);
    }
    let mut documents = Vec::new();
    while start < text.len() {
        let separator = SEPARATOR.find(&text[start..]).map(|at| start + at);
        let content = trim_end(&text[start..separator.unwrap_or(text.len())]);
        documents.push(start + leading_space(content)..start + content.len());
        start = separator.map_or(text.len(), |at| after_dashes(at + 1));
    }
    documents
}

/// The length of the Unicode space that `text` starts with.
fn leading_space(text: &[u8]) -> usize {
    text.len() - trim_start(text).len()
}

fn trim_start(mut text: &[u8]) -> &[u8] {
    while let (character, length @ 1..) = decode_rune(text)
        && character.is_whitespace()
    {
        text = &text[length..];
    }
    text
}

pub fn trim_end(mut text: &[u8]) -> &[u8] {
    while let (character, length @ 1..) = decode_last_rune(text)
        && character.is_whitespace()
    {
        text = &text[..text.len() - length];
    }
    text
}
