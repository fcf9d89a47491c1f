//! `.helmignore`.

use charthouse_model::{Error, ErrorCode, Result};

use super::journal;
use crate::pattern::Pattern;

const HIDDEN_TEMPLATES: &str = "templates/.?*";

const MAX_RULES_SIZE: usize = 64 << 10;
/// Each rule is tried on each file. This many comparisons of characters take about a second.
const MAX_STEPS: usize = 300_000_000;

struct Rule {
    pattern: Pattern,
    is_negated: bool,
    only_folders: bool,
    /// Whether it is matched against the whole path, rather than the last name.
    is_anchored: bool,
}

/// The rules of a `.helmignore`.
pub struct IgnoreRules {
    rules: Vec<Rule>,
    steps_left: usize,
}

impl IgnoreRules {
    /// Reads the file's content; a chart without one has empty content.
    pub fn new(content: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(content);
        let (mut rules, mut size, mut next_line) = (Vec::new(), 0, 0);
        for line in text.split_inclusive('\n') {
            let offset = next_line;
            next_line += line.len();
            let line = line.strip_prefix('\u{FEFF}').filter(|_| offset == 0).unwrap_or(line).trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            size += line.len();
            let (code, message) = if line.contains("**") {
                (ErrorCode::InvalidChart, "Helm does not support `**` here")
            } else if Pattern::new(line).fails_on("abc") {
                (ErrorCode::InvalidChart, "the pattern is malformed")
            } else if size > MAX_RULES_SIZE {
                (ErrorCode::LimitExceeded, "the patterns exceed 64 KiB")
            } else {
                rules.push(Rule::new(line));
                continue;
            };
            return Err(Error::located(code, message, |diagnostic| {
                diagnostic.at(".helmignore", text.as_bytes(), offset)
            }));
        }
        rules.push(Rule::new(HIDDEN_TEMPLATES));
        Ok(Self { rules, steps_left: MAX_STEPS })
    }

    /// Whether the rules leave out a file, or a folder with all that is in it.
    pub fn ignores(&mut self, path: &str, is_folder: bool) -> Result<bool> {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.steps_left = self.steps_left.saturating_sub(self.rules.len());
        // In Helm, `!x` does not bring x back: it ignores everything else.
        let is_ignored = self.rules.iter().any(|rule| {
            let subject = if rule.is_anchored { path } else { name };
            let applies =
                (is_folder || !rule.only_folders) && rule.pattern.matches_within(subject, &mut self.steps_left);
            applies != rule.is_negated
        });
        if self.steps_left == 0 {
            let message = "there are too many patterns for this many files";
            return Err(Error::located(ErrorCode::LimitExceeded, message, |diagnostic| {
                diagnostic.in_file(".helmignore")
            }));
        }
        Ok(is_ignored || is_folder && name == journal::FOLDER)
    }

    pub(super) fn ignores_file_or_folder_above(&mut self, path: &str) -> Result<bool> {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let own = self.ignores(path, false)?;
        folders.try_fold(own, |is_ignored, folder| Ok(is_ignored || self.ignores(folder, true)?))
    }
}

impl Rule {
    fn new(line: &str) -> Self {
        let positive = line.strip_prefix('!').unwrap_or(line);
        let path = positive.strip_suffix('/').unwrap_or(positive);
        Self {
            pattern: Pattern::new(path.strip_prefix('/').unwrap_or(path)),
            is_negated: positive.len() < line.len(),
            only_folders: path.len() < positive.len(),
            is_anchored: path.contains('/'),
        }
    }
}
