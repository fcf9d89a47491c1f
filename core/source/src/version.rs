//! Choosing a version of a chart.

use std::cmp::Ordering;

use charthouse_model::{Error, ErrorCode, Result};
use charthouse_value::semver::{Constraints, Version};

use crate::invalid;

const MOST_SUGGESTIONS: usize = 5;

/// A version or a range, as the user wrote it.
pub struct Wanted {
    text: String,
    range: Constraints,
}

impl Wanted {
    pub fn new(version: Option<&str>, devel: bool) -> Result<Self> {
        let text = version.map(str::trim).filter(|text| !text.is_empty());
        let text = text.unwrap_or(if devel { ">0.0.0-0" } else { "*" });
        let range = Constraints::parse(text);
        let range = range.map_err(|error| invalid(format!("{text:?} is not a version or a range: {error}")))?;
        Ok(Self { text: text.to_owned(), range })
    }

    /// The text, if it names one version.
    pub fn exact(&self) -> Option<&str> {
        Version::parse(&self.text).is_ok().then_some(&self.text)
    }

    pub fn admits(&self, version: &str) -> bool {
        Version::parse(version).is_ok_and(|version| self.range.admits(&version))
    }

    /// The position of the same text, or else of the first in range. `versions` has the newest first.
    pub fn choose(&self, versions: &[String], chart: &str) -> Result<usize> {
        let same = versions.iter().position(|version| *version == self.text);
        same.or_else(|| versions.iter().position(|version| self.admits(version)))
            .ok_or_else(|| self.missing(versions, chart))
    }

    pub fn missing(&self, versions: &[String], chart: &str) -> Error {
        let nearest = self.nearest(versions).join(", ");
        let message = if versions.is_empty() {
            format!("{chart} has no versions")
        } else if self.text == "*" {
            format!("{chart} has only prereleases, which need a version or --devel: {nearest}")
        } else {
            format!("{chart} has no version that matches {:?}; the nearest are {nearest}", self.text)
        };
        Error::new(ErrorCode::ChartNotFound, message)
    }

    /// Those around the first version that the text names.
    fn nearest<'v>(&self, versions: &'v [String]) -> &'v [String] {
        let from_digit = self.text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let numbers = from_digit.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
        let is_older = |version: &String| newest_first(version, numbers.trim_end_matches('.')).is_gt();
        let place = if numbers.is_empty() { 0 } else { versions.iter().position(is_older).unwrap_or(versions.len()) };
        let end = (place.saturating_sub(MOST_SUGGESTIONS / 2) + MOST_SUGGESTIONS).min(versions.len());
        &versions[end.saturating_sub(MOST_SUGGESTIONS)..end]
    }
}

/// What is no version comes last.
pub fn newest_first(first: &str, second: &str) -> Ordering {
    match (Version::parse(first), Version::parse(second)) {
        (Ok(first), Ok(second)) => second.compare(&first),
        (first, second) => first.is_err().cmp(&second.is_err()),
    }
}

/// Whether it has three numbers, no `v` and no leading zero.
pub fn is_strict(text: &str) -> bool {
    Version::parse(text).is_ok_and(|version| version.to_string() == text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(wanted: &str, versions: &[&str]) -> Result<usize> {
        Wanted::new(Some(wanted), false)?.choose(&versions.iter().map(|&v| v.to_owned()).collect::<Vec<_>>(), "app")
    }

    #[test]
    fn the_same_text_wins_over_an_equal_version() {
        assert_eq!(choose("1.0.0+b", &["1.0.0+a", "1.0.0+b"]), Ok(1));
        assert_eq!(choose("1.0", &["1.1.0", "1.0.7", "1.0.0"]), Ok(1));
    }

    #[test]
    fn a_missing_version_lists_its_neighbours() {
        let versions = ["9.0.0", "8.0.0", "7.0.0", "6.0.0", "4.0.0", "3.0.0", "2.0.0", "1.0.0"];
        let message = |wanted| choose(wanted, &versions).unwrap_err().message;
        assert!(message("~5.1.x").ends_with("are 7.0.0, 6.0.0, 4.0.0, 3.0.0, 2.0.0"));
        assert!(message("0.1.0").ends_with("are 6.0.0, 4.0.0, 3.0.0, 2.0.0, 1.0.0"));
        assert!(message(">10").ends_with("are 9.0.0, 8.0.0, 7.0.0, 6.0.0, 4.0.0"));
    }
}
