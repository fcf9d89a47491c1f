//! Places in a text. A lint shows hundreds in one file, so only `memchr` reads all of it.

mod secrets;

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};
use serde::{Deserialize, Serialize};

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
const LONGEST_LINE: usize = 400;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The column, in characters from 1.
    pub column: u32,
}

impl Position {
    /// Where a byte offset lies in `text`.
    pub fn of(text: &[u8], offset: usize) -> Self {
        let before = &text[..offset.min(text.len())];
        let column = before[line_start(before)..].iter().filter(|&&byte| byte & 0xC0 != 0x80).count() + 1;
        Self { line: memchr_iter(b'\n', before).count() as u32 + 1, column: column as u32 }
    }
}

/// A few lines of text around a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Excerpt {
    /// The number of the first line, from 1.
    pub first_line: u32,
    /// The lines, without their line breaks. Very long ones are cut.
    pub lines: Vec<String>,
}

impl Excerpt {
    /// `line` is that of `offset`.
    pub(crate) fn around(text: &[u8], offset: usize, line: u32) -> Self {
        Self::of(&neighbours(text, offset), text, line)
    }

    /// As [`Self::around`], with `*` over YAML values that may be secret.
    pub(crate) fn around_masked(text: &[u8], offset: usize, line: u32) -> Self {
        let lines = neighbours(text, offset);
        let mut excerpt = Self::of(&lines, text, line);
        excerpt.mask(&mut secrets::find(text, &lines));
        excerpt
    }

    /// Hides every value.
    #[doc(hidden)]
    pub fn mask_all(&mut self) {
        self.mask(&mut std::iter::repeat(true));
    }

    /// Takes an answer for each line to whether it may hold a secret.
    fn mask(&mut self, are_secret: &mut dyn Iterator<Item = bool>) {
        for (line, _) in self.lines.iter_mut().zip(are_secret).filter(|&(_, is_secret)| is_secret) {
            *line = secrets::mask_value(line);
        }
    }

    fn of(lines: &[Range<usize>], text: &[u8], line: u32) -> Self {
        let cut = |line: &Range<usize>| {
            // No character takes more than four bytes.
            let bytes = &text[line.start..line.end.min(line.start + 4 * LONGEST_LINE)];
            String::from_utf8_lossy(bytes).chars().take(LONGEST_LINE).collect()
        };
        Self { first_line: line.saturating_sub(LINES_BEFORE as u32).max(1), lines: lines.iter().map(cut).collect() }
    }
}

/// The start of a name that a chart chose, for a message or a record of which there may be many.
pub fn abridged(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_LINE)]
}

/// Whether the line at `offset` is one that a masked excerpt hides.
pub fn may_be_secret(text: &[u8], offset: usize) -> bool {
    let offset = offset.min(text.len());
    let end = memchr(b'\n', &text[offset..]).map_or(text.len(), |length| offset + length);
    secrets::find(text, std::slice::from_ref(&(line_start(&text[..offset])..end))).any(|is_secret| is_secret)
}

/// Where the last line of `text` starts.
fn line_start(text: &[u8]) -> usize {
    memrchr(b'\n', text).map_or(0, |at| at + 1)
}

/// The line that holds `offset` and those next to it, without their line breaks.
fn neighbours(text: &[u8], offset: usize) -> Vec<Range<usize>> {
    let (mut start, mut count) = (line_start(&text[..offset.min(text.len())]), 1 + LINES_AFTER);
    for _ in 0..LINES_BEFORE {
        if start > 0 {
            (start, count) = (line_start(&text[..start - 1]), count + 1);
        }
    }
    let rest = text.strip_suffix(b"\n").unwrap_or(text).get(start..).unwrap_or_default();
    let range = |line: &[u8]| {
        let first = start;
        start += line.len() + 1;
        first..first + line.strip_suffix(b"\r").unwrap_or(line).len()
    };
    rest.split(|&byte| byte == b'\n').take(count).map(range).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, near: &str) -> Vec<String> {
        let offset = text.find(near).unwrap();
        Excerpt::around_masked(text.as_bytes(), offset, Position::of(text.as_bytes(), offset).line).lines
    }

    #[test]
    fn positions_count_characters() {
        assert_eq!(Position::of("a\nnö: x".as_bytes(), 7), Position { line: 2, column: 5 });
        assert_eq!(Position::of(b"", 9), Position { line: 1, column: 1 });
    }

    #[test]
    fn an_excerpt_holds_the_neighbouring_lines() {
        let excerpt = Excerpt::around(b"1\n2\r\n3\n4\n5\n6\n", 7, 4);
        assert_eq!((excerpt.first_line, excerpt.lines), (2, ["2", "3", "4", "5"].map(String::from).to_vec()));
    }

    #[test]
    fn an_excerpt_ends_with_the_text() {
        assert_eq!(Excerpt::around(b"1\n2\n", 4, 3).lines, ["1", "2"]);
        assert_eq!(Excerpt::around(b"1\n2", 0, 1).lines, ["1", "2"]);
        assert_eq!(Excerpt::around(b"", 5, 1).lines, [""]);
        assert_eq!(Excerpt::around("é".repeat(9000).as_bytes(), 0, 1).lines, ["é".repeat(LONGEST_LINE)]);
    }

    #[test]
    fn a_key_hides_all_that_it_encloses_and_no_more() {
        let text = "auth:\n  a:\n\n    b: 1\n    c: 2\n    d: 3\n  e: 4\nf:\n  g: 5\n  token: 6\n  h: 7\n";
        assert_eq!(masked(text, "e: 4"), ["    c: *", "    d: *", "  e: *", "f:"]);
        assert_eq!(masked(text, "token"), ["f:", "  g: 5", "  token: *", "  h: 7"]);
        let entry = "- name: DB_PASS\n  value: abc\n- name: PORT\n  value: x\n";
        assert_eq!(masked(entry, "value: x"), ["  value: ***", "- name: PORT", "  value: x"]);
    }

    #[test]
    fn a_secret_hides_its_own_document_only() {
        let text = "kind: Secret\r\na: 1\n---\nb: 2\nc: 3\n---\nd: 4\nkind: 'Secret'";
        assert_eq!(masked(text, "b: 2"), ["a: *", "---", "b: 2", "c: 3"]);
        assert_eq!(masked(text, "d: 4"), ["c: 3", "---", "d: *", "kind: '******'"]);
    }

    #[test]
    fn a_secret_is_known_however_its_kind_is_written() {
        for kind in ["kind: Secret # why", "\"kind\":\"Secret\",", "- kind : 'Secret'", "\u{feff}kind:\tSecret"] {
            assert_eq!(masked(&format!("a: 1\nb: 2\n{kind}"), "a"), ["a: *", "b: *"], "{kind}");
        }
        assert_eq!(masked("a: 1\nb: 2\nkind: SecretStore", "a"), ["a: 1", "b: 2"]);
    }

    #[test]
    fn secrets_are_masked() {
        assert_eq!(masked("port: 80\npassword: \"hunter2\n", "hunter"), ["port: 80", "password: \"*******"]);
        assert_eq!(masked("tlsKey: |\n  abc\nport: 1\n", "abc"), ["tlsKey: |", "  ***", "port: 1"]);
        assert_eq!(masked("data:\n  a: YQ==\nkind: Secret\n", "data"), ["data:", "  a: ****"]);
        assert_eq!(masked("- name: DB_PASS\n  value: abc\n", "abc")[1], "  value: ***");
        assert_eq!(masked("url: db://u:p@h\n", "db"), ["url: **:***:***"]);
    }
}
