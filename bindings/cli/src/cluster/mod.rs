//! The commands that work on a cluster.

mod deploy;
pub mod diff;
mod flags;
mod get;
mod inspect;
mod lifecycle;
mod list;
pub mod output;
pub mod preview;
pub mod progress;
pub mod runner;
pub mod session;
mod signals;
mod summary;

use std::io::{self, Write};
use std::process::ExitCode;

use charthouse::{Error, ErrorCode, Result};
use clap::{ArgMatches, Command};

use crate::report::Reporter;

pub fn commands() -> [Command; 12] {
    [
        deploy::install_command(),
        deploy::upgrade_command(),
        lifecycle::rollback_command(),
        lifecycle::uninstall_command(),
        lifecycle::test_command(),
        list::list_command(),
        list::history_command(),
        get::command(),
        inspect::status_command(),
        inspect::wait_command(),
        inspect::drift_command(),
        inspect::endpoints_command(),
    ]
}

pub fn run(name: &str, arguments: &ArgMatches, reporter: &Reporter) -> ExitCode {
    dispatch(name, arguments).unwrap_or_else(|error| {
        let context = match name {
            "install" => "INSTALLATION FAILED: ",
            "upgrade" => "UPGRADE FAILED: ",
            _ => "",
        };
        fail(context, &error, reporter)
    })
}

pub fn fail(context: &str, error: &Error, reporter: &Reporter) -> ExitCode {
    // The message of a refusal says all that its diagnostics do.
    if error.diagnostics.iter().any(|diagnostic| diagnostic.object.is_none() && diagnostic.field.is_none()) {
        return reporter.fail_in(context, error);
    }
    // Scripts match Helm's form, as in `Error: release: not found`.
    let cause = if error.code == ErrorCode::Cancelled { "context canceled: " } else { "" };
    let _ = writeln!(io::stderr(), "Error: {context}{cause}{}", output::printable(&error.message));
    ExitCode::FAILURE
}

fn dispatch(name: &str, arguments: &ArgMatches) -> Result<ExitCode> {
    let run = match name {
        "install" => deploy::install,
        "upgrade" => deploy::upgrade,
        "rollback" => lifecycle::rollback,
        "uninstall" => lifecycle::uninstall,
        "test" => lifecycle::test,
        "list" => list::list,
        "history" => list::history,
        "get" => get::run,
        "status" => inspect::status,
        "wait" => inspect::wait,
        "endpoints" => inspect::endpoints,
        "drift" => return inspect::drift(arguments),
        _ => unreachable!("clap accepts only the commands that are declared"),
    };
    run(arguments).map(|()| ExitCode::SUCCESS)
}
