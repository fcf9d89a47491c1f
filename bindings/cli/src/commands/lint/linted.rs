//! The findings of one chart.

use std::path::Path;

use charthouse::{Diagnostic, LintResult, Severity};

use super::branches;

pub struct Linted {
    pub path: String,
    pub result: LintResult,
}

impl Linted {
    pub fn verdict(&self) -> String {
        let verdict = if self.result.passed { "passed" } else { "failed" };
        let [errors, warnings] = [(Severity::Error, "error"), (Severity::Warning, "warning")]
            .map(|(severity, noun)| count(&self.result.diagnostics, severity, noun));
        format!("{} {verdict}: {errors}, {warnings}", self.path)
    }

    /// Tools show no finding that lacks a file, so one without a path stands at the chart.
    pub fn place(&self, path: Option<&str>, position: Option<(u32, u32)>) -> (String, Option<(u32, u32)>) {
        let metadata = Path::new(&self.path).join("Chart.yaml");
        match path {
            Some(path) => (path.to_owned(), position),
            None if metadata.exists() => (metadata.to_string_lossy().trim_start_matches("./").to_owned(), None),
            None => (self.path.clone(), None),
        }
    }
}

/// All that is to be said of a finding, for tools that show one text at its path.
pub fn in_full(diagnostic: &Diagnostic) -> String {
    let summary = if diagnostic.path.is_some() { diagnostic.message.clone() } else { diagnostic.to_string() };
    diagnostic.help.iter().fold(summary, |text, help| format!("{text}\n{help}")) + &branches::reproduction(diagnostic)
}

fn count(diagnostics: &[Diagnostic], severity: Severity, noun: &str) -> String {
    let count = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
