//! `--post-renderer`.

use clap::{Arg, ArgMatches};

use super::{Flags, option, repeated};

pub fn flags() -> [Arg; 2] {
    [
        option(
            "post-renderer",
            "NAME",
            "A plugin or a program that reads the rendered documents and prints those to use",
        ),
        repeated("post-renderer-args", "ARGUMENT", "An argument for the post-renderer"),
    ]
}

/// The program or plugin and its arguments, or nothing.
pub fn words(arguments: &ArgMatches) -> Vec<String> {
    let with_arguments = |program| [program].into_iter().chain(arguments.texts("post-renderer-args")).collect();
    arguments.given("post-renderer").map_or_else(Vec::new, with_arguments)
}
