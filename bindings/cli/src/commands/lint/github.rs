//! Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use charthouse::{Diagnostic, Severity};

use super::linted::{Linted, in_full};

pub fn annotations(charts: &[Linted]) -> String {
    let mut text = String::new();
    for chart in charts {
        text.extend(chart.result.diagnostics.iter().map(|diagnostic| annotation(chart, diagnostic)));
        // A line that started with the chart's path could be read as a command.
        let _ = writeln!(text, "chart {}", escaped(&chart.verdict()));
    }
    text
}

fn annotation(chart: &Linted, diagnostic: &Diagnostic) -> String {
    let command = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        _ => "notice",
    };
    let (path, position) = chart.place(diagnostic.path.as_deref(), diagnostic.line.zip(diagnostic.column));
    let mut properties = format!("file={}", property(&in_workspace(&path)));
    if let Some((line, column)) = position {
        let _ = write!(properties, ",line={line},col={column}");
    }
    format!("::{command} {properties},title={}::{}\n", property(&diagnostic.code), escaped(&in_full(diagnostic)))
}

/// GitHub finds a file from the root of the repository, wherever the step runs.
fn in_workspace(path: &str) -> String {
    let within = || {
        let root = fs::canonicalize(env::var_os("GITHUB_WORKSPACE")?).ok()?;
        let file = fs::canonicalize(path).ok()?;
        Some(file.strip_prefix(root).ok()?.to_owned())
    };
    within().as_deref().unwrap_or(Path::new(path)).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace(char::is_control, "\u{FFFD}")
}

fn property(text: &str) -> String {
    escaped(text).replace(':', "%3A").replace(',', "%2C")
}
