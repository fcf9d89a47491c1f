//! The `charthouse` command.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[cfg(feature = "native")]
mod cluster;
mod connection;
mod diff;
mod duration;
mod evaluate;
mod flags;
mod host;
mod lint;
mod namespace;
#[cfg(feature = "native")]
mod plugin;
mod reference;
mod report;
mod sentences;
mod shaping;
#[cfg(feature = "native")]
mod source;
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
mod start;
mod stdout;
mod template;
mod unittest;
mod values;

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::flags::Flags;
use crate::report::Reporter;

fn command() -> Command {
    let command = Command::new("charthouse")
        .about("Helm as a small, fast library and command")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .args(flags::global())
        .subcommand(template::command())
        .subcommand(lint::command())
        .subcommand(unittest::command())
        .subcommand(diff::command());
    #[cfg(feature = "native")]
    let command = command.subcommands(cluster::commands()).subcommands(source::commands());
    command
}

fn run(name: &str, arguments: &ArgMatches) -> ExitCode {
    let reporter = Reporter::new(arguments);
    // The others report this in the format that was asked for.
    if let (Err(error), false) = (arguments.helm_version(), matches!(name, "template" | "lint" | "diff")) {
        return reporter.fail(&error);
    }
    let outcome = match name {
        "template" => template::run(arguments, &reporter),
        "lint" => return lint::run(arguments, &reporter).unwrap_or_else(|error| reporter.fail(&error)),
        "unittest" => return unittest::run(arguments, &reporter).unwrap_or_else(|error| reporter.fail(&error)),
        "diff" => return diff::run(arguments).unwrap_or_else(|error| diff::fail(&error, &reporter)),
        #[cfg(feature = "native")]
        _ => match source::find(name) {
            Some(run) => {
                return run(arguments)
                    .map_or_else(|error| cluster::fail("", &error, &reporter), |()| ExitCode::SUCCESS);
            }
            None => return cluster::run(name, arguments, &reporter),
        },
        #[cfg(not(feature = "native"))]
        _ => unreachable!("clap accepts only the commands that are declared"),
    };
    outcome.map_or_else(|error| reporter.fail(&error), |()| ExitCode::SUCCESS)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> ExitCode {
    execute()
}

fn execute() -> ExitCode {
    let words = connection::deferred(std::env::args_os().collect());
    // A debug build of clap refuses to read a flag that was not declared.
    let may_be_brief = !cfg!(debug_assertions) && words.get(1).is_some_and(|first| first == "template");
    if may_be_brief && let Some(arguments) = template::parse_briefly(&words[1..]) {
        return run("template", &arguments);
    }
    let parsed = diff::helm_diff::parse(command(), words);
    #[cfg(feature = "native")]
    if let Some(code) = parsed.is_err().then(run_plugin).flatten() {
        return code;
    }
    match parsed {
        Ok(matches) => matches.subcommand().map_or(ExitCode::FAILURE, |(name, arguments)| run(name, arguments)),
        // Helm exits with 1 on a mistake in its arguments, where clap would with 2.
        Err(usage) if usage.print().is_err() || usage.use_stderr() => ExitCode::FAILURE,
        Err(_) => ExitCode::SUCCESS,
    }
}

/// Our own commands win, so plugins are looked for only if the command is none of them.
#[cfg(feature = "native")]
fn run_plugin() -> Option<ExitCode> {
    let words: Vec<_> = std::env::args_os().collect();
    let name = &words[connection::command_position(&words)?];
    if name == "help" || command().find_subcommand(name).is_some() {
        return None;
    }
    plugin::run::command(&words).unwrap_or_else(|error| {
        source::remark(format!("Error: {error}"));
        Some(ExitCode::FAILURE)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_commands_are_declared_consistently() {
        super::command().debug_assert();
    }
}
