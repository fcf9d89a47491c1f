//! `charthouse install` and `charthouse upgrade`.

use std::path::Path;
use std::time::SystemTime;

use charthouse::release::{CrdPolicy, DryRun, InstallRequest, Outcome, Reason, UpgradeRequest};
use charthouse::{Result, SystemHost};
use clap::{Arg, ArgMatches, Command};
use serde_json::json;

use super::flags::{self, OWN, read_applying, read_writing};
use super::output::{Format, from_json, word};
use super::preview::set_post_renderer;
use super::session::Session;
use super::summary::{Parts, summary};
use crate::flags::{Flags, limit, option, repeated, switch, usage};
use crate::{reference, shaping, template, values};

pub fn install_command() -> Command {
    Command::new("install").about("Install a chart as a new release").defer(|command| {
        let command = command
            .override_usage("charthouse install [NAME] CHART [OPTIONS]")
            .arg(Arg::new("first").value_name("NAME").required(true).help("The release's name"))
            .arg(Arg::new("second").value_name("CHART").help(reference::HELP))
            .arg(switch("generate-name", "Leave NAME out, and make one from the chart's and the time").short('g'))
            .arg(option("name-template", "TEMPLATE", "A template that gives the release's name"))
            .arg(switch("replace", "Reuse the name of a release that failed or was uninstalled"));
        // Here, and only here, Helm's flag is a switch.
        deploying(command)
            .mut_arg("server-side", |flag| flag.num_args(0..=1).require_equals(true).default_missing_value("true"))
    })
}

pub fn upgrade_command() -> Command {
    Command::new("upgrade").about("Upgrade a release to another chart or other values").defer(|command| {
        let command = command
            .arg(flags::name())
            .arg(Arg::new("chart").value_name("CHART").required(true).help(reference::HELP))
            .arg(switch("install", "Install the release if it is absent").short('i'))
            .args(reuse_flags())
            .arg(switch("show-diff", "Print what changed, as `diff upgrade` does").help_heading(OWN))
            .arg(switch("cleanup-on-fail", "Delete the objects that a failed upgrade created"))
            .arg(
                switch("skip-unchanged", "Write nothing unless the chart, values or live objects differ")
                    .help_heading(OWN),
            );
        deploying(command)
    })
}

pub fn reuse_flags() -> [Arg; 3] {
    [
        switch("reset-values", "Use only the given values, even if there are none"),
        switch("reuse-values", "Put the given values over the release's and its old chart's"),
        switch("reset-then-reuse-values", "Put the given values over the release's and the new chart's"),
    ]
}

fn deploying(command: Command) -> Command {
    let own = [
        switch("create-namespace", "Create the namespace if it is missing"),
        switch("rollback-on-failure", "Undo the operation if it fails; implies --wait").alias("atomic"),
        switch("take-ownership", "Adopt objects that exist and are not the release's"),
        switch("skip-crds", "Leave the files of crds/ alone"),
        repeated("labels", "KEY=VALUE", "Labels of the release's record").short('l').value_delimiter(','),
        switch("skip-schema-validation", "Do not check the values against values.schema.json"),
        switch("disable-openapi-validation", "Let the server drop unknown fields instead of refusing them"),
        switch("render-subchart-notes", "Show the notes of subcharts too"),
        switch("hide-notes", "Show no notes"),
        switch("hide-secret", "Leave Secrets out of a dry run's manifest"),
        switch("enable-dns", "Let getHostByName resolve names"),
        Format::flag(),
        crds_flag().help_heading(OWN),
        flags::owner(),
        crate::lint::schema_flag().help_heading(OWN),
        limit().help_heading(OWN),
    ];
    let command = command.args(flags::writing()).args(flags::applying()).args(own).args(values::flags());
    let command = command.args(shaping::post_renderer_flags()).args(shaping::common_flags());
    flags::on_cluster(command.args(reference::flags()).arg(reference::update_flag()))
}

macro_rules! read_deploying {
    ($request:ident, $arguments:ident) => {
        read_writing!($request, $arguments);
        read_applying!($request, $arguments);
        $request.values = values::layers($arguments);
        $request.helm_version = $arguments.helm_version()?;
        $request.labels = $arguments.pairs("labels")?;
        $request.common_labels = $arguments.pairs("common-label")?;
        $request.common_annotations = $arguments.pairs("common-annotation")?;
        $request.common_labels_in_selectors = $arguments.is_on("common-labels-in-selectors");
        $request.create_namespace = $arguments.is_on("create-namespace");
        $request.owner_references = flags::owners_of($arguments)?;
        $request.crds = crd_policy($arguments);
        $request.take_ownership = $arguments.is_on("take-ownership");
        $request.rollback_on_failure = $arguments.is_on("rollback-on-failure");
        $request.hide_secret = $arguments.is_on("hide-secret");
        $request.skip_schema_validation = $arguments.is_on("skip-schema-validation");
        $request.schemas = crate::lint::schemas($arguments);
        $request.disable_openapi_validation = $arguments.is_on("disable-openapi-validation");
        $request.render_subchart_notes = $arguments.is_on("render-subchart-notes");
        $request.enable_dns = $arguments.is_on("enable-dns");
        $request.limits = $arguments.limits()?;
        $request.include_record = Format::of($arguments) != Format::Table || $arguments.is_debugging();
    };
}

pub fn install(arguments: &ArgMatches) -> Result<()> {
    let (mut name, path) = template::name_and_chart(arguments, &SystemHost::default())?;
    if arguments.text("second").or(arguments.text("name-template")).is_none() {
        name = generated_name(arguments, path)?;
    }
    let mut request = InstallRequest::new(name);
    read_deploying!(request, arguments);
    request.replace = arguments.is_on("replace");
    let open = if request.dry_run == DryRun::Client { Session::offline } else { Session::open };
    let (chart, mut session) = (reference::load(arguments, path, request.limits)?, open(arguments)?);
    set_post_renderer(arguments, &mut session, &mut request.post_renderer)?;
    let outcome = session.run(session.cluster.install(&chart, &request, &session.control));
    print(arguments, outcome, |_| String::new())
}

pub fn upgrade(arguments: &ArgMatches) -> Result<()> {
    let mut request = UpgradeRequest::new(flags::release_name(arguments));
    read_deploying!(request, arguments);
    request.install = arguments.is_on("install");
    request.skip_unchanged = arguments.is_on("skip-unchanged");
    request.reset_values = arguments.is_on("reset-values");
    request.reuse_values = arguments.is_on("reuse-values");
    request.reset_then_reuse_values = arguments.is_on("reset-then-reuse-values");
    request.cleanup_on_fail = arguments.is_on("cleanup-on-fail");
    let chart = reference::load(arguments, arguments.text("chart").unwrap_or_default(), request.limits)?;
    let mut session = Session::open(arguments)?;
    set_post_renderer(arguments, &mut session, &mut request.post_renderer)?;
    let outcome = session.run(session.cluster.upgrade(&chart, &request, &session.control));
    if let (Ok(Outcome { diff: Some(diff), .. }), Format::Table) = (&outcome, Format::of(arguments))
        && arguments.is_on("show-diff")
    {
        crate::diff::print(diff, arguments)?;
    }
    print(arguments, outcome, |outcome| headline(&request.name, outcome))
}

fn headline(name: &str, outcome: &Outcome) -> String {
    let is_new = outcome.release.as_ref().is_some_and(|new| new.revision == 1 || new.description == "Install complete");
    let is_resumed = outcome.warnings.iter().any(|warning| warning.code == "resumed");
    let news = match outcome.reason {
        Some(Reason::Unchanged) => "is unchanged.",
        Some(Reason::ObjectsMissing | Reason::ObjectsDrifted) => "has been repaired.",
        _ if is_new && !is_resumed => "does not exist. Installing it now.",
        _ => "has been upgraded. Happy Helming!",
    };
    let reason = outcome.reason.map(|reason| format!("REASON: {}\n", word(&reason).replace('-', "_")));
    format!("Release {name:?} {news}\n{}", reason.unwrap_or_default())
}

fn print(arguments: &ArgMatches, outcome: Result<Outcome>, headline: impl Fn(&Outcome) -> String) -> Result<()> {
    let format = Format::of(arguments);
    if let (Err(error), true) = (&outcome, format != Format::Table) {
        format.print(&json!({ "error": error }), || Ok(String::new()))?;
    }
    let mut outcome = outcome?;
    let headline = headline(&outcome);
    let release = outcome.release.take().unwrap_or_default();
    let mut data = from_json(release.record.as_deref().unwrap_or("{}"))?;
    data["changes"] = json!(outcome.changes);
    if let Some(diff) = &outcome.diff {
        data["diff"] = json!(diff);
    }
    if !outcome.drift.is_empty() {
        data["drift"] = json!(outcome.drift);
    }
    if let Some(reason) = outcome.reason {
        data["reason"] = json!(reason);
    }
    let parts = Parts {
        description: arguments.dialect().summarises_in_full,
        values: arguments.is_debugging(),
        manifest: arguments.is_debugging() || flags::dry_run_of(arguments) != DryRun::None,
        notes: !arguments.is_on("hide-notes"),
        ..Parts::default()
    };
    format.print(&data, || Ok(headline + &summary(&release, &parts)?))
}

pub fn crds_flag() -> Arg {
    option("crds", "POLICY", "For crds/: create the missing ones, also update those that differ, or skip")
        .value_parser(["create", "update", "skip"])
        .conflicts_with("skip-crds")
}

pub fn crd_policy(arguments: &ArgMatches) -> CrdPolicy {
    match arguments.text("crds") {
        Some("update") => CrdPolicy::Update,
        Some("skip") => CrdPolicy::Skip,
        _ if arguments.is_on("skip-crds") => CrdPolicy::Skip,
        _ => CrdPolicy::Create,
    }
}

/// Helm takes the chart's path up to its first dot, not its name.
fn generated_name(arguments: &ArgMatches, path: &str) -> Result<String> {
    if !arguments.is_on("generate-name") {
        return Err(usage("must either provide a name or specify --generate-name"));
    }
    let file = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let base = file.split(['.', ':', '@']).next().filter(|base| !base.is_empty()).unwrap_or("chart");
    Ok(format!("{base}-{}", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()))
}
