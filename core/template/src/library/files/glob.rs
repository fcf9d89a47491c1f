//! The glob syntax of gobwas/glob, with `/` as the separator.
//!
//! That library misses files by mismeasuring three things, which here match as written: a character outside ASCII under
//! `?` or a class, braces such as `{a*,b}` whose later choices have a fixed length and first has none, and `{}`.

use std::iter::Peekable;
use std::str::Chars;

use charthouse_value::{Heap, Outcome};

use crate::Runtime;
use crate::library::regex::Pattern;

pub enum Glob {
    /// A start and an end with `**` between them. Helm lets them overlap, so `a/**/b` matches `a/b`.
    Ends(Vec<u8>, Vec<u8>),
    Pattern(Pattern),
}

impl Glob {
    pub fn new(runtime: &Runtime<'_>, source: &[u8]) -> Outcome<Self> {
        runtime.heap.spend(source.len().saturating_mul(4))?;
        runtime.heap.reserve::<[Token; 2]>(source.len())?;
        // A pattern that Helm cannot read, such as `[a-zA-Z]`, matches every file.
        let tokens = scan(source).unwrap_or_else(|| vec![Token::AnyPath]);
        let text = |tokens: &[Token]| {
            let chars = tokens.iter().map(|token| if let Token::Char(c) = token { Some(c) } else { None });
            chars.collect::<Option<String>>().map(String::into_bytes)
        };
        if let Some(middle) = tokens.iter().position(|token| matches!(token, Token::AnyPath))
            && let (Some(start), Some(end)) = (text(&tokens[..middle]), text(&tokens[middle + 1..]))
        {
            return Ok(Self::Ends(start, end));
        }
        runtime.patterns.compile(runtime.heap, to_regex(&tokens).as_bytes()).map(Self::Pattern)
    }

    pub fn matches(&self, heap: &Heap, path: &[u8]) -> Outcome<bool> {
        heap.spend_bytes(path.len())?;
        match self {
            Self::Ends(start, end) => Ok(path.starts_with(start) && path.ends_with(end)),
            Self::Pattern(pattern) => pattern.is_found_in(heap, path),
        }
    }
}

enum Token {
    Char(char),
    /// `**`.
    AnyPath,
    /// Anything else, as a regular expression.
    Syntax(&'static str),
}

fn scan(source: &[u8]) -> Option<Vec<Token>> {
    // Helm stops reading at a NUL.
    let source = str::from_utf8(source.split(|&byte| byte == 0).next()?).ok()?;
    if source.contains(char::REPLACEMENT_CHARACTER) {
        return None;
    }
    let (mut chars, mut tokens, mut open_braces) = (source.chars().peekable(), Vec::new(), 0);
    while let Some(c) = chars.next() {
        match c {
            '*' if chars.next_if_eq(&'*').is_some() => tokens.push(Token::AnyPath),
            '*' => tokens.push(Token::Syntax("[^/]*")),
            '?' => tokens.push(Token::Syntax("[^/]")),
            '[' => scan_class(&mut chars, &mut tokens)?,
            '{' => {
                open_braces += 1;
                tokens.push(Token::Syntax("(?:"));
            }
            ',' if open_braces > 0 => tokens.push(Token::Syntax("|")),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                tokens.push(Token::Syntax(")"));
            }
            '\\' => tokens.extend(chars.next().map(Token::Char)),
            _ => tokens.push(Token::Char(c)),
        }
    }
    // Braces that are left open close at the end.
    tokens.extend((0..open_braces).map(|_| Token::Syntax(")")));
    Some(tokens)
}

/// Reads a class after its `[`. It is either one range or a list, and can match a `/`.
fn scan_class(chars: &mut Peekable<Chars<'_>>, tokens: &mut Vec<Token>) -> Option<()> {
    tokens.push(Token::Syntax(if chars.next_if_eq(&'!').is_some() { "[^" } else { "[" }));
    let mut c = chars.next()?;
    if chars.next_if_eq(&'-').is_some() {
        let last = chars.next().filter(|&last| c <= last)?;
        chars.next_if_eq(&']')?;
        tokens.extend([Token::Char(c), Token::Syntax("-"), Token::Char(last)]);
    } else if c == ']' {
        return None;
    } else {
        while c != ']' {
            tokens.push(Token::Char(if c == '\\' { chars.next()? } else { c }));
            c = chars.next()?;
        }
    }
    tokens.push(Token::Syntax("]"));
    Some(())
}

fn to_regex(tokens: &[Token]) -> String {
    let mut regex = String::from("(?s)^");
    for token in tokens {
        match *token {
            Token::Char(c) if c.is_ascii_punctuation() => regex.extend(['\\', c]),
            Token::Char(c) => regex.push(c),
            Token::AnyPath => regex.push_str(".*"),
            Token::Syntax(syntax) => regex.push_str(syntax),
        }
    }
    regex + "$"
}
