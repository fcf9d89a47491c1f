//! The codes of findings, and the list that collects them.

use charthouse_model::{Diagnostic, Error, ErrorCode, Result, Severity, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

/// Every code that lint can report, as `docs/lint-rules.md` lists them.
const CODES: &str = "\
    invalid_chart chart_metadata chart_deprecated missing_dependency undeclared_dependency \
    dependency_version unknown_condition incompatible_kube_version \
    no_templates template_extension template_syntax template_execution chart_refused removed_feature limit_exceeded \
    invalid_settings \
    invalid_values invalid_schema schema_violation values_conflict unused_value unknown_value number_form \
    unknown_helper unknown_builtin wrong_scope missing_to_yaml \
    invalid_manifest leading_indent duplicate_key unknown_hook ignored_annotation invalid_crd \
    removed_api deprecated_api unknown_kind unchecked_kind unknown_field wrong_type missing_field invalid_field \
    invalid_name invalid_label duplicate_item duplicate_object selector_mismatch \
    broken_reference invalid_image wrong_unit ip_family";

/// Placing a finding counts the lines of its file, and nobody reads more of one kind.
const MOST_OF_ONE_KIND: usize = 200;

pub fn check_codes(codes: &[impl AsRef<str>]) -> Result<()> {
    let Some(unknown) = codes.iter().map(AsRef::as_ref).find(|code| CODES.split(' ').all(|known| known != *code))
    else {
        return Ok(());
    };
    let advice = nearest(unknown, CODES.split(' ')).map(|near| format!("; did you mean {near}?")).unwrap_or_default();
    Err(Error::new(ErrorCode::InvalidRequest, format!("{unknown:?} is not a code that lint reports{advice}")))
}

#[derive(Default)]
pub struct Findings {
    diagnostics: Vec<Diagnostic>,
    counts: FxHashMap<(String, Severity), usize>,
}

impl Findings {
    /// `place` completes the diagnostic, unless there are enough of its kind.
    pub fn add(&mut self, diagnostic: Diagnostic, place: impl FnOnce(Diagnostic) -> Diagnostic) {
        debug_assert!(CODES.split(' ').any(|code| code == diagnostic.code), "{} is not listed", diagnostic.code);
        let count = self.counts.entry((diagnostic.code.clone(), diagnostic.severity)).or_default();
        *count += 1;
        if *count <= MOST_OF_ONE_KIND {
            self.diagnostics.push(place(diagnostic));
        }
    }

    pub fn extend(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic, |placed| placed));
    }

    /// Adds a finding in the place of any with its code on its line.
    pub fn replace(&mut self, diagnostic: Diagnostic) {
        let place = |it: &Diagnostic| (it.code.clone(), it.file.clone(), it.line);
        self.diagnostics.retain(|other| other.line.is_none() || place(other) != place(&diagnostic));
        self.extend([diagnostic]);
    }

    pub fn has(&self, code: &str) -> bool {
        self.counts.keys().any(|(known, _)| known == code)
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        // A Jinja file that is read as a Go template does not parse.
        let misread = self.diagnostics.iter().filter(|it| it.code == "template_extension" && it.help.is_some());
        let files: FxHashSet<_> = misread.map(|it| it.file.clone()).collect();
        self.diagnostics.retain(|it| it.code == "template_extension" || !files.contains(&it.file));
        // A key that a template misspells leaves a gap in the image that it is part of.
        let misspelt = self.diagnostics.iter().filter(|it| it.code == "unknown_value");
        let lines: FxHashSet<_> = misspelt.map(|it| (it.file.clone(), it.line)).collect();
        self.diagnostics.retain(|it| it.code != "invalid_image" || !lines.contains(&(it.file.clone(), it.line)));
        for ((code, _), count) in self.counts.into_iter().filter(|&(_, count)| count > MOST_OF_ONE_KIND) {
            let message = format!("{} more findings with this code are left out", count - MOST_OF_ONE_KIND);
            self.diagnostics.push(with_severity(Diagnostic::error(code, message), Severity::Info));
        }
        self.diagnostics
    }
}

/// The host may fail with any code, as when it fetches a schema or looks an object up. Such a finding gets `general`.
pub fn with_listed_code(mut diagnostic: Diagnostic, general: ErrorCode) -> Diagnostic {
    if CODES.split(' ').all(|code| code != diagnostic.code) {
        diagnostic.code = general.to_string();
    }
    diagnostic
}

pub fn with_severity(mut diagnostic: Diagnostic, severity: Severity) -> Diagnostic {
    diagnostic.severity = severity;
    diagnostic
}

/// The advice is part of the message, so that it shows where there is room for only one line.
pub fn suggest(mut diagnostic: Diagnostic, near: Option<&str>) -> Diagnostic {
    diagnostic.message.extend(near.map(|near| format!("; did you mean `{near}`?")));
    diagnostic
}

/// The gravest first, and each only once: a helper makes the same mistake wherever it is included.
pub fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let key = |it: &Diagnostic| (it.severity as u8, it.file.clone(), it.line, it.column, it.message.clone());
    diagnostics.sort_by_cached_key(key);
    let mut seen = FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert(key(diagnostic)));
    diagnostics
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_exactly_these_codes() {
        let manual = include_str!("../../../../docs/lint-rules.md");
        let section = manual.split("\n## ").find(|section| section.starts_with("Codes")).unwrap();
        let listed = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
        assert_eq!(listed.collect::<Vec<_>>(), super::CODES.split(' ').collect::<Vec<_>>());
    }
}
