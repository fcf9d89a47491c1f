//! `charthouse status`, `wait`, `drift` and `endpoints`.

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use charthouse::Result;
use charthouse::release::{
    Control, Drift, DriftRequest, Endpoint, EndpointsRequest, Event, StatusRequest, WaitRequest,
};
use clap::{ArgMatches, Command};
use serde_json::json;

use crate::flags::subcommands::on_cluster;
use crate::flags::{Flags, global, release, switch};
use crate::output::format::{Format, from_json, table, to_yaml, word};
use crate::output::lines::printable;
use crate::output::stdout;
use crate::output::summary::{self, Parts};
use crate::session::cluster::ClusterSession;

/// What `--detailed-exitcode` gives when there is drift.
const DRIFTED: u8 = 2;

pub fn status_command() -> Command {
    Command::new("status").about("Show a release and the state of each of its objects").defer(|command| {
        // Only Helm 3 needs these.
        let older = ["show-desc", "show-resources"].map(|name| switch(name, "").hide(true));
        on_cluster(command.args([release::name(), release::revision(), Format::flag()]).args(older))
    })
}

pub fn status(arguments: &ArgMatches) -> Result<()> {
    let format = Format::of(arguments);
    let mut request = StatusRequest::new(release::release_name(arguments));
    request.revision = release::revision_of(arguments);
    request.include_record = format != Format::Table;
    let session = ClusterSession::open(arguments)?;
    let status = session.run(session.cluster.status(&request, &session.control))?;
    let mut data = from_json(status.release.record.as_deref().unwrap_or("{}"))?;
    if let Some(fields) = data.as_object_mut() {
        fields.remove("chart");
        fields.insert("objects".to_owned(), json!(status.objects));
    }
    let shows = |flag| global::dialect(arguments).summarises_in_full || arguments.is_on(flag);
    let objects = if shows("show-resources") { &status.objects[..] } else { &[] };
    let parts = Parts { description: shows("show-desc"), objects, notes: true, ..Parts::default() };
    format.print(&data, || summary::summary(&status.release, &parts))
}

pub fn wait_command() -> Command {
    Command::new("wait").about("Wait until the objects of a release are ready").defer(|command| {
        let strategy = release::wait().help("The rules: watcher (the default) or legacy (Helm 3's)");
        on_cluster(command.args([
            release::name(),
            strategy,
            release::wait_for_jobs(),
            release::timeout(),
            Format::flag(),
        ]))
    })
}

pub fn wait(arguments: &ArgMatches) -> Result<()> {
    let mut request = WaitRequest::new(release::release_name(arguments));
    request.wait = release::wait_of(arguments).unwrap_or(request.wait);
    request.wait_for_jobs = release::waits_for_jobs(arguments);
    request.timeout = release::timeout_of(arguments);
    let session = ClusterSession::open(arguments)?;
    let status = session.run(session.cluster.wait(&request, &session.control))?;
    Format::of(arguments).print(&json!(status.objects), || Ok(format!("Release {:?} is ready.\n", request.name)))
}

pub fn drift_command() -> Command {
    Command::new("drift").about("Find the objects of a release that are missing or changed").defer(|command| {
        let watch = switch("watch", "Go on, and report each change as it happens").short('w');
        let exit = switch("detailed-exitcode", "Exit with 2 if there is drift").conflicts_with("watch");
        let added = switch("added", "Also report the fields that others have added");
        on_cluster(command.args([release::name(), watch, exit, added, release::ignore(), Format::flag()]))
    })
}

pub fn drift(arguments: &ArgMatches) -> Result<ExitCode> {
    let mut request = DriftRequest::new(release::release_name(arguments));
    let format = Format::of(arguments);
    request.ignore = release::ignore_of(arguments)?;
    request.added = arguments.is_on("added");
    if arguments.is_on("watch") {
        return watch_drift(arguments, &request, format).map(|()| ExitCode::SUCCESS);
    }
    let session = ClusterSession::open(arguments)?;
    let found = session.run(session.cluster.drift(&request, &session.control))?;
    format.print(&json!(found), || match found.is_empty() {
        true => Ok(format!("Release {:?} has no drift.\n", request.name)),
        false => Ok(found.iter().map(drift_line).collect()),
    })?;
    let signals = !found.is_empty() && arguments.is_on("detailed-exitcode");
    Ok(if signals { ExitCode::from(DRIFTED) } else { ExitCode::SUCCESS })
}

fn watch_drift(arguments: &ArgMatches, request: &DriftRequest, format: Format) -> Result<()> {
    let control = Arc::new(OnceLock::<Control>::new());
    let running = Arc::downgrade(&control);
    let session = ClusterSession::open_with(arguments, move |event| {
        let Event::Drift(drift) = event else { return false };
        let text = match format {
            Format::Table => drift_line(drift),
            Format::Json => format!("{}\n", json!(drift)),
            Format::Yaml => format!("---\n{}", to_yaml(&json!(drift)).unwrap_or_default()),
        };
        // The watch ends with its reader, such as `head`.
        if stdout::write(text.as_bytes()).is_err() {
            running.upgrade().iter().filter_map(|control| control.get()).for_each(Control::cancel);
        }
        true
    })?;
    session.run(session.cluster.watch_drift(request, control.get_or_init(|| session.control.clone())))
}

fn drift_line(Drift { object, kind, fields, added, .. }: &Drift) -> String {
    let lists = [("changed", fields), ("added", added)].into_iter().filter(|(_, paths)| !paths.is_empty());
    let lists: Vec<String> = lists.map(|(verb, paths)| format!("{verb}: {}", paths.join(", "))).collect();
    printable(&format!("{object} {}\n", if lists.is_empty() { word(kind) } else { lists.join("; ") }))
}

pub fn endpoints_command() -> Command {
    Command::new("endpoints")
        .about("Show the addresses at which a release can be reached")
        .defer(|command| on_cluster(command.args([release::name(), Format::flag()])))
}

pub fn endpoints(arguments: &ArgMatches) -> Result<()> {
    let request = EndpointsRequest::new(release::release_name(arguments));
    let session = ClusterSession::open(arguments)?;
    let found = session.run(session.cluster.endpoints(&request, &session.control))?;
    let row = |Endpoint { object, host, port, protocol, url, .. }: &Endpoint| {
        let host = if host.is_empty() { "<unknown>" } else { host };
        [
            object.kind.clone(),
            object.name.clone(),
            host.to_owned(),
            format!("{port}/{protocol}"),
            url.clone().unwrap_or_default(),
        ]
    };
    let header = ["KIND", "NAME", "HOST", "PORT", "URL"];
    Format::of(arguments).print(&json!(found), || Ok(table(Some(header), found.iter().map(row))))
}
