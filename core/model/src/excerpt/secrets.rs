//! Hides the YAML values that may be secret: those of a document of kind Secret, and those at or below a key such as
//! `password`.

use std::ops::Range;

use memchr::memmem;

use super::line_start;

/// A longer line, such as a whole file of JSON, is taken to speak of a secret.
const LONGEST_SEARCHED: usize = 4096;

/// Which of `lines` may hold a secret. They follow each other in `text`.
pub fn find<'t>(text: &'t [u8], lines: &'t [Range<usize>]) -> impl Iterator<Item = bool> + 't {
    let kinds = secret_kinds(text);
    let mut enclosing = Enclosing::after(&text[..lines.first().map_or(0, |first| first.start)]);
    lines.iter().map(move |range| {
        let line = &text[range.clone()];
        enclosing.step(line);
        let is_secret = enclosing.is_secret() || is_secret_variable(text, range);
        is_secret || in_secret_document(text, &kinds, range.start) || has_credentials(line)
    })
}

/// Where the text says `kind: Secret` or `SecretList`: in YAML, JSON or quoted JSON, and at any depth. The text may not
/// parse, so this errs towards hiding more than the rule for parsed documents does.
fn secret_kinds(text: &[u8]) -> Vec<usize> {
    let is_kind = |&at: &usize| {
        let gap = text[..at].iter().rev().take_while(|byte| b": \t\"'\\".contains(byte)).count();
        let rest = &text[at + "Secret".len()..];
        let is_whole_word = !rest.strip_prefix(b"List").unwrap_or(rest).first().is_some_and(u8::is_ascii_alphanumeric);
        gap > 0 && is_whole_word && text[..at - gap].ends_with(b"kind")
    };
    memmem::find_iter(text, "Secret").filter(is_kind).collect()
}

fn in_secret_document(text: &[u8], kinds: &[usize], start: usize) -> bool {
    let is_one_document = |lines: &[u8]| !lines.starts_with(b"---") && memmem::find(lines, b"\n---").is_none();
    let (before, after) = kinds.split_at(kinds.partition_point(|&kind| kind < start));
    before.last().is_some_and(|&kind| is_one_document(&text[kind..start]))
        || after.first().is_some_and(|&kind| is_one_document(&text[start..kind]))
}

/// A line and those that enclose it, outermost first: the indentation of each, and whether it speaks of a secret.
struct Enclosing(Vec<(usize, bool)>);

impl Enclosing {
    fn after(before: &[u8]) -> Self {
        let (mut lines, mut depth) = (Vec::new(), usize::MAX);
        for line in before.rsplit(|&byte| byte == b'\n') {
            if let Some(indent) = indent(line).filter(|&indent| indent < depth) {
                depth = indent;
                lines.push((indent, speaks_of_secret(line)));
            }
            if depth == 0 {
                break;
            }
        }
        lines.reverse();
        Self(lines)
    }

    fn step(&mut self, line: &[u8]) {
        if let Some(indent) = indent(line) {
            self.0.retain(|&(outer, _)| outer < indent);
            self.0.push((indent, speaks_of_secret(line)));
        }
    }

    fn is_secret(&self) -> bool {
        self.0.iter().any(|&(_, is_secret)| is_secret)
    }
}

/// None for a blank line.
fn indent(line: &[u8]) -> Option<usize> {
    line.iter().position(|byte| !byte.is_ascii_whitespace())
}

/// Whether the line is the `value:` of an `env` entry whose `name:` speaks of a secret.
fn is_secret_variable(text: &[u8], line: &Range<usize>) -> bool {
    let before = &text[..line.start.saturating_sub(1)];
    text[line.clone()].trim_ascii_start().starts_with(b"value:") && speaks_of_secret(&before[line_start(before)..])
}

fn speaks_of_secret(line: &[u8]) -> bool {
    const WORDS: [&str; 9] = ["pass", "pwd", "secret", "token", "key", "credential", "auth", "private", "dsn"];
    let has_word = |line: Vec<u8>| WORDS.iter().any(|word| memmem::find(&line, word.as_bytes()).is_some());
    // In UTF-16, which PowerShell appends to any file, NUL bytes part the letters of each word.
    line.len() > LONGEST_SEARCHED || line.contains(&0) || has_word(line.to_ascii_lowercase())
}

fn has_credentials(line: &[u8]) -> bool {
    memmem::find(line, b"://").is_some_and(|at| line[at..].contains(&b'@'))
}

/// Keeps the indentation, the key and YAML's punctuation, which are what shows a syntax error.
pub fn mask_value(line: &str) -> String {
    let is_key = |key: &str| key.trim_start_matches([' ', '\t', '-', '{']).chars().all(is_key_char);
    let key_end = line.find(": ").or(line.strip_suffix(':').map(str::len));
    let (key, value) = line.split_at(key_end.filter(|&end| is_key(&line[..end])).unwrap_or(0));
    let hide = |c: char| if c.is_whitespace() || ":\"'|>-[]{},".contains(c) { c } else { '*' };
    key.chars().chain(value.chars().map(hide)).collect()
}

fn is_key_char(c: char) -> bool {
    c.is_alphanumeric() || "_-./\"'".contains(c)
}
