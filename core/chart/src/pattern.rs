//! Shell patterns as Go's `filepath.Match` reads them: those of `.helmignore` and `--show-only`.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

enum Symbol {
    Exactly(char),
    /// `?`
    One,
    /// `*`
    Run,
    Class {
        negated: bool,
        ranges: Vec<RangeInclusive<char>>,
    },
}

pub struct Pattern {
    symbols: Vec<Symbol>,
    /// The symbols end at the last `*` before something malformed.
    is_malformed: bool,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let (mut characters, mut symbols) = (text.chars().peekable(), Vec::new());
        while let Some(character) = characters.next() {
            let symbol = match character {
                '*' => Some(Symbol::Run),
                '?' => Some(Symbol::One),
                '[' => class(&mut characters),
                '\\' => characters.next().map(Symbol::Exactly),
                _ => Some(Symbol::Exactly(character)),
            };
            let Some(symbol) = symbol else {
                symbols.truncate(symbols.iter().rposition(|symbol| matches!(symbol, Symbol::Run)).unwrap_or(0));
                return Self { symbols, is_malformed: true };
            };
            symbols.push(symbol);
        }
        Self { symbols, is_malformed: false }
    }

    /// A malformed pattern matches nothing.
    pub fn matches(&self, name: &str) -> bool {
        self.matches_within(name, &mut { usize::MAX })
    }

    /// Takes its work from `steps`, and gives up at zero.
    pub fn matches_within(&self, name: &str, steps: &mut usize) -> bool {
        !self.is_malformed && self.consumes(name, false, steps)
    }

    /// Go reports a malformed pattern only when matching gets as far as the fault.
    pub fn fails_on(&self, name: &str) -> bool {
        self.is_malformed && self.consumes(name, true, &mut { usize::MAX })
    }

    fn consumes(&self, name: &str, prefix_suffices: bool, steps: &mut usize) -> bool {
        let (mut symbols, mut rest) = (&self.symbols[..], name.chars());
        // Only the latest `*` ever needs to take more.
        let mut retry: Option<(&[Symbol], Chars<'_>)> = None;
        loop {
            let width = if let [Symbol::Class { ranges, .. }, ..] = symbols { ranges.len() } else { 1 };
            *steps = steps.saturating_sub(width);
            match symbols {
                _ if *steps == 0 => return false,
                [] if prefix_suffices || rest.as_str().is_empty() => return true,
                [Symbol::Run, later @ ..] => (symbols, retry) = (later, Some((later, rest.clone()))),
                [symbol, later @ ..] if rest.next().is_some_and(|character| symbol.accepts(character)) => {
                    symbols = later
                }
                _ => {
                    let Some((later, after_run)) = &mut retry else { return false };
                    if after_run.next().is_none_or(|taken| taken == '/') {
                        return false;
                    }
                    (symbols, rest) = (later, after_run.clone());
                }
            }
        }
    }
}

impl Symbol {
    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Exactly(wanted) => character == *wanted,
            Self::One | Self::Run => character != '/',
            Self::Class { negated, ranges } => ranges.iter().any(|range| range.contains(&character)) != *negated,
        }
    }
}

fn class(characters: &mut Peekable<Chars<'_>>) -> Option<Symbol> {
    let bound = |characters: &mut Peekable<Chars<'_>>| match characters.next()? {
        '-' | ']' => None,
        '\\' => characters.next(),
        character => Some(character),
    };
    let (negated, mut ranges) = (characters.next_if_eq(&'^').is_some(), Vec::new());
    while ranges.is_empty() || characters.next_if_eq(&']').is_none() {
        let low = bound(characters)?;
        ranges.push(low..=if characters.next_if_eq(&'-').is_some() { bound(characters)? } else { low });
    }
    Some(Symbol::Class { negated, ranges })
}
