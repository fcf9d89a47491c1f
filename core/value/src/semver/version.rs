//! Versions as Masterminds/semver reads and orders them.

use std::cmp::Ordering;
use std::fmt;

const LONGEST_VERSION: usize = 256;

/// Why a text is not a version or a constraint. It holds none of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemverError(pub &'static str);

impl SemverError {
    pub(super) const NO_VERSION: Self = Self("the version is not a semantic version such as 1.2.3");
}

impl fmt::Display for SemverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for SemverError {}

/// A semantic version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub major: u64,
    pub minor: u64,
    pub patch: u64,
    /// Empty for a release.
    pub prerelease: String,
    pub metadata: String,
}

/// The pieces of something shaped like a version, not yet checked. Those that it lacks are empty.
pub(super) struct Pieces<'t> {
    pub numbers: [&'t [u8]; 3],
    pub prerelease: &'t [u8],
    pub metadata: &'t [u8],
    /// The bytes that it takes up.
    pub length: usize,
}

fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

impl<'t> Pieces<'t> {
    /// Reads as much from the start of `text` as fits `v1.2.3-pre+meta`, where all but the first number is optional.
    pub fn scan(text: &'t [u8], is_digit: fn(u8) -> bool) -> Option<Self> {
        let run = |start: usize, belongs: fn(u8) -> bool| text[start..].iter().take_while(|&&b| belongs(b)).count();
        // The end of `mark` and a run after it; `at` if either is missing.
        let marked = |at: usize, mark: u8, belongs| match text.get(at) {
            Some(&byte) if byte == mark && run(at + 1, belongs) > 0 => at + 1 + run(at + 1, belongs),
            _ => at,
        };
        let identifiers = |at: usize, mark: u8| {
            let (mut previous, mut end) = (at, marked(at, mark, is_identifier_byte));
            while end > previous {
                (previous, end) = (end, marked(end, b'.', is_identifier_byte));
            }
            end
        };
        let start = usize::from(text.starts_with(b"v"));
        let major = start + run(start, is_digit);
        let minor = marked(major, b'.', is_digit);
        let patch = marked(minor, b'.', is_digit);
        let prerelease = identifiers(patch, b'-');
        let length = identifiers(prerelease, b'+');
        let after_mark = |from: usize, to: usize| text.get(from + 1..to).unwrap_or_default();
        (major > start).then(|| Self {
            numbers: [&text[start..major], after_mark(major, minor), after_mark(minor, patch)],
            prerelease: after_mark(patch, prerelease),
            metadata: after_mark(prerelease, length),
            length,
        })
    }

    pub fn to_version(&self) -> Result<Version, SemverError> {
        if self.length > LONGEST_VERSION {
            return Err(SemverError("the version is longer than 256 bytes"));
        }
        let [major, minor, patch] = self
            .numbers
            .map(|digits| number(digits).ok_or(SemverError("a part of the version is not a 64-bit number")));
        Version { major: major?, minor: minor?, patch: patch?, ..Version::default() }
            .with_prerelease(self.prerelease)?
            .with_metadata(self.metadata)
    }
}

fn number(digits: &[u8]) -> Option<u64> {
    digits
        .iter()
        .try_fold(0_u64, |sum, &digit| sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into()))
}

fn identifiers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'.')
}

fn checked_identifiers(text: &[u8], error: &'static str) -> Result<String, SemverError> {
    if text.is_empty() {
        return Ok(String::new());
    }
    if identifiers(text).any(|part| part.is_empty() || !part.iter().copied().all(is_identifier_byte)) {
        return Err(SemverError(error));
    }
    Ok(String::from_utf8_lossy(text).into_owned())
}

impl Version {
    /// Reads a version as Helm does, which allows a leading `v`, leading zeros, and no minor or patch number.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, SemverError> {
        let text = text.as_ref();
        let head = &text[..text.len().min(LONGEST_VERSION + 1)];
        match Pieces::scan(head, |byte| byte.is_ascii_digit()) {
            Some(pieces) if pieces.length == head.len() => pieces.to_version(),
            _ => Err(SemverError::NO_VERSION),
        }
    }

    pub fn with_prerelease(self, text: &[u8]) -> Result<Self, SemverError> {
        let prerelease = checked_identifiers(text, "a pre-release is letters, digits and hyphens, with dots between")?;
        if identifiers(text).any(|part| matches!(part, [b'0', _, ..]) && part.iter().all(u8::is_ascii_digit)) {
            return Err(SemverError("a number in the version's pre-release starts with 0"));
        }
        Ok(Self { prerelease, ..self })
    }

    pub fn with_metadata(self, text: &[u8]) -> Result<Self, SemverError> {
        let metadata = checked_identifiers(text, "build metadata is letters, digits and hyphens, with dots between")?;
        Ok(Self { metadata, ..self })
    }

    pub fn is_prerelease(&self) -> bool {
        !self.prerelease.is_empty()
    }

    /// Orders by precedence, which ignores metadata.
    pub fn compare(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.major, version.minor, version.patch, !version.is_prerelease());
        // A number too large for 64 bits counts as text, and text comes after numbers.
        fn prerelease_rank(version: &Version) -> impl Iterator<Item = Result<u64, &[u8]>> {
            identifiers(version.prerelease.as_bytes()).map(|part| number(part).ok_or(part))
        }
        rank(self).cmp(&rank(other)).then_with(|| prerelease_rank(self).cmp(prerelease_rank(other)))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        for (mark, text) in [('-', &self.prerelease), ('+', &self.metadata)] {
            if !text.is_empty() {
                write!(f, "{mark}{text}")?;
            }
        }
        Ok(())
    }
}
