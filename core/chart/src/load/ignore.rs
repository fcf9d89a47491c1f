//! `.helmignore`.

use charthouse_model::{Error, ErrorCode, Result};

use crate::pattern::Pattern;

const HIDDEN_TEMPLATES: &str = "templates/.?*";

/// Each rule is tried on each file, so both must be bounded.
const MAX_RULES_SIZE: usize = 64 << 10;

struct Rule {
    pattern: Pattern,
    is_negated: bool,
    only_folders: bool,
    /// Whether it is matched against the whole path, rather than the last name.
    is_anchored: bool,
}

/// The rules of a `.helmignore`.
pub struct IgnoreRules(Vec<Rule>);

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
        Ok(Self(rules))
    }

    /// Whether the rules leave out a file, or a folder with all that is in it.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        // In Helm, `!x` does not bring x back: it ignores everything else.
        self.0.iter().any(|rule| {
            let applies =
                (is_folder || !rule.only_folders) && rule.pattern.matches(if rule.is_anchored { path } else { name });
            applies != rule.is_negated
        })
    }

    pub(super) fn ignores_file_or_folder_above(&self, path: &str) -> bool {
        self.ignores(path, false) || path.match_indices('/').any(|(end, _)| self.ignores(&path[..end], true))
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
