//! The commands. None of them uses another.

#[cfg(feature = "native")]
mod about;
#[cfg(feature = "native")]
mod cluster;
mod diff;
mod lint;
#[cfg(feature = "native")]
mod plugin;
#[cfg(feature = "native")]
mod source;
mod template;
mod unittest;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::flags::{global, words};
use crate::output::report::Reporter;

fn tree() -> Command {
    let command = Command::new("charthouse")
        .about("Helm as a small, fast library and command")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .args(global::flags())
        .subcommands([template::command(), lint::command(), unittest::command(), diff::command()]);
    #[cfg(feature = "native")]
    let command = command
        .subcommands(cluster::commands())
        .subcommands(source::commands())
        .subcommand(plugin::command())
        .subcommands(about::commands());
    command
}

/// Runs the command line of this process.
pub fn execute() -> ExitCode {
    let words: Vec<OsString> = words::deferred(std::env::args_os().collect());
    if let Some(arguments) = template::parse_alone(words.get(1..).unwrap_or_default()) {
        return run("template", &arguments);
    }
    let parsed = diff::parse(tree(), words);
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

fn run(name: &str, arguments: &ArgMatches) -> ExitCode {
    let reporter = Reporter::new(arguments);
    // The others report this in the format that was asked for.
    if let (Err(error), false) = (global::helm_version(arguments), matches!(name, "template" | "lint" | "diff")) {
        return reporter.fail(&error);
    }
    let outcome = match name {
        "template" => template::run(arguments, &reporter),
        "lint" => lint::run(arguments, &reporter),
        "unittest" => unittest::run(arguments, &reporter),
        "diff" => return diff::run(arguments).unwrap_or_else(|error| diff::fail(&error, &reporter)),
        #[cfg(feature = "native")]
        _ => return run_native(name, arguments, &reporter),
        #[cfg(not(feature = "native"))]
        _ => unreachable!("clap accepts only the commands that are declared"),
    };
    outcome.unwrap_or_else(|error| reporter.fail(&error))
}

#[cfg(feature = "native")]
fn run_native(name: &str, arguments: &ArgMatches, reporter: &Reporter) -> ExitCode {
    let outcome = match name {
        "plugin" => plugin::run(arguments),
        "env" => about::env(arguments),
        "version" => about::version(arguments),
        "completion" => about::completion(arguments, tree()),
        _ => match source::find(name) {
            Some(run) => run(arguments),
            None => return cluster::run(name, arguments, reporter),
        },
    };
    outcome.map_or_else(|error| reporter.fail_briefly("", &error), |()| ExitCode::SUCCESS)
}

/// Our own commands win, so plugins are looked for only if the command is none of them.
#[cfg(feature = "native")]
fn run_plugin() -> Option<ExitCode> {
    let words: Vec<_> = std::env::args_os().collect();
    let name = &words[words::command_position(&words)?];
    if name == "help" || tree().find_subcommand(name).is_some() {
        return None;
    }
    crate::plugin::run::command(&words).unwrap_or_else(|error| {
        crate::output::lines::remark(format!("Error: {error}"));
        Some(ExitCode::FAILURE)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_commands_are_declared_consistently() {
        super::tree().debug_assert();
    }
}
