//! Prepares a file for minijinja, whose parser and values recurse on the host's stack without a bound of their own.

use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;

use super::counting::Probes;
use super::guard::{KEEP, KEEP_DATA};
use crate::{Layout, Place, SyntaxError};

/// The most that the operators on one path through an expression may weigh, and the most `elif`s that may be open.
const HEAVIEST: u32 = 100;
const FILTER_WEIGHT: u32 = 2;
const BRACKET_WEIGHT: u32 = 4;

pub struct Source<'a> {
    file: &'a str,
    pub text: &'a str,
    /// For each insertion, where it starts and ends in the guarded text, and where it is in the original.
    insertions: Vec<[usize; 3]>,
    /// What its counters mean, and how many it has.
    pub counted: Option<(Layout, usize)>,
}

impl<'a> Source<'a> {
    /// Also gives the text to compile, in which what `set` and `with` assign passes through a guard. With the
    /// file's `number`, that text also counts what runs.
    pub fn new(file: &'a str, text: &'a [u8], number: Option<usize>) -> Result<(Self, String), SyntaxError> {
        let refusal = |offset, message: &str| SyntaxError { offset, message: message.into() };
        let text = str::from_utf8(text).map_err(|error| refusal(error.valid_up_to(), "a Jinja file must be UTF-8"))?;
        let (mut source, mut guarded) = (Self { file, text, insertions: Vec::new(), counted: None }, String::new());
        let (mut nesting, mut assignment) = (Nesting::default(), Assignment::default());
        let (mut copied, mut previous_end, mut opens_tag) = (0, 0, false);
        let mut insert = |at: usize, addition: &str| {
            if !addition.is_empty() {
                guarded += &text[std::mem::replace(&mut copied, at)..at];
                source.insertions.push([guarded.len(), guarded.len() + addition.len(), at]);
                guarded += addition;
            }
        };
        let mut probes = number.map(Probes::new).map(|(probes, start)| {
            insert(0, &start);
            probes
        });
        // The parser reports a bad token, in its turn.
        for (token, span) in tokenize(text, false, SyntaxConfig::default()).map_while(Result::ok) {
            let keyword = if let (Token::Ident(word), true) = (&token, opens_tag) { *word } else { "" };
            if let Some(addition) = assignment.before(&token, keyword, nesting.levels.len()) {
                insert(previous_end, &addition);
            }
            if let Some(probes) = &mut probes {
                let (before, after) = probes.around(&token, span, keyword, text);
                insert(previous_end, &before);
                insert(span.end_offset as usize, &after);
            }
            if nesting.add(&token, keyword) > HEAVIEST {
                return Err(refusal(span.start_offset as usize, "this is nested or chained too deeply"));
            }
            (previous_end, opens_tag) = (span.end_offset as usize, matches!(token, Token::BlockStart));
        }
        source.counted = probes.map(Probes::finish);
        Ok((source, guarded + &text[copied..]))
    }

    /// The place of an offset in the guarded text.
    pub fn place(&self, offset: usize) -> Place<'a> {
        let before = &self.insertions[..self.insertions.partition_point(|&[start, ..]| start <= offset)];
        let offset = before.last().map_or(offset, |&[_, end, original]| original + offset.saturating_sub(end));
        Place { file: Some(self.file), source: self.text.as_bytes(), offset: offset.min(self.text.len()) }
    }

    pub fn place_of(&self, error: &minijinja::Error) -> Place<'a> {
        if let Some(range) = error.range() {
            return self.place(range.start);
        }
        let earlier = self.text.split_inclusive('\n').take(error.line().unwrap_or(1) - 1);
        Place { offset: earlier.map(str::len).sum(), ..self.place(0) }
    }
}

/// Bounds the depth of the syntax tree from the tokens alone.
#[derive(Default)]
struct Nesting {
    current: Level,
    /// Those around it.
    levels: Vec<Level>,
    /// For each open `if`, one more than its `elif`s, with those of the `if`s around it.
    branches: Vec<u32>,
}

/// What is between one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The weight of the operators since the last comma, and of the heaviest brackets among them.
    operators: u32,
    inner: u32,
    /// The weight of the heaviest item before that comma.
    earlier: u32,
}

impl Level {
    fn weight(self) -> u32 {
        self.earlier.max(self.operators + self.inner)
    }
}

impl Nesting {
    fn add(&mut self, token: &Token<'_>, keyword: &str) -> u32 {
        match (token, keyword) {
            (_, "if") => self.branches.push(self.branches.last().unwrap_or(&0) + 1),
            (_, "elif") => self.branches.last_mut().into_iter().for_each(|count| *count += 1),
            (_, "endif") => drop(self.branches.pop()),
            (Token::VariableStart | Token::BlockStart, _) => (self.current, self.levels) = Default::default(),
            (Token::ParenOpen | Token::BracketOpen | Token::BraceOpen, _) => {
                self.current.operators += 1;
                self.levels.push(std::mem::take(&mut self.current));
            }
            (Token::ParenClose | Token::BracketClose | Token::BraceClose, _) => {
                let inner = self.current.weight() + BRACKET_WEIGHT;
                self.current = self.levels.pop().unwrap_or_default();
                self.current.inner = self.current.inner.max(inner);
            }
            (Token::Comma, _) => self.current = Level { earlier: self.current.weight(), ..Level::default() },
            (Token::Pipe, _) => self.current.operators += FILTER_WEIGHT,
            (Token::Ident("not" | "and" | "or" | "if" | "is" | "in"), _) => self.current.operators += 1,
            (Token::Plus | Token::Minus | Token::Mul | Token::Div | Token::FloorDiv | Token::Pow | Token::Mod, _)
            | (Token::Dot | Token::Tilde, _) => self.current.operators += 1,
            _ => {}
        }
        let expression = self.current.weight() + self.levels.len() as u32 * BRACKET_WEIGHT;
        expression.max(self.branches.last().copied().unwrap_or(0))
    }
}

/// Finds the right-hand sides of a `set` or `with` tag.
#[derive(Clone, Copy, Default)]
enum Assignment {
    #[default]
    None,
    Target {
        is_with: bool,
        is_attribute: bool,
    },
    Assigned {
        is_with: bool,
        is_attribute: bool,
    },
    Value {
        is_with: bool,
    },
}

impl Assignment {
    /// What to insert before a token that stands within `depth` brackets.
    fn before(&mut self, token: &Token<'_>, keyword: &str, depth: usize) -> Option<String> {
        let mut addition = None;
        *self = match (*self, token) {
            _ if matches!(keyword, "set" | "with") => Self::Target { is_with: keyword == "with", is_attribute: false },
            (Self::Value { .. }, Token::BlockEnd) => {
                addition = Some("))".to_owned());
                Self::None
            }
            (_, Token::BlockEnd) => Self::None,
            (Self::Assigned { is_with, is_attribute }, _) => {
                addition = Some(format!(" {}((", if is_attribute { KEEP_DATA } else { KEEP }));
                Self::Value { is_with }
            }
            (Self::Target { is_with, .. }, Token::Dot) => Self::Target { is_with, is_attribute: true },
            (Self::Target { is_with, is_attribute }, Token::Assign) if depth == 0 => {
                Self::Assigned { is_with, is_attribute }
            }
            (Self::Value { is_with: true }, Token::Comma) if depth == 0 => {
                addition = Some("))".to_owned());
                Self::Target { is_with: true, is_attribute: false }
            }
            (state, _) => state,
        };
        addition
    }
}
