//! The flags that the commands on releases share.

use std::time::Duration;

use charthouse::Result;
use charthouse::release::{CrdPolicy, DryRun, IgnoreRule, OwnerReference, ServerSide, WaitStrategy};
use clap::{Arg, ArgMatches, value_parser};

use super::{BEYOND_HELM, Flags, global, number, operand, option, optional, repeated, switch, time, usage};

pub fn name() -> Arg {
    operand("name", "NAME", "The release's name")
}

pub fn release_name(arguments: &ArgMatches) -> &str {
    arguments.text("name").unwrap_or_default()
}

pub fn revision() -> Arg {
    number("revision", "An earlier revision")
}

pub fn revision_operand() -> Arg {
    let revision = operand("revision", "REVISION", "The revision [default: the one before the latest]");
    revision.required(false).value_parser(value_parser!(u32))
}

/// As in Helm, 0 means none.
pub fn revision_of(arguments: &ArgMatches) -> Option<u32> {
    arguments.value("revision").filter(|&revision| revision > 0)
}

pub fn timeout() -> Arg {
    time("timeout", "The limit of each wait").default_value("5m")
}

pub fn timeout_of(arguments: &ArgMatches) -> Duration {
    arguments.value("timeout").unwrap_or_default()
}

pub fn wait() -> Arg {
    optional("wait", "true")
        .value_name("STRATEGY")
        .help("Wait for the objects: watcher (the default), legacy (Helm 3's rules) or hookOnly")
        .value_parser(["watcher", "legacy", "hookOnly", "true", "false"])
        .hide_possible_values(true)
}

pub fn wait_of(arguments: &ArgMatches) -> Option<WaitStrategy> {
    arguments.text("wait").map(|strategy| match strategy {
        "true" if global::dialect(arguments).waits_by_kstatus => WaitStrategy::Watcher,
        "watcher" => WaitStrategy::Watcher,
        "legacy" | "true" => WaitStrategy::Legacy,
        _ => WaitStrategy::HookOnly,
    })
}

pub fn wait_for_jobs() -> Arg {
    switch("wait-for-jobs", "When waiting, wait for Jobs to finish too")
}

pub fn waits_for_jobs(arguments: &ArgMatches) -> bool {
    arguments.is_on("wait-for-jobs")
}

/// The flags of every command that changes a release, which [`read_writing`] reads.
pub fn writing() -> [Arg; 8] {
    [
        wait(),
        timeout(),
        switch("no-hooks", "Run no hooks"),
        dry_run("Write nothing: client (the default), or server, which also asks whether the cluster would take it"),
        option("description", "TEXT", "The revision's description"),
        switch("recover", "Take over a pending revision that Helm left").help_heading(BEYOND_HELM),
        switch("force-delete", "Delete a CRD or a namespace whatever it holds, and recreate objects that hold data")
            .help_heading(BEYOND_HELM),
        switch("hook-logs", "Show the log of every hook, whatever its log policy says").help_heading(BEYOND_HELM),
    ]
}

pub fn dry_run(help: &'static str) -> Arg {
    let flag = optional("dry-run", "client").value_name("MODE").help(help);
    flag.value_parser(["none", "client", "server", "true", "false"]).hide_possible_values(true)
}

pub fn dry_run_of(arguments: &ArgMatches) -> DryRun {
    match arguments.text("dry-run") {
        Some("client" | "true") => DryRun::Client,
        Some("server") => DryRun::Server,
        _ => DryRun::None,
    }
}

/// The flags of the commands that apply objects, which [`read_applying`] reads.
pub fn applying() -> [Arg; 8] {
    [
        wait_for_jobs(),
        server_side(),
        switch("force-conflicts", "Take fields that another manager owns").conflicts_with("force-replace"),
        switch("force-replace", "Replace objects whole; needs --server-side=false").alias("force"),
        switch("recreate-pods", "Delete the pods of the workloads, so that they start anew"),
        number("history-max", "The most revisions to keep, or 0 for all [env: HELM_MAX_HISTORY] [default: 10]"),
        switch("recreate-immutable", "Delete an object whose change is refused as immutable, and create it again")
            .help_heading(BEYOND_HELM),
        ignore(),
    ]
}

pub fn ignore() -> Arg {
    repeated(
        "ignore",
        "KIND[/NAME]:PATH",
        "Leave a field of existing objects to others, as in Deployment:spec.replicas",
    )
    .help_heading(BEYOND_HELM)
}

pub fn ignore_of(arguments: &ArgMatches) -> Result<Vec<IgnoreRule>> {
    let rule = |text: String| {
        // A name may hold colons, as those of roles do.
        let (objects, path) = text[..text.find('[').unwrap_or(text.len())]
            .rfind(':')
            .map(|colon| (&text[..colon], &text[colon + 1..]))
            .ok_or_else(|| usage(format!("--ignore {text}: write it as KIND:PATH or KIND/NAME:PATH")))?;
        let (kind, name) = objects.split_once('/').unwrap_or((objects, ""));
        Ok(IgnoreRule::new(kind, name, &[path]))
    };
    arguments.texts("ignore").map(rule).collect()
}

pub fn owner() -> Arg {
    repeated("owner", "API/KIND/NAME", "An owner for the objects, as in example.com/v1/App/web")
        .help_heading(BEYOND_HELM)
}

pub fn owners_of(arguments: &ArgMatches) -> Result<Vec<OwnerReference>> {
    let owner = |text: String| match text.rsplitn(3, '/').collect::<Vec<_>>()[..] {
        [name, kind, api_version] => Ok(OwnerReference::new(api_version, kind, name)),
        _ => Err(usage(format!("--owner {text}: write it as API_VERSION/KIND/NAME"))),
    };
    arguments.texts("owner").map(owner).collect()
}

pub fn server_side() -> Arg {
    option("server-side", "WHEN", "Apply objects server-side; auto is as the release was applied before")
        .value_parser(["auto", "true", "false"])
}

pub fn server_side_of(arguments: &ArgMatches) -> ServerSide {
    match arguments.text("server-side") {
        Some("true") => ServerSide::True,
        Some("false") => ServerSide::False,
        _ => ServerSide::Auto,
    }
}

pub fn history_max_of(arguments: &ArgMatches) -> Option<u32> {
    arguments.value("history-max").or_else(|| std::env::var("HELM_MAX_HISTORY").ok()?.parse().ok())
}

pub fn crds() -> Arg {
    option("crds", "POLICY", "For crds/: create the missing ones, also update those that differ, or skip")
        .value_parser(["create", "update", "skip"])
        .conflicts_with("skip-crds")
}

pub fn skip_crds() -> Arg {
    switch("skip-crds", "Leave the files of crds/ alone")
}

pub fn crd_policy(arguments: &ArgMatches) -> CrdPolicy {
    match arguments.text("crds") {
        Some("update") => CrdPolicy::Update,
        Some("skip") => CrdPolicy::Skip,
        _ if arguments.is_on("skip-crds") => CrdPolicy::Skip,
        _ => CrdPolicy::Create,
    }
}

/// The flags that [`read_reuse`] reads.
pub fn reuse() -> [Arg; 3] {
    [
        switch("reset-values", "Use only the given values, even if there are none"),
        switch("reuse-values", "Put the given values over the release's and its old chart's"),
        switch("reset-then-reuse-values", "Put the given values over the release's and the new chart's"),
    ]
}

// Requests share the names of their fields, but no type.
macro_rules! read_writing {
    ($request:ident, $arguments:ident) => {
        $request.wait = release::wait_of($arguments).unwrap_or_default();
        $request.timeout = release::timeout_of($arguments);
        $request.no_hooks = $arguments.is_on("no-hooks");
        $request.dry_run = release::dry_run_of($arguments);
        $request.description = $arguments.given("description");
        $request.recover = $arguments.is_on("recover");
        $request.force_delete = $arguments.is_on("force-delete");
        $request.hook_logs = $arguments.is_on("hook-logs");
    };
}

macro_rules! read_applying {
    ($request:ident, $arguments:ident) => {
        $request.wait_for_jobs = release::waits_for_jobs($arguments);
        $request.server_side = release::server_side_of($arguments);
        $request.force_conflicts = $arguments.is_on("force-conflicts");
        $request.force_replace = $arguments.is_on("force-replace");
        $request.recreate_immutable = $arguments.is_on("recreate-immutable");
        $request.recreate_pods = $arguments.is_on("recreate-pods");
        $request.ignore = release::ignore_of($arguments)?;
        $request.history_max = release::history_max_of($arguments).unwrap_or($request.history_max);
    };
}

macro_rules! read_reuse {
    ($request:ident, $arguments:ident) => {
        $request.reset_values = $arguments.is_on("reset-values");
        $request.reuse_values = $arguments.is_on("reuse-values");
        $request.reset_then_reuse_values = $arguments.is_on("reset-then-reuse-values");
    };
}

pub(crate) use {read_applying, read_reuse, read_writing};
