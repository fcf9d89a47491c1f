//! `charthouse rollback`, `charthouse uninstall` and `charthouse test`.

use std::sync::mpsc;

use charthouse::Result;
use charthouse::release::{Cascade, Change, Event, KeepReason, RollbackRequest, TestRequest, UninstallRequest};
use clap::{ArgMatches, Command};

use crate::flags::release::{self, read_applying, read_writing};
use crate::flags::subcommands::on_cluster;
use crate::flags::{Flags, global, option, repeated, switch, usage};
use crate::output::lines::printable;
use crate::output::stdout;
use crate::output::summary::{Parts, summary};
use crate::session::cluster::ClusterSession;

pub fn rollback_command() -> Command {
    Command::new("rollback").about("Return a release to an earlier revision").defer(|command| {
        let command = command
            .arg(release::name())
            .arg(release::revision_operand())
            .arg(switch("cleanup-on-fail", "Delete the objects that a failed rollback created"));
        on_cluster(command.args(release::writing()).args(release::applying()))
    })
}

pub fn rollback(arguments: &ArgMatches) -> Result<()> {
    let mut request = RollbackRequest::new(release::release_name(arguments));
    read_writing!(request, arguments);
    read_applying!(request, arguments);
    request.revision = release::revision_of(arguments);
    request.cleanup_on_fail = arguments.is_on("cleanup-on-fail");
    let session = ClusterSession::open(arguments)?;
    session.run(session.cluster.rollback(&request, &session.control))?;
    stdout::print(b"Rollback was a success! Happy Helming!\n")
}

pub fn uninstall_command() -> Command {
    Command::new("uninstall").about("Delete releases").aliases(["del", "delete", "un"]).defer(|command| {
        let command = command
            .arg(release::name().num_args(1..))
            .arg(switch("keep-history", "Keep the records, so that the release can be rolled back"))
            .arg(switch("ignore-not-found", "Succeed if there is no such release"))
            .arg(option("cascade", "HOW", "What happens to dependents").value_parser([
                "background",
                "foreground",
                "orphan",
            ]));
        on_cluster(command.args(release::writing()))
    })
}

pub fn uninstall(arguments: &ArgMatches) -> Result<()> {
    let mut request = UninstallRequest::default();
    read_writing!(request, arguments);
    request.keep_history = arguments.is_on("keep-history");
    request.ignore_not_found = arguments.is_on("ignore-not-found");
    request.cascade = match arguments.text("cascade") {
        Some("foreground") => Cascade::Foreground,
        Some("orphan") => Cascade::Orphan,
        _ => Cascade::Background,
    };
    let session = ClusterSession::open(arguments)?;
    for name in arguments.texts("name") {
        request.name = name;
        let outcome = session.run(session.cluster.uninstall(&request, &session.control))?;
        let kept = kept_lists(&outcome.changes);
        stdout::print(format!("{kept}release \"{}\" uninstalled\n", request.name).as_bytes())?;
    }
    Ok(())
}

/// The first two headings are Helm's.
fn kept_lists(changes: &[Change]) -> String {
    let mut by_policy = Vec::new();
    let mut foreign = Vec::new();
    let mut others = Vec::new();
    for Change { object, reason, detail, .. } in changes {
        let line = format!("[{}] {}", object.kind, object.name);
        match reason {
            None => {}
            Some(KeepReason::ResourcePolicy) => by_policy.push(line),
            Some(KeepReason::NotOwned) => foreign.push(line),
            Some(_) => others.push(format!("{line}: {}", detail.as_deref().unwrap_or_default())),
        }
    }
    let not_owned =
        format!("{} resource(s) were not deleted because they are not owned by this release", foreign.len());
    let lists = [
        ("These resources were kept due to the resource policy", by_policy),
        (&not_owned, foreign),
        ("These resources were kept, as deleting them could lose data", others),
    ];
    let lists = lists.iter().filter(|(_, lines)| !lines.is_empty());
    lists.map(|(heading, lines)| printable(&format!("{heading}:\n{}\n\n", lines.join("\n")))).collect()
}

pub fn test_command() -> Command {
    Command::new("test").about("Run a release's test hooks").defer(|command| {
        let command = command
            .arg(release::name())
            .arg(
                repeated("filter", "name=TEST", "Run only these tests; !name=TEST leaves one out").value_delimiter(','),
            )
            .arg(switch("logs", "Print the logs of the tests' pods"))
            .arg(switch("hide-notes", "").hide(true))
            .arg(release::timeout());
        on_cluster(command)
    })
}

pub fn test(arguments: &ArgMatches) -> Result<()> {
    let mut request = TestRequest::new(release::release_name(arguments));
    request.logs = arguments.is_on("logs");
    request.timeout = release::timeout_of(arguments);
    for filter in arguments.texts("filter") {
        match filter.split_once('=') {
            Some(("name", test)) => request.include.push(test.to_owned()),
            Some(("!name" | "! name", test)) => request.exclude.push(test.to_owned()),
            _ => return Err(usage(format!("--filter {filter}: write it as name=TEST or !name=TEST"))),
        }
    }
    let (sender, logs) = mpsc::channel();
    let wants_logs = request.logs;
    let dialect = global::dialect(arguments);
    let session = ClusterSession::open_with(arguments, move |event| match event {
        Event::Log { object, container, text } if wants_logs => {
            let container = if dialect.names_logged_container { format!(" ({container})") } else { String::new() };
            sender.send(format!("POD LOGS: {}{container}\n{text}\n", object.name)).is_ok()
        }
        _ => false,
    })?;
    let result = session.run(session.cluster.test(&request, &session.control));
    let outcome = result.as_ref().map_or_else(|error| error.outcome.as_deref(), Some);
    if let Some(release) = outcome.and_then(|outcome| outcome.release.as_ref()) {
        let parts = Parts {
            description: dialect.summarises_in_full,
            values: global::is_debugging(arguments),
            manifest: global::is_debugging(arguments),
            notes: dialect.shows_notes_of_tests && !arguments.is_on("hide-notes"),
            ..Parts::default()
        };
        let mut text = summary(release, &parts)?;
        text.extend(wants_logs.then(|| "\n".to_owned()).into_iter().chain(logs.try_iter()));
        stdout::print(text.as_bytes())?;
    }
    result.map(drop)
}
