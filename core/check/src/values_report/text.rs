//! The report in words.

use charthouse_model::{Diagnostic, Diff, DroppedValue, ValuesReport};
use serde_json::Value as Json;

use crate::diff::printable;

/// The objects' diff shows a longer value better.
const LONGEST_VALUE: usize = 100;

/// Puts the report at the start of a diff.
pub fn add_to_diff(diff: &mut Diff, report: ValuesReport) {
    let mut text = String::new();
    if !report.dropped.is_empty() {
        text += "# Values that you set and the new chart no longer reads:\n";
    }
    for dropped in &report.dropped {
        let hint = hint(dropped).map(|hint| format!(" ({hint})")).unwrap_or_default();
        text += &format!("#!  {}{hint}\n", printable(&dropped.path));
    }
    if !report.changed_defaults.is_empty() {
        text += "# Changed defaults that reach your output:\n";
    }
    for default in &report.changed_defaults {
        let change =
            if default.masked { "(hidden)".into() } else { [shown(&default.old), shown(&default.new)].join(" -> ") };
        text += &format!("#   {}: {change}\n", printable(&default.path));
    }
    diff.unified.insert_str(0, &text);
    diff.values_report = report;
}

/// One for each key that has lost its effect.
pub fn warnings(report: &ValuesReport) -> impl Iterator<Item = Diagnostic> {
    report.dropped.iter().map(|dropped| {
        let message = format!("you set `{}`, which the new chart no longer reads", dropped.path);
        let mut warning = Diagnostic::warning("dropped_value", message);
        warning.help = hint(dropped);
        warning
    })
}

fn hint(dropped: &DroppedValue) -> Option<String> {
    (!dropped.likely_paths.is_empty()).then(|| printable(&format!("likely now {}", dropped.likely_paths.join(" or "))))
}

fn shown(value: &Json) -> String {
    let text = value.to_string();
    let end = text.floor_char_boundary(LONGEST_VALUE);
    printable(&text[..end]) + if end < text.len() { "…" } else { "" }
}
