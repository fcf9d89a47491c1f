//! The arguments of `charthouse template`.

use std::ffi::OsString;

use clap::{Arg, ArgMatches, Command, value_parser};

use crate::flags::{global, limit, option, optional, repeated, switch};
use crate::{reference, shaping, values};

/// Helm's `template` takes the flags of `install`. These change nothing in a render.
const IDLE_SWITCHES: [&str; 13] = [
    "atomic",
    "create-namespace",
    "disable-openapi-validation",
    "force",
    "force-conflicts",
    "force-replace",
    "hide-notes",
    "replace",
    "rollback-on-failure",
    "server-side",
    "skip-crds",
    "take-ownership",
    "wait-for-jobs",
];
const IDLE_OPTIONS: [&str; 2] = ["description", "timeout"];

pub fn command() -> Command {
    Command::new("template")
        .about("Render a chart and print its manifest, as `helm template` does")
        .defer(|command| declare(command.override_usage("charthouse template [NAME] CHART [OPTIONS]"), |_| true))
}

/// Parses `template` and what follows with only the flags that it names, as declaring all takes a tenth of a small
/// render. None where that fails, and so the whole command has help or an error to give.
pub fn parse_briefly(words: &[OsString]) -> Option<ArgMatches> {
    let is_named = |flag: &Arg| {
        let names = |word: &OsString| match word.as_encoded_bytes() {
            [b'-', b'-', name @ ..] => flag.get_long().is_some_and(|long| name.starts_with(long.as_bytes())),
            [b'-', ..] => flag.get_short().is_some(),
            _ => false,
        };
        // --output refers to --output-dir.
        flag.get_id() == "output-dir" || words.iter().any(names)
    };
    declare(Command::new("template").args(global().filter(is_named)), is_named).try_get_matches_from(words).ok()
}

fn declare(command: Command, is_wanted: impl Fn(&Arg) -> bool + Copy) -> Command {
    command
        .args_override_self(true)
        .arg(Arg::new("first").value_name("NAME").required(true).help("The release's name [default: release-name]"))
        .arg(Arg::new("second").value_name("CHART").help(reference::HELP))
        .args(helm_flags().into_iter().filter(is_wanted))
        .args(shaping::post_renderer_flags().into_iter().filter(is_wanted))
        .args(cluster_flags().filter(is_wanted))
        .args(reference::flags().chain([reference::update_flag()]).filter(is_wanted))
        .args(values::flags().filter(is_wanted))
        .args(own_flags().filter(is_wanted).map(|flag| flag.help_heading("Beyond Helm")))
        .args(idle_flags().filter(is_wanted).map(|flag| flag.hide(true)))
}

/// The flags that [`super::request`] reads, besides those for values.
pub fn request_flags() -> impl Iterator<Item = Arg> {
    let others = ["output", "output-dir", "release-name", "name-template", "generate-name"];
    helm_flags().into_iter().chain(own_flags()).filter(move |flag| !others.contains(&flag.get_id().as_str()))
}

fn helm_flags() -> [Arg; 14] {
    [
        repeated("show-only", "PATTERN", "Print only what these files render, such as templates/service.yaml")
            .short('s'),
        switch("include-crds", "Print the files of crds/ too"),
        switch("no-hooks", "Leave hooks out"),
        switch("skip-tests", "Leave test hooks out"),
        option("output-dir", "FOLDER", "Write one file for each template there, instead of printing"),
        switch("release-name", "Put the files of --output-dir in a folder with the release's name"),
        option("kube-version", "VERSION", "The Kubernetes version in .Capabilities"),
        repeated("api-versions", "VERSIONS", "More API versions for .Capabilities").short('a').value_delimiter(','),
        switch("is-upgrade", "Set .Release.IsUpgrade instead of .Release.IsInstall"),
        switch("skip-schema-validation", "Do not check the values against values.schema.json"),
        switch("render-subchart-notes", "Add the notes of subcharts to those in -o json"),
        switch("enable-dns", "Let getHostByName resolve names"),
        option("name-template", "TEMPLATE", "A template that gives the release's name"),
        switch("generate-name", "Leave NAME out").short('g').hide(true),
    ]
}

fn cluster_flags() -> impl Iterator<Item = Arg> {
    let flags = [
        optional("dry-run", "client")
            .value_name("MODE")
            .help("With server, render with the cluster's version, APIs and objects")
            .value_parser(["client", "server", "true"])
            .hide_possible_values(true),
        switch("validate", "The old name of --dry-run=server").hide(true),
    ];
    flags.into_iter().chain(crate::connection::flags())
}

fn own_flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("output", "FORMAT", "yaml is the manifest; json has parsed objects, hooks, CRDs, notes and a checksum")
            .short('o')
            .value_parser(["yaml", "json"])
            .hide_possible_values(true)
            .conflicts_with("output-dir"),
        option("seed", "NUMBER", "Make random values, and the time, repeatable; secrets become predictable")
            .value_parser(value_parser!(u64)),
        option("now", "TIME", "The time that templates see, such as 2025-01-31T12:00:00Z"),
        repeated("lookup", "FILE", "A YAML or JSON file of objects that lookup finds"),
        limit(),
    ];
    flags.into_iter().chain(shaping::common_flags())
}

fn idle_flags() -> impl Iterator<Item = Arg> {
    let others = [repeated("labels", "", "").short('l'), optional("wait", "watcher")];
    let (switches, options) =
        (IDLE_SWITCHES.map(|name| switch(name, "")), IDLE_OPTIONS.map(|name| option(name, "", "")));
    switches.into_iter().chain(options).chain(others)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(Into::into).collect()
    }

    fn contents(matches: &ArgMatches) -> Vec<String> {
        let values = |id: &str| matches.get_raw(id).into_iter().flatten().collect::<Vec<_>>();
        let mut all: Vec<_> = matches.ids().map(|id| format!("{id} {:?}", values(id.as_str()))).collect();
        all.sort();
        all
    }

    fn parse_in_full(line: &str) -> Option<ArgMatches> {
        command().args(global()).try_get_matches_from(words(line)).ok()
    }

    #[test]
    fn the_brief_parse_agrees_with_the_full_one_on_every_flag() {
        let mut full = command().args(global());
        full.build();
        let longs = full.get_arguments().filter_map(Arg::get_long).map(|long| format!("--{long}"));
        let shorts = full.get_arguments().filter_map(Arg::get_short).map(|short| format!("-{short}"));
        for flag in longs.chain(shorts) {
            for rest in [" c", "=json c", " 1 r c", " --debug c", "=1,2 -ns -o json r c", " -- --set c"] {
                let line = format!("template {flag}{rest}");
                let brief = parse_briefly(&words(&line));
                assert_eq!(brief.as_ref().map(contents), parse_in_full(&line).as_ref().map(contents), "{line}");
            }
        }
    }

    #[test]
    fn what_the_brief_parse_does_not_know_is_left_to_the_full_one() {
        for line in ["template c --colour never", "template c --help", "template c --sett a=1"] {
            assert!(parse_briefly(&words(line)).is_none(), "{line}");
        }
    }
}
