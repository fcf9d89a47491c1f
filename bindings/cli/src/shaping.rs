//! The flags that `template` shares with `install` and `upgrade`.

use clap::{Arg, ArgMatches};

use crate::flags::{Flags, option, repeated, switch};

pub fn common_flags() -> impl Iterator<Item = Arg> {
    let flags = [
        repeated("common-label", "KEY=VALUE", "A label for every object, hook and pod template").value_delimiter(','),
        repeated("common-annotation", "KEY=VALUE", "An annotation for every object, hook and pod template"),
        switch("common-labels-in-selectors", "Add the common labels to selectors too"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Beyond Helm"))
}

pub fn post_renderer_flags() -> [Arg; 2] {
    [
        option(
            "post-renderer",
            "NAME",
            "A plugin or a program that reads the rendered documents and prints those to use",
        ),
        repeated("post-renderer-args", "ARGUMENT", "An argument for the post-renderer"),
    ]
}

/// The program and its arguments, or nothing.
pub fn post_renderer(arguments: &ArgMatches) -> Vec<String> {
    let program = arguments.text("post-renderer").filter(|program| !program.is_empty());
    program.map_or_else(Vec::new, |program| {
        [program.to_owned()].into_iter().chain(arguments.texts("post-renderer-args")).collect()
    })
}

/// Whether `template` is to render with a cluster's APIs and objects.
pub fn asks_cluster(arguments: &ArgMatches) -> bool {
    arguments.is_on("validate") || arguments.text("dry-run") == Some("server")
}
