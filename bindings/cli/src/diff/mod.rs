//! `charthouse diff`.

mod local;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use charthouse::{Diff, DiffAction, DiffOptions, Result};
use clap::{Arg, ArgMatches, Command, value_parser};

use crate::flags::{Flags, option, repeated, switch};
use crate::report::is_colored;
use crate::stdout;

/// What `--detailed-exitcode` gives when there are changes.
const CHANGED: u8 = 2;

pub fn command() -> Command {
    Command::new("diff").about("Show what a change of chart or values does, by object and field").defer(|command| {
        let command = command.subcommand_required(true).arg_required_else_help(true).subcommand(local::command());
        #[cfg(feature = "native")]
        let command = command.subcommands(crate::cluster::diff::commands());
        command
    })
}

pub fn flags() -> impl Iterator<Item = Arg> {
    let filters = [
        repeated("include-kind", "KIND", "Show only objects of these kinds").value_delimiter(','),
        repeated("exclude-kind", "KIND", "Leave out objects of these kinds").value_delimiter(','),
        repeated("include-name", "NAME", "Show only objects with these names").value_delimiter(','),
        repeated("exclude-name", "NAME", "Leave out objects with these names").value_delimiter(','),
        repeated("include-field", "PATH", "Show only changes at or below a path, such as spec.ports[*].port"),
        repeated("exclude-field", "PATH", "Leave out changes at or below a path"),
    ];
    let flags = [
        option("output", "FORMAT", "A unified diff, or JSON").short('o').value_parser(["diff", "json"]),
        option("context", "LINES", "Unchanged lines around each change [default: 3]")
            .short('C')
            .value_parser(value_parser!(u32)),
        switch("show-secrets", "Show the data of Secrets"),
        switch("summary", "Show one line for each object"),
        switch("show-version-labels", "Show each object in which only the chart's version labels change"),
        switch("detailed-exitcode", "Exit with 2 if there are changes"),
    ];
    flags.into_iter().chain(filters.map(|flag| flag.help_heading("Filters, in which * stands for any text")))
}

pub fn options(arguments: &ArgMatches) -> DiffOptions {
    let mut options = DiffOptions::default();
    options.show_secrets = arguments.is_on("show-secrets");
    options.context = arguments.get_one("context").copied().unwrap_or(options.context);
    options.summary = arguments.is_on("summary");
    options.show_version_labels = arguments.is_on("show-version-labels");
    options.include_kinds = arguments.texts("include-kind").collect();
    options.exclude_kinds = arguments.texts("exclude-kind").collect();
    options.include_names = arguments.texts("include-name").collect();
    options.exclude_names = arguments.texts("exclude-name").collect();
    options.include_fields = arguments.texts("include-field").collect();
    options.exclude_fields = arguments.texts("exclude-field").collect();
    options
}

pub fn run(arguments: &ArgMatches) -> Result<ExitCode> {
    let (outcome, arguments) = match arguments.subcommand() {
        Some(("local", arguments)) => (local::run(arguments), arguments),
        #[cfg(feature = "native")]
        Some(("upgrade", arguments)) => (crate::cluster::diff::upgrade(arguments), arguments),
        #[cfg(feature = "native")]
        Some(("revision", arguments)) => (crate::cluster::diff::revision(arguments), arguments),
        _ => unreachable!("clap accepts only the commands that are declared"),
    };
    match (&outcome, arguments.text("output") == Some("json")) {
        (Ok(diff), true) => stdout::print_json(diff)?,
        (Ok(diff), false) => print(diff, arguments)?,
        (Err(error), true) => stdout::print_json(&serde_json::json!({ "error": error }))?,
        (Err(_), false) => {}
    }
    let signals = outcome?.has_changes() && arguments.is_on("detailed-exitcode");
    Ok(if signals { ExitCode::from(CHANGED) } else { ExitCode::SUCCESS })
}

/// The unified diff, and a line that sums it up.
pub fn print(diff: &Diff, arguments: &ArgMatches) -> Result<()> {
    let count = |action| diff.changes.iter().filter(|change| change.action == action).count();
    let [added, modified, removed] = [DiffAction::Added, DiffAction::Modified, DiffAction::Removed].map(count);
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
    let is_colored = is_colored(arguments.setting("color", "HELM_COLOR").as_deref(), io::stdout().is_terminal());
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
