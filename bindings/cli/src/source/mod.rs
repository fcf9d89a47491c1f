//! The commands that work on charts' archives, repositories and registries.

pub mod about;
mod create;
mod dependency;
mod jsonpath;
pub mod locate;
mod package;
mod prompt;
mod pull;
mod registry;
mod repo;
mod search;
pub mod session;
mod show;

use charthouse::Result;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::flags::{Flags, number};
use crate::{connection, stdout};

pub fn commands() -> [Command; 14] {
    [
        pull::command(),
        registry::push_command(),
        show::command(),
        package::command(),
        package::verify_command(),
        repo::command(),
        search::command(),
        registry::command(),
        dependency::command(),
        create::command(),
        crate::plugin::command(),
        about::env_command(),
        about::version_command(),
        about::completion_command(),
    ]
}

/// None if the command is not one of these.
pub fn find(name: &str) -> Option<fn(&ArgMatches) -> Result<()>> {
    Some(match name {
        "pull" => pull::run,
        "push" => registry::push,
        "show" => show::run,
        "package" => package::run,
        "verify" => package::verify,
        "repo" => repo::run,
        "search" => search::run,
        "registry" => registry::run,
        "dependency" => dependency::run,
        "create" => create::run,
        "plugin" => crate::plugin::manage,
        "env" => about::env,
        "version" => about::version,
        "completion" => about::completion,
        _ => return None,
    })
}

/// Completes a command with the flags that Helm takes everywhere.
fn with_settings(command: Command) -> Command {
    command.args_override_self(true).args(connection::download_flags())
}

pub fn group(command: Command, members: impl IntoIterator<Item = Command>) -> Command {
    let members = members.into_iter().map(with_settings);
    command.subcommand_required(true).arg_required_else_help(true).subcommands(members)
}

pub fn member(arguments: &ArgMatches) -> (&str, &ArgMatches) {
    arguments.subcommand().expect("a group requires one of its commands")
}

pub fn operand(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value).required(true).help(help)
}

pub fn operands(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    operand(name, value, help).num_args(1..).action(ArgAction::Append)
}

/// A flag or an operand, unless it is empty.
pub fn given(arguments: &ArgMatches, name: &str) -> Option<String> {
    arguments.text_if_declared(name).filter(|text| !text.is_empty()).map(str::to_owned)
}

fn width_flag(default: &'static str) -> Arg {
    number("max-col-width", "The widest column of the table, or 0 for any").default_value(default)
}

/// A table whose cells are cut to the width of [`width_flag`].
fn narrow_table(arguments: &ArgMatches, header: [&str; 4], rows: impl Iterator<Item = [String; 4]>) -> String {
    let rows = [header.map(str::to_owned)].into_iter().chain(rows);
    crate::cluster::output::table(None, rows.map(|row| row.map(|cell| clipped(arguments, &cell))))
}

fn clipped(arguments: &ArgMatches, cell: &str) -> String {
    match arguments.get_one::<u32>("max-col-width").map_or(0, |&width| width as usize) {
        width if width == 0 || cell.chars().count() <= width => cell.to_owned(),
        width => cell.chars().take(width.saturating_sub(3)).chain("...".chars()).collect(),
    }
}

/// Prints a line, which may hold a server's or a chart's text.
pub fn say(line: impl AsRef<str>) -> Result<()> {
    stdout::print((crate::cluster::output::printable(line.as_ref()) + "\n").as_bytes())
}

/// As [`say`], on standard error.
pub fn remark(line: impl AsRef<str>) {
    crate::cluster::progress::write_line(&crate::cluster::output::printable(line.as_ref()));
}

/// Says what was done on a registry, where Helm says it.
fn report(arguments: &ArgMatches, line: impl AsRef<str>) -> Result<()> {
    if arguments.dialect().reports_registries_as_output {
        return say(line);
    }
    remark(line);
    Ok(())
}
