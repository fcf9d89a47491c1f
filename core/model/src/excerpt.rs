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
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let column = before[line_start..].iter().filter(|&&byte| byte & 0xC0 != 0x80).count() + 1;
        Self { line: line as u32, column: column as u32 }
    }
}

/// A few lines of text around a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Excerpt {
    /// The number of the first line, from 1.
    pub first_line: u32,
    /// The lines, without their line breaks. Very long ones are cut.
    pub lines: Vec<String>,
}

impl Excerpt {
    pub(crate) fn around(text: &[u8], offset: usize) -> Self {
        let line = Position::of(text, offset).line as usize;
        let skipped = line.saturating_sub(LINES_BEFORE + 1);
        let lines = lines_of(text).skip(skipped).take(line - skipped + LINES_AFTER);
        let lines = lines.map(|line| String::from_utf8_lossy(line).chars().take(LONGEST_LINE).collect());
        Self { first_line: skipped as u32 + 1, lines: lines.collect() }
    }

    /// As [`Self::around`], with `*` over YAML values that may be secret: those of a document of kind Secret, and
    /// those at or below a key such as `password`.
    pub(crate) fn around_masked(text: &[u8], offset: usize) -> Self {
        let mut excerpt = Self::around(text, offset);
        let lines: Vec<&[u8]> = lines_of(text).collect();
        for (line, index) in excerpt.lines.iter_mut().zip(excerpt.first_line as usize - 1..) {
            if in_secret_document(&lines, index) || under_secret_key(&lines, index) || has_credentials(line) {
                *line = mask_value(line);
            }
        }
        excerpt
    }
}

fn lines_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_suffix(b"\n").unwrap_or(text);
    text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

fn in_secret_document(lines: &[&[u8]], index: usize) -> bool {
    let is_content = |line: &&&[u8]| !line.starts_with(b"---");
    let (before, after) = lines.split_at(index);
    let mut document = before.iter().rev().take_while(is_content).chain(after.iter().take_while(is_content));
    document.any(|line| {
        let kind = line.strip_prefix(b"kind:").map(<[u8]>::trim_ascii);
        matches!(kind, Some(b"Secret" | b"\"Secret\"" | b"'Secret'"))
    })
}

/// Whether the line, one that encloses it, or the `name:` line of its `env` entry speaks of a secret.
fn under_secret_key(lines: &[&[u8]], index: usize) -> bool {
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let mut depth = usize::MAX;
    let enclosing = lines[..=index].iter().rev().filter(|line| !line.trim_ascii().is_empty()).filter(|line| {
        let encloses = indent(line) < depth;
        depth = depth.min(indent(line));
        encloses
    });
    let previous = index.checked_sub(1).filter(|_| lines[index].trim_ascii_start().starts_with(b"value:"));
    enclosing.chain(previous.map(|at| &lines[at])).any(|line| speaks_of_secret(line))
}

fn speaks_of_secret(line: &[u8]) -> bool {
    const WORDS: [&str; 9] = ["pass", "pwd", "secret", "token", "key", "credential", "auth", "private", "dsn"];
    let line = String::from_utf8_lossy(line).to_ascii_lowercase();
    WORDS.iter().any(|word| line.contains(word))
}

fn has_credentials(line: &str) -> bool {
    line.split_once("://").is_some_and(|(_, rest)| rest.contains('@'))
}

/// Keeps the indentation, the key and YAML's punctuation, which are what shows a syntax error.
fn mask_value(line: &str) -> String {
    let is_key = |key: &str| key.trim_start_matches([' ', '\t', '-', '{']).chars().all(is_key_char);
    let key_end = line.find(": ").or(line.strip_suffix(':').map(str::len));
    let (key, value) = line.split_at(key_end.filter(|&end| is_key(&line[..end])).unwrap_or(0));
    let hide = |c: char| if c.is_whitespace() || ":\"'|>-[]{},".contains(c) { c } else { '*' };
    key.chars().chain(value.chars().map(hide)).collect()
}

fn is_key_char(c: char) -> bool {
    c.is_alphanumeric() || "_-./\"'".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, near: &str) -> Vec<String> {
        Excerpt::around_masked(text.as_bytes(), text.find(near).unwrap()).lines
    }

    #[test]
    fn positions_count_characters() {
        assert_eq!(Position::of("a\nnö: x".as_bytes(), 7), Position { line: 2, column: 5 });
        assert_eq!(Position::of(b"", 9), Position { line: 1, column: 1 });
    }

    #[test]
    fn an_excerpt_holds_the_neighbouring_lines() {
        let excerpt = Excerpt::around(b"1\n2\r\n3\n4\n5\n6\n", 7);
        assert_eq!((excerpt.first_line, excerpt.lines), (2, ["2", "3", "4", "5"].map(String::from).to_vec()));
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
