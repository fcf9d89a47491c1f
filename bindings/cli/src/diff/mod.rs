//! `charthouse diff`.

pub mod helm_diff;
mod local;
mod reports;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use charthouse::{Diff, DiffAction, DiffOptions, Error, Result};
use clap::{Arg, ArgMatches, Command, value_parser};

use crate::flags::{Flags, option, repeated, switch};
use crate::namespace::namespace;
use crate::report::{Reporter, is_colored};
use crate::{sentences, stdout};

/// What `--detailed-exitcode` gives when there are changes.
const CHANGED: u8 = 2;
/// The release of helm-diff whose flags are taken.
const HELM_DIFF_VERSION: &str = "3.15.11";
const FORMATS: [&str; 6] = ["diff", "json", "simple", "structured", "template", "dyff"];

pub fn command() -> Command {
    Command::new("diff").about("Show what a change of chart or values does, by object and field").defer(|command| {
        let command = command.subcommand_required(true).arg_required_else_help(true).subcommand(local::command());
        #[cfg(feature = "native")]
        let command = command.subcommands(crate::cluster::diff::commands());
        command.subcommand(Command::new("version").about("Print the version of helm-diff for which this stands in"))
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
        option("output", "FORMAT", "A unified diff, JSON, or a report of helm-diff's [env: HELM_DIFF_OUTPUT]")
            .short('o')
            .value_parser(FORMATS),
        option("context", "LINES", "Unchanged lines around each change, or -1 for all [default: 3]")
            .short('C')
            .value_parser(value_parser!(i64)),
        switch("show-secrets", "Show the data of Secrets"),
        switch("summary", "Show one line for each object"),
        switch("show-version-labels", "Show each object in which only the chart's version labels change"),
        switch("detailed-exitcode", "Exit with 2 if there are changes"),
    ];
    let filters = filters.map(|flag| flag.help_heading("Filters, in which * stands for any text"));
    flags.into_iter().chain(filters).chain(helm_diff::flags())
}

pub fn options(arguments: &ArgMatches) -> DiffOptions {
    let mut options = DiffOptions::default();
    options.show_secrets = arguments.is_on("show-secrets");
    options.summary = arguments.is_on("summary");
    options.show_version_labels = arguments.is_on("show-version-labels");
    options.include_kinds = arguments.texts("include-kind").collect();
    options.exclude_kinds = arguments.texts("exclude-kind").collect();
    options.include_names = arguments.texts("include-name").collect();
    options.exclude_names = arguments.texts("exclude-name").collect();
    options.include_fields = arguments.texts("include-field").collect();
    options.exclude_fields = arguments.texts("exclude-field").collect();
    helm_diff::read(arguments, &mut options);
    options
}

pub fn run(arguments: &ArgMatches) -> Result<ExitCode> {
    let (name, arguments) = arguments.subcommand().expect("clap requires a subcommand");
    let outcome = match name {
        "local" => local::run(arguments),
        "version" => {
            let version = format!("{HELM_DIFF_VERSION}+charthouse.{}\n", env!("CARGO_PKG_VERSION"));
            return stdout::print(version.as_bytes()).map(|()| ExitCode::SUCCESS);
        }
        #[cfg(feature = "native")]
        _ => crate::cluster::diff::run(name, arguments),
        #[cfg(not(feature = "native"))]
        _ => unreachable!("clap accepts only the commands that are declared"),
    };
    let format = arguments.setting("output", "HELM_DIFF_OUTPUT").unwrap_or_default();
    match (&outcome, format.as_str()) {
        (Ok(diff), "json") => stdout::print_json(diff)?,
        (Ok(diff), "simple") => stdout::print(reports::simple(diff, &namespace(arguments)).as_bytes())?,
        (Ok(diff), "structured") => stdout::print_json(&reports::structured(diff, &namespace(arguments)))?,
        (Ok(diff), "template") => stdout::print(reports::template(diff, &namespace(arguments))?.as_bytes())?,
        // Ansible takes any output of helm-diff for a change.
        (Ok(diff), _)
            if name != "local" && !diff.has_changes() && diff.filtered == 0 && !io::stdout().is_terminal() =>
        {
            stdout::print(diff.unified.as_bytes())?;
        }
        (Ok(diff), _) => print(diff, arguments)?,
        (Err(error), "json") => stdout::print_json(&serde_json::json!({ "error": error }))?,
        (Err(_), _) => {}
    }
    let signals = outcome?.has_changes() && arguments.is_on("detailed-exitcode");
    Ok(if signals { ExitCode::from(CHANGED) } else { ExitCode::SUCCESS })
}

pub fn fail(error: &Error, reporter: &Reporter) -> ExitCode {
    reporter.fail_in(if sentences::is_failed_render(error) { "Failed to render chart: " } else { "" }, error)
}

/// How many objects are added, modified and removed.
fn counts(diff: &Diff) -> [usize; 3] {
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
