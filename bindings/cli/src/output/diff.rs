//! A diff as text.

use std::io::{self, IsTerminal};

use charthouse::{Diff, DiffAction, Result};
use clap::ArgMatches;

use super::report::is_colored;
use super::stdout;
use crate::flags::helm_diff;

/// How many objects are added, modified and removed.
pub fn counts(diff: &Diff) -> [usize; 3] {
    let count = |action| diff.changes.iter().filter(|change| change.action == action).count();
    [DiffAction::Added, DiffAction::Modified, DiffAction::Removed].map(count)
}

/// The unified diff, and a line that sums it up.
pub fn print(diff: &Diff, arguments: &ArgMatches) -> Result<()> {
    let [added, modified, removed] = counts(diff);
    let loss = match diff.changes.iter().filter(|change| change.holds_data).count() {
        0 => String::new(),
        1 => " DATA LOSS: 1 removed object holds data.".to_owned(),
        many => format!(" DATA LOSS: {many} removed objects hold data."),
    };
    let filtered = if diff.filtered > 0 { format!(" The filters leave out {}.", diff.filtered) } else { String::new() };
    let kept = if diff.kept.is_empty() { String::new() } else { format!(", {} kept", diff.kept.len()) };
    let text = if diff.has_changes() {
        format!("{diff}# {added} added, {modified} modified, {removed} removed{kept}.{filtered}{loss}\n")
    } else {
        format!("{diff}# No changes.{filtered}\n")
    };
    let is_colored = is_colored(helm_diff::color(arguments).as_deref(), io::stdout().is_terminal());
    stdout::print(if is_colored { text.lines().map(paint).collect() } else { text }.as_bytes())
}

fn paint(line: &str) -> String {
    let style = match line.bytes().next() {
        Some(b'#') if line.starts_with("#!") => "1;31",
        Some(b'#') => "1",
        Some(b'-') => "31",
        Some(b'+') => "32",
        Some(b'@') => "36",
        _ => return format!("{line}\n"),
    };
    format!("\x1b[{style}m{line}\x1b[0m\n")
}
