//! Completes the commands that reach a server with the flags that Helm takes everywhere.

use clap::{ArgMatches, Command};

use super::cluster;

pub fn on_cluster(command: Command) -> Command {
    command.args_override_self(true).args(cluster::flags())
}

/// For a command that reaches no cluster.
pub fn with_settings(command: Command) -> Command {
    command.args_override_self(true).args(cluster::download_flags())
}

pub fn group(command: Command, members: impl IntoIterator<Item = Command>) -> Command {
    let members = members.into_iter().map(with_settings);
    command.subcommand_required(true).arg_required_else_help(true).subcommands(members)
}

pub fn member(arguments: &ArgMatches) -> (&str, &ArgMatches) {
    arguments.subcommand().expect("a group requires one of its commands")
}
