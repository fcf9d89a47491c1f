//! The flags that several cluster commands share.

use std::time::Duration;

use charthouse::Result;
use charthouse::release::{DryRun, IgnoreRule, OwnerReference, ServerSide, WaitStrategy};
use clap::{Arg, ArgMatches, Command};

use crate::connection;
use crate::flags::{Flags, number, option, optional, repeated, switch, time, usage};

pub const OWN: &str = "Beyond Helm";

/// Completes a command with the flags for reaching a cluster.
pub fn on_cluster(command: Command) -> Command {
    command.args_override_self(true).args(connection::flags())
}

pub fn name() -> Arg {
    Arg::new("name").value_name("NAME").required(true).help("The release's name")
}

pub fn release_name(arguments: &ArgMatches) -> &str {
    arguments.text("name").unwrap_or_default()
}

pub fn revision() -> Arg {
    number("revision", "An earlier revision")
}

/// As in Helm, 0 means none.
pub fn revision_of(arguments: &ArgMatches) -> Option<u32> {
    arguments.get_one("revision").copied().filter(|&revision| revision > 0)
}

pub fn timeout() -> Arg {
    time("timeout", "The limit of each wait").default_value("5m")
}

pub fn timeout_of(arguments: &ArgMatches) -> Duration {
    arguments.get_one("timeout").copied().unwrap_or_default()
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
        "true" if arguments.dialect().waits_by_kstatus => WaitStrategy::Watcher,
        "watcher" => WaitStrategy::Watcher,
        "legacy" | "true" => WaitStrategy::Legacy,
        _ => WaitStrategy::HookOnly,
    })
}

pub fn wait_for_jobs() -> Arg {
    switch("wait-for-jobs", "When waiting, wait for Jobs to finish too")
}

/// The flags of every command that changes a release, which [`read_writing`] reads.
pub fn writing() -> [Arg; 8] {
    [
        wait(),
        timeout(),
        switch("no-hooks", "Run no hooks"),
        optional("dry-run", "client")
            .value_name("MODE")
            .help("Write nothing: client (the default), or server, which also asks whether the cluster would take it")
            .value_parser(["none", "client", "server", "true", "false"])
            .hide_possible_values(true),
        option("description", "TEXT", "The revision's description"),
        switch("recover", "Take over a pending revision that Helm left").help_heading(OWN),
        switch("force-delete", "Delete a CRD or a namespace whatever it holds, and recreate objects that hold data")
            .help_heading(OWN),
        switch("hook-logs", "Show the log of every hook, whatever its log policy says").help_heading(OWN),
    ]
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
            .help_heading(OWN),
        ignore(),
    ]
}

pub fn ignore() -> Arg {
    repeated(
        "ignore",
        "KIND[/NAME]:PATH",
        "Leave a field of existing objects to others, as in Deployment:spec.replicas",
    )
    .help_heading(OWN)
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
    repeated("owner", "API/KIND/NAME", "An owner for the objects, as in example.com/v1/App/web").help_heading(OWN)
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
    arguments.get_one("history-max").copied().or_else(|| std::env::var("HELM_MAX_HISTORY").ok()?.parse().ok())
}

// Requests share the names of their fields, but no type.
macro_rules! read_writing {
    ($request:ident, $arguments:ident) => {
        $request.wait = flags::wait_of($arguments).unwrap_or_default();
        $request.timeout = flags::timeout_of($arguments);
        $request.no_hooks = $arguments.is_on("no-hooks");
        $request.dry_run = flags::dry_run_of($arguments);
        $request.description = $arguments.text("description").filter(|text| !text.is_empty()).map(str::to_owned);
        $request.recover = $arguments.is_on("recover");
        $request.force_delete = $arguments.is_on("force-delete");
        $request.hook_logs = $arguments.is_on("hook-logs");
    };
}

macro_rules! read_applying {
    ($request:ident, $arguments:ident) => {
        $request.wait_for_jobs = $arguments.is_on("wait-for-jobs");
        $request.server_side = flags::server_side_of($arguments);
        $request.force_conflicts = $arguments.is_on("force-conflicts");
        $request.force_replace = $arguments.is_on("force-replace");
        $request.recreate_immutable = $arguments.is_on("recreate-immutable");
        $request.recreate_pods = $arguments.is_on("recreate-pods");
        $request.ignore = flags::ignore_of($arguments)?;
        $request.history_max = flags::history_max_of($arguments).unwrap_or($request.history_max);
    };
}

pub(super) use {read_applying, read_writing};
