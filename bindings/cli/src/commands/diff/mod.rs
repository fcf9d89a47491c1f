//! `charthouse diff`.

mod local;
mod parsing;
#[cfg(feature = "native")]
mod releases;
mod reports;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use charthouse::{Error, Result};
use clap::{ArgMatches, Command};

pub use self::parsing::parse;
use crate::flags::diff;
use crate::flags::namespace::namespace;
use crate::output::diff::print;
use crate::output::report::Reporter;
use crate::output::{sentences, stdout};

/// What `--detailed-exitcode` gives when there are changes.
const CHANGED: u8 = 2;
/// The release of helm-diff whose flags are taken.
const HELM_DIFF_VERSION: &str = "3.15.11";

pub fn command() -> Command {
    Command::new("diff").about("Show what a change of chart or values does, by object and field").defer(|command| {
        let command = command.subcommand_required(true).arg_required_else_help(true).subcommand(local::command());
        #[cfg(feature = "native")]
        let command = command.subcommands(releases::commands());
        command.subcommand(Command::new("version").about("Print the version of helm-diff for which this stands in"))
    })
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
        _ => releases::run(name, arguments),
        #[cfg(not(feature = "native"))]
        _ => unreachable!("clap accepts only the commands that are declared"),
    };
    let format = diff::format(arguments);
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
        (Err(error), "json") => stdout::print(&stdout::json_of_failure(error)?)?,
        (Err(_), _) => {}
    }
    let signals = outcome?.has_changes() && diff::has_detailed_exit_code(arguments);
    Ok(if signals { ExitCode::from(CHANGED) } else { ExitCode::SUCCESS })
}

pub fn fail(error: &Error, reporter: &Reporter) -> ExitCode {
    reporter.fail_in(if sentences::is_failed_render(error) { "Failed to render chart: " } else { "" }, error)
}
