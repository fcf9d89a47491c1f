//! The arguments of `charthouse template`.

use clap::{Arg, Command, value_parser};

use crate::flags::{limit, option, optional, repeated, switch};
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
    Command::new("template").about("Render a chart and print its manifest, as `helm template` does").defer(|command| {
        command
            .override_usage("charthouse template [NAME] CHART [OPTIONS]")
            .args_override_self(true)
            .arg(Arg::new("first").value_name("NAME").required(true).help("The release's name [default: release-name]"))
            .arg(Arg::new("second").value_name("CHART").help(reference::HELP))
            .args(helm_flags())
            .args(shaping::post_renderer_flags())
            .args(cluster_flags())
            .args(reference::flags())
            .arg(reference::update_flag())
            .args(values::flags())
            .args(own_flags().map(|flag| flag.help_heading("Beyond Helm")))
            .args(idle_flags().map(|flag| flag.hide(true)))
    })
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
