//! Version constraints as Masterminds/semver reads and checks them.

use std::borrow::Cow;

use memchr::memmem;

use super::version::{Pieces, SemverError, Version};

const LONGEST_CONSTRAINT: usize = 512;
const MOST_ALTERNATIVES: usize = 32;
const MALFORMED: SemverError = SemverError("the constraint is not a version range such as \">=1.2.3, <2\"");

/// A set of versions, such as `>=1.2, <2 || ^3.1`.
#[derive(Clone, Debug)]
pub struct Constraints {
    /// A version must meet every term of one alternative.
    alternatives: Vec<Vec<Term>>,
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
    Tilde,
    Caret,
}

/// The first number that a term leaves open, with a wildcard or by stopping short.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Open {
    Major,
    Minor,
    Patch,
    Nothing,
}

#[derive(Clone, Debug)]
struct Term {
    operator: Operator,
    /// Open numbers are 0 here.
    bound: Version,
    open: Open,
}

impl Constraints {
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, SemverError> {
        if text.as_ref().len() > LONGEST_CONSTRAINT {
            return Err(SemverError("the constraint is longer than 512 bytes"));
        }
        let text = expand_ranges(text.as_ref());
        let (mut rest, mut alternatives) = (&text[..], Vec::new());
        while let Some(end) = rest.windows(2).position(|pair| pair == b"||") {
            alternatives.push(parse_terms(&rest[..end])?);
            rest = &rest[end + 2..];
        }
        alternatives.push(parse_terms(rest)?);
        if alternatives.len() > MOST_ALTERNATIVES {
            return Err(SemverError("the constraint has more than 32 alternatives"));
        }
        Ok(Self { alternatives })
    }

    /// Whether the version is in the set. Only an alternative that names a pre-release admits any.
    pub fn admits(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|terms| {
            (!version.is_prerelease() || terms.iter().any(|term| term.bound.is_prerelease()))
                && terms.iter().all(|term| term.admits(version))
        })
    }
}

fn scan_version(text: &[u8]) -> Option<Pieces<'_>> {
    // Helm's pattern lets `|` into a number, where it does no harm after a wildcard.
    Pieces::scan(text, |byte| matches!(byte, b'0'..=b'9' | b'x' | b'X' | b'*' | b'|'))
}

/// Rewrites each `a - b` as `>= a, <= b `. Helm does it on the text, so that `1 - 2,<3` is fine and `>1 - 2` is not.
fn expand_ranges(text: &[u8]) -> Cow<'_, [u8]> {
    let mut expanded = Cow::Borrowed(text);
    if !text.windows(2).any(|pair| pair[0] == b'-' && pair[1].is_ascii_whitespace()) {
        return expanded;
    }
    let mut rest = text;
    while !rest.is_empty() {
        let Some((low, high, after)) = scan_range(rest) else {
            rest = &rest[1..];
            continue;
        };
        let range = &rest[..rest.len() - after.len()];
        if let Some(at) = memmem::find(&expanded, range) {
            expanded =
                [&expanded[..at], b">= ", low, b", <= ", high, b" ", &expanded[at + range.len()..]].concat().into();
        }
        rest = after;
    }
    expanded
}

/// The ends of a range at the start of `text`, and what follows it. The range takes the spaces around it.
fn scan_range(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    fn version(text: &[u8]) -> Option<(&[u8], &[u8])> {
        scan_version(text).map(|pieces| text.split_at(pieces.length))
    }
    fn after_spaces(text: &[u8]) -> Option<&[u8]> {
        text.first()?.is_ascii_whitespace().then(|| text.trim_ascii_start())
    }
    let (low, rest) = version(text.trim_ascii_start())?;
    let (high, rest) = version(after_spaces(after_spaces(rest)?.strip_prefix(b"-")?)?)?;
    Some((low, high, rest.trim_ascii_start()))
}

/// Reads terms that spaces or one comma separate.
fn parse_terms(mut text: &[u8]) -> Result<Vec<Term>, SemverError> {
    let mut terms = Vec::new();
    loop {
        let (operator, rest) = scan_operator(text.trim_ascii_start());
        let rest = rest.trim_ascii_start();
        let pieces = scan_version(rest).ok_or(MALFORMED)?;
        let after = &rest[pieces.length..];
        terms.push(Term::new(operator, pieces)?);
        text = match after.trim_ascii_start() {
            [] => return Ok(terms),
            [b',', next @ ..] => next,
            next if next.len() < after.len() => next,
            _ => return Err(MALFORMED),
        };
    }
}

fn scan_operator(text: &[u8]) -> (Operator, &[u8]) {
    match text {
        [b'!', b'=', rest @ ..] => (Operator::NotEqual, rest),
        [b'>', b'=', rest @ ..] | [b'=', b'>', rest @ ..] => (Operator::GreaterOrEqual, rest),
        [b'<', b'=', rest @ ..] | [b'=', b'<', rest @ ..] => (Operator::LessOrEqual, rest),
        [b'~', b'>', rest @ ..] | [b'~', rest @ ..] => (Operator::Tilde, rest),
        [b'>', rest @ ..] => (Operator::Greater, rest),
        [b'<', rest @ ..] => (Operator::Less, rest),
        [b'^', rest @ ..] => (Operator::Caret, rest),
        [b'=', rest @ ..] | rest => (Operator::Equal, rest),
    }
}

impl Term {
    fn new(operator: Operator, mut pieces: Pieces<'_>) -> Result<Self, SemverError> {
        let given = pieces.numbers.iter().take_while(|digits| !matches!(digits, [] | [b'x' | b'X' | b'*'])).count();
        if given < 3 {
            // Helm checks the length of the version that it spells out with zeros and without metadata.
            pieces.numbers[given..].fill(b"0");
            let digits: usize = pieces.numbers.iter().map(|digits| digits.len()).sum();
            pieces.length = digits + 2 + usize::from(!pieces.prerelease.is_empty()) + pieces.prerelease.len();
        }
        let open = [Open::Major, Open::Minor, Open::Patch, Open::Nothing][given];
        Ok(Self { operator, bound: pieces.to_version().map_err(|_| MALFORMED)?, open })
    }

    fn admits(&self, version: &Version) -> bool {
        let (bound, order) = (&self.bound, version.compare(&self.bound));
        let by_major = version.major.cmp(&bound.major);
        let by_minor = by_major.then(version.minor.cmp(&bound.minor));
        let by_patch = by_minor.then(version.patch.cmp(&bound.patch));
        let is_zero = (bound.major, bound.minor, bound.patch) == (0, 0, 0);
        // With most operators Helm reads a lone `*` as 0.0.0, not as any version.
        match (self.operator, self.open) {
            (Operator::Equal, Open::Nothing) => order.is_eq(),
            (Operator::Equal | Operator::Tilde | Operator::Caret, Open::Minor) => order.is_ge() && by_major.is_eq(),
            (Operator::Equal | Operator::Tilde, Open::Major | Open::Nothing) if is_zero => order.is_ge(),
            (Operator::Equal | Operator::Tilde, _) => order.is_ge() && by_minor.is_eq(),
            (Operator::Caret, _) if bound.major > 0 => order.is_ge() && by_major.is_eq(),
            (Operator::Caret, open) if bound.minor > 0 || open == Open::Patch => order.is_ge() && by_minor.is_eq(),
            (Operator::Caret, _) => order.is_ge() && by_patch.is_eq(),
            (Operator::NotEqual, Open::Minor) => by_major.is_ne(),
            (Operator::NotEqual, Open::Patch) => by_minor.is_ne() || version.prerelease != bound.prerelease,
            (Operator::NotEqual, _) => order.is_ne(),
            (Operator::Greater, Open::Minor) => by_major.is_gt(),
            (Operator::Greater, Open::Patch) => by_minor.is_gt(),
            (Operator::Greater, _) => order.is_gt(),
            (Operator::LessOrEqual, Open::Nothing) => order.is_le(),
            (Operator::LessOrEqual, Open::Minor) => by_major.is_le(),
            (Operator::LessOrEqual, _) => by_minor.is_le(),
            (Operator::GreaterOrEqual, _) => order.is_ge(),
            (Operator::Less, _) => order.is_lt(),
        }
    }
}
