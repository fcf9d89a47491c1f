//! The commands that work on a cluster.

mod deploy;
mod get;
mod inspect;
mod lifecycle;
mod list;

use std::process::ExitCode;

use charthouse::Result;
use clap::{ArgMatches, Command};

use crate::output::report::Reporter;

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
        reporter.fail_briefly(context, &error)
    })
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
