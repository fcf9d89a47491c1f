//! `charthouse install` and `charthouse upgrade`.

use std::path::Path;
use std::time::SystemTime;

use charthouse::release::{DryRun, InstallRequest, Outcome, Reason, UpgradeRequest};
use charthouse::{Result, SystemHost};
use clap::{ArgMatches, Command};
use serde_json::json;

use crate::flags::reference::{self, Reference};
use crate::flags::release::{self, read_applying, read_reuse, read_writing};
use crate::flags::subcommands::on_cluster;
use crate::flags::{
    BEYOND_HELM, Flags, capabilities, common, global, limits, naming, operand, post_renderer, repeated, switch, usage,
    values,
};
use crate::load::load;
use crate::output;
use crate::output::format::{Format, from_json, word};
use crate::output::summary::{Parts, summary};
use crate::post_render::set_post_renderer;
use crate::session::cluster::ClusterSession;

pub fn install_command() -> Command {
    Command::new("install").about("Install a chart as a new release").defer(|command| {
        let command = command
            .override_usage("charthouse install [NAME] CHART [OPTIONS]")
            .args(naming::operands("The release's name"))
            .args([naming::generate_flag(), naming::template_flag()])
            .arg(switch("replace", "Reuse the name of a release that failed or was uninstalled"));
        // Here, and only here, Helm's flag is a switch.
        deploying(command)
            .mut_arg("server-side", |flag| flag.num_args(0..=1).require_equals(true).default_missing_value("true"))
    })
}

pub fn upgrade_command() -> Command {
    Command::new("upgrade").about("Upgrade a release to another chart or other values").defer(|command| {
        let command = command
            .arg(release::name())
            .arg(operand("chart", "CHART", reference::HELP))
            .arg(switch("install", "Install the release if it is absent").short('i'))
            .args(release::reuse())
            .arg(switch("show-diff", "Print what changed, as `diff upgrade` does").help_heading(BEYOND_HELM))
            .arg(switch("cleanup-on-fail", "Delete the objects that a failed upgrade created"))
            .arg(
                switch("skip-unchanged", "Write nothing unless the chart, values or live objects differ")
                    .help_heading(BEYOND_HELM),
            );
        deploying(command)
    })
}

fn deploying(command: Command) -> Command {
    let own = [
        switch("create-namespace", "Create the namespace if it is missing"),
        switch("rollback-on-failure", "Undo the operation if it fails; implies --wait").alias("atomic"),
        switch("take-ownership", "Adopt objects that exist and are not the release's"),
        release::skip_crds(),
        repeated("labels", "KEY=VALUE", "Labels of the release's record").short('l').value_delimiter(','),
        values::skip_schema_flag(),
        switch("disable-openapi-validation", "Let the server drop unknown fields instead of refusing them"),
        switch("render-subchart-notes", "Show the notes of subcharts too"),
        switch("hide-notes", "Show no notes"),
        switch("hide-secret", "Leave Secrets out of a dry run's manifest"),
        capabilities::dns_flag(),
        Format::flag(),
        release::crds().help_heading(BEYOND_HELM),
        release::owner(),
        values::schema_flag().help_heading(BEYOND_HELM),
        limits::flag().help_heading(BEYOND_HELM),
    ];
    let command = command.args(release::writing()).args(release::applying()).args(own).args(values::flags());
    let command = command.args(post_renderer::flags()).args(common::flags());
    on_cluster(command.args(reference::flags()).arg(reference::update_flag()))
}

macro_rules! read_deploying {
    ($request:ident, $arguments:ident) => {
        read_writing!($request, $arguments);
        read_applying!($request, $arguments);
        $request.values = values::layers($arguments);
        $request.helm_version = global::helm_version($arguments)?;
        $request.labels = $arguments.pairs("labels")?;
        common::read!($request, $arguments);
        $request.create_namespace = $arguments.is_on("create-namespace");
        $request.owner_references = release::owners_of($arguments)?;
        $request.crds = release::crd_policy($arguments);
        $request.take_ownership = $arguments.is_on("take-ownership");
        $request.rollback_on_failure = $arguments.is_on("rollback-on-failure");
        $request.hide_secret = $arguments.is_on("hide-secret");
        $request.skip_schema_validation = values::skips_schema($arguments);
        $request.schemas = values::schemas($arguments);
        $request.disable_openapi_validation = $arguments.is_on("disable-openapi-validation");
        $request.render_subchart_notes = $arguments.is_on("render-subchart-notes");
        $request.enable_dns = capabilities::enables_dns($arguments);
        $request.limits = limits::read($arguments)?;
        $request.include_record = Format::of($arguments) != Format::Table || global::is_debugging($arguments);
    };
}

pub fn install(arguments: &ArgMatches) -> Result<()> {
    let naming::Naming { name, chart: path } = naming::read(arguments, &SystemHost::default())?;
    let mut request = InstallRequest::new(name.map_or_else(|| generated_name(arguments, path), Ok)?);
    read_deploying!(request, arguments);
    request.replace = arguments.is_on("replace");
    let open = if request.dry_run == DryRun::Client { ClusterSession::offline } else { ClusterSession::open };
    let chart = load(arguments, &Reference::new(arguments, path), request.limits)?;
    let mut session = open(arguments)?;
    set_post_renderer(arguments, &mut session, &mut request.post_renderer)?;
    let outcome = session.run(session.cluster.install(&chart, &request, &session.control));
    print(arguments, outcome, |_| String::new())
}

pub fn upgrade(arguments: &ArgMatches) -> Result<()> {
    let mut request = UpgradeRequest::new(release::release_name(arguments));
    read_deploying!(request, arguments);
    request.install = arguments.is_on("install");
    request.skip_unchanged = arguments.is_on("skip-unchanged");
    read_reuse!(request, arguments);
    request.cleanup_on_fail = arguments.is_on("cleanup-on-fail");
    let chart =
        load(arguments, &Reference::new(arguments, arguments.text("chart").unwrap_or_default()), request.limits)?;
    let mut session = ClusterSession::open(arguments)?;
    set_post_renderer(arguments, &mut session, &mut request.post_renderer)?;
    let outcome = session.run(session.cluster.upgrade(&chart, &request, &session.control));
    if let (Ok(Outcome { diff: Some(diff), .. }), Format::Table) = (&outcome, Format::of(arguments))
        && arguments.is_on("show-diff")
    {
        output::diff::print(diff, arguments)?;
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
        description: global::dialect(arguments).summarises_in_full,
        values: global::is_debugging(arguments),
        manifest: global::is_debugging(arguments) || release::dry_run_of(arguments) != DryRun::None,
        notes: !arguments.is_on("hide-notes"),
        ..Parts::default()
    };
    format.print(&data, || Ok(headline + &summary(&release, &parts)?))
}

/// Helm takes the chart's path up to its first dot, not its name.
fn generated_name(arguments: &ArgMatches, path: &str) -> Result<String> {
    if !naming::generates(arguments) {
        return Err(usage("must either provide a name or specify --generate-name"));
    }
    let file = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let base = file.split(['.', ':', '@']).next().filter(|base| !base.is_empty()).unwrap_or("chart");
    Ok(format!("{base}-{}", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()))
}
