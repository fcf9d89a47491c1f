//! `charthouse list` and `charthouse history`.

use charthouse::Result;
use charthouse::release::{HistoryRequest, ListRequest, Release, Status};
use clap::{ArgMatches, Command};
use serde_json::{Value as Json, json};

use crate::flags::subcommands::on_cluster;
use crate::flags::{Flags, global, number, option, release, switch};
use crate::output::format::{ANSIC, Format, table, time};
use crate::session::cluster::ClusterSession;

/// How Go prints a time that is given no layout.
const GO_TIME: &str = "2006-01-02 15:04:05.999999999 -0700 MST";

const STATUS_FLAGS: [(&str, &str, &[Status]); 6] = [
    ("deployed", "Show deployed releases", &[Status::Deployed]),
    ("failed", "Show failed releases", &[Status::Failed]),
    ("pending", "Show pending releases", &[Status::PendingInstall, Status::PendingUpgrade, Status::PendingRollback]),
    ("superseded", "Show superseded releases", &[Status::Superseded]),
    ("uninstalled", "Show releases that were uninstalled with --keep-history", &[Status::Uninstalled]),
    ("uninstalling", "Show releases that are being uninstalled", &[Status::Uninstalling]),
];

pub fn list_command() -> Command {
    Command::new("list").about("List releases").alias("ls").defer(|command| {
        let own = [
            switch("all-namespaces", "Look in every namespace").short('A'),
            switch("all", "Show releases in every state, which only Helm 3 does not by default").short('a'),
            option("filter", "REGEX", "Show releases whose name matches").short('f'),
            option("selector", "SELECTOR", "Show releases whose labels match, such as team=web").short('l'),
            switch("date", "Sort by date, not by name").short('d'),
            switch("reverse", "Reverse the order").short('r'),
            number("max", "The most releases, or 0 for all [default: 256]").short('m'),
            number("offset", "How many releases to skip"),
            switch("short", "Print only the names").short('q'),
            switch("no-headers", "Leave the table's header out"),
            option("time-format", "LAYOUT", "A Go layout for times, such as 2006-01-02"),
            Format::flag(),
        ];
        on_cluster(command.args(own).args(STATUS_FLAGS.map(|(name, help, _)| switch(name, help))))
    })
}

pub fn list(arguments: &ArgMatches) -> Result<()> {
    let mut request = ListRequest::default();
    request.all_namespaces = arguments.is_on("all-namespaces");
    let chosen = STATUS_FLAGS.iter().filter(|(name, ..)| arguments.is_on(name) && !arguments.is_on("all"));
    request.statuses = chosen.flat_map(|&(_, _, statuses)| statuses).copied().collect();
    if request.statuses.is_empty() && !arguments.is_on("all") && !global::dialect(arguments).lists_every_state {
        request.statuses = vec![Status::Deployed, Status::Failed];
    }
    request.selector = arguments.text("selector").map(str::to_owned);
    request.filter = arguments.text("filter").map(str::to_owned);
    request.by_date = arguments.is_on("date");
    request.reverse = arguments.is_on("reverse");
    request.offset = arguments.value("offset").unwrap_or(0);
    request.max = arguments.value("max").unwrap_or(256);
    let session = ClusterSession::open(arguments)?;
    let releases = session.run(session.cluster.list(&request, &session.control))?;
    if arguments.is_on("short") {
        let names = releases.iter().map(|release| release.name.as_str());
        return Format::of(arguments)
            .print(&names.clone().collect(), || Ok(names.flat_map(|name| [name, "\n"]).collect()));
    }
    let layout = arguments.text("time-format").filter(|layout| !layout.is_empty()).unwrap_or(GO_TIME);
    let row = |release: &Release| {
        let updated = release.last_deployed.as_deref().map_or(Ok("-".to_owned()), |stamp| time(Some(stamp), layout))?;
        let Release { name, namespace, revision, status, chart, .. } = release;
        let revision = revision.to_string();
        let status = status.to_string();
        Ok([name.clone(), namespace.clone(), revision, updated, status, chart_of(release), chart.app_version.clone()])
    };
    let rows = releases.iter().map(row).collect::<Result<Vec<_>>>()?;
    let keys = ["name", "namespace", "revision", "updated", "status", "chart", "app_version"];
    let data = rows.iter().map(|row| keys.into_iter().zip(row.clone()).collect::<Json>()).collect();
    let header = ["NAME", "NAMESPACE", "REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION"];
    Format::of(arguments).print(&data, || Ok(table((!arguments.is_on("no-headers")).then_some(header), rows)))
}

pub fn history_command() -> Command {
    Command::new("history").about("List a release's revisions").alias("hist").defer(|command| {
        let max = number("max", "The most revisions, counted from the latest [default: 256]");
        let rollback = switch("show-rollback-revision", "Add a column with the revision that was rolled back to");
        on_cluster(command.args([release::name(), max, rollback, Format::flag()]))
    })
}

pub fn history(arguments: &ArgMatches) -> Result<()> {
    let mut request = HistoryRequest::new(release::release_name(arguments));
    request.max = arguments.value("max").unwrap_or(request.max);
    let session = ClusterSession::open(arguments)?;
    let revisions = session.run(session.cluster.history(&request, &session.control))?;
    let entry = |release: &Release| {
        let mut entry = json!({
            "revision": release.revision, "updated": release.last_deployed, "status": release.status,
            "chart": chart_of(release), "app_version": release.chart.app_version, "description": release.description,
        });
        if let Some(revision) = release.rollback_revision {
            entry["rollback_revision"] = revision.into();
        }
        entry
    };
    let row = |release: &Release| {
        let Release { revision, status, chart, description, .. } = release;
        let revision = revision.to_string();
        let updated = time(release.last_deployed.as_deref(), ANSIC)?;
        let rollback = release.rollback_revision.map(|revision| revision.to_string()).unwrap_or_default();
        let app_version = chart.app_version.clone();
        let description = description.clone();
        Ok([revision, updated, status.to_string(), chart_of(release), app_version, rollback, description])
    };
    let header = ["REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION", "ROLLBACK", "DESCRIPTION"];
    Format::of(arguments).print(&revisions.iter().map(entry).collect(), || {
        let rows = revisions.iter().map(row).collect::<Result<Vec<_>>>()?;
        Ok(match arguments.is_on("show-rollback-revision") {
            true => table(Some(header), rows),
            false => table(Some(without_rollback(header)), rows.into_iter().map(without_rollback)),
        })
    })
}

fn without_rollback<T>([revision, updated, status, chart, app_version, _, description]: [T; 7]) -> [T; 6] {
    [revision, updated, status, chart, app_version, description]
}

fn chart_of(release: &Release) -> String {
    format!("{}-{}", release.chart.name, release.chart.version)
}
