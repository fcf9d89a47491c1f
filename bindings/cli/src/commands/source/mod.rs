//! The commands that work on charts' archives, repositories and registries.

mod columns;
mod create;
mod dependency;
mod jsonpath;
mod package;
mod prompt;
mod pull;
mod registry;
mod repo;
mod search;
mod show;

use charthouse::Result;
use clap::{ArgMatches, Command};

pub fn commands() -> [Command; 10] {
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
        _ => return None,
    })
}
