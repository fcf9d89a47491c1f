//! How a template's output is cut into documents.

use std::ops::Range;
use std::sync::LazyLock;

use charthouse_value::format::{decode_last_rune, decode_rune};
use memchr::memmem::Finder;

static SEPARATOR: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\n---"));

/// The documents of `text` that are not blank.
///
/// Any line that starts with `---` separates, and takes the ASCII space around it along; so the second of two
/// adjacent separators is content. The last document keeps its trailing space.
pub fn split_documents(text: &[u8]) -> Vec<Range<usize>> {
    let after_dashes = |at: usize| text.len() - text[at + 3..].trim_ascii_start().len();
    let mut start = leading_space(text);
    if text[start..].starts_with(b"---") {
        start = after_dashes(start);
    }
    let mut documents = Vec::new();
    while start < text.len() {
        let separator = SEPARATOR.find(&text[start..]).map(|at| start + at);
        let end = separator.map_or(text.len(), |at| start + text[start..at].trim_ascii_end().len());
        let content = start + leading_space(&text[start..end])..end;
        documents.extend((!content.is_empty()).then_some(content));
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
