//! `charthouse diff upgrade`, `revision`, `rollback` and `release`.

use charthouse::release::{DiffRevisionRequest, DiffUpgradeRequest, DryRun, Event, GetRequest};
use charthouse::{Chart, Diff, DiffOptions, ManifestDiffRequest, RenderRequest, Result, diff_manifests};
use clap::{Arg, ArgMatches, Command, value_parser};

use crate::flags::namespace::namespace;
use crate::flags::reference::{self, Reference};
use crate::flags::release::{self, read_reuse};
use crate::flags::subcommands::on_cluster;
use crate::flags::{
    Flags, capabilities, common, diff, global, helm_diff, is_set, limits, operand, post_renderer, switch, values,
};
use crate::host::CommandHost;
use crate::load::load;
use crate::output::summary;
use crate::post_render::{post_render, set_post_renderer};
use crate::session::cluster::ClusterSession;

pub fn commands() -> [Command; 4] {
    let upgrade = Command::new("upgrade")
        .about("Show what an upgrade would change; writes nothing")
        .arg(release::name())
        .arg(operand("chart", "CHART", reference::HELP))
        .args(release::reuse())
        .args([
            switch("live", "Compare with the objects in the cluster, not with the stored manifest")
                .visible_alias("three-way-merge"),
            switch("no-hooks", "Leave hooks out"),
            capabilities::kube_version_flag("The Kubernetes version in .Capabilities [default: the cluster's]"),
            capabilities::api_versions_flag(),
            switch("disable-validation", "Accept kinds that the cluster lacks, and objects that are not the release's"),
            release::dry_run("With client, ask no cluster, and show everything as added"),
            // A diff has the server validate nothing, and always shows what the upgrade does with crds/.
            switch("disable-openapi-validation", "").hide(true),
            switch("include-crds", "").hide(true),
            switch("install", "Take an absent release as empty").short('i').alias("allow-unreleased"),
            switch("take-ownership", "Accept objects that exist and are not the release's"),
            values::skip_schema_flag(),
            capabilities::dns_flag(),
            release::server_side(),
            switch("force-conflicts", "Show the fields that are taken back from other managers"),
            switch("force-delete", "Show the deletion of a CRD or a namespace that is in use"),
            release::crds(),
            release::skip_crds(),
            release::ignore(),
            release::owner(),
            values::schema_flag(),
            limits::flag(),
        ])
        .args(diff::flags())
        .args(values::flags())
        .args(reference::flags())
        .args(post_renderer::flags())
        .args(common::flags());
    let number = |id, name| Arg::new(id).value_name(name).value_parser(value_parser!(u32));
    let revision = Command::new("revision")
        .about("Show what differs between two revisions of a release")
        .arg(release::name())
        .arg(number("old", "OLD").required(true).help("The revision of the old side"))
        .arg(number("new", "NEW").help("The revision of the new side [default: the latest]"))
        .args(diff::flags());
    let rollback = Command::new("rollback")
        .about("Show what differs between the latest revision of a release and an earlier one")
        .arg(release::name())
        .arg(release::revision_operand())
        .args(diff::flags());
    let release = Command::new("release")
        .about("Show what differs between two releases of one chart")
        .arg(operand("old", "OLD", "NAME or NAMESPACE/NAME"))
        .arg(operand("new", "NEW", "NAME or NAMESPACE/NAME"))
        .args(diff::flags());
    [upgrade, revision, rollback, release].map(on_cluster)
}

pub fn run(name: &str, arguments: &ArgMatches) -> Result<Diff> {
    match name {
        "upgrade" => upgrade(arguments),
        "revision" => revision(arguments),
        "rollback" => rollback(arguments),
        _ => release(arguments),
    }
}

/// As in helm-diff, tests count only on request: no upgrade runs them.
fn options(arguments: &ArgMatches) -> DiffOptions {
    let mut options = diff::options(arguments);
    options.exclude_tests = !helm_diff::includes_tests(arguments);
    options
}

fn upgrade(arguments: &ArgMatches) -> Result<Diff> {
    let mut request = DiffUpgradeRequest::new(release::release_name(arguments));
    request.values = values::layers(arguments);
    request.helm_version = global::helm_version(arguments)?;
    common::read!(request, arguments);
    let is_validated = !arguments.is_on("disable-validation");
    request.take_ownership = arguments.is_on("take-ownership") || !is_validated;
    request.kube_version = capabilities::kube_version(arguments);
    request.api_versions = capabilities::api_versions(arguments);
    request.skip_schema_validation = values::skips_schema(arguments);
    request.schemas = values::schemas(arguments);
    request.enable_dns = capabilities::enables_dns(arguments);
    request.limits = limits::read(arguments)?;
    request.install = arguments.is_on("install");
    read_reuse!(request, arguments);
    request.owner_references = release::owners_of(arguments)?;
    request.crds = release::crd_policy(arguments);
    request.server_side = release::server_side_of(arguments);
    request.force_conflicts = arguments.is_on("force-conflicts");
    request.force_delete = arguments.is_on("force-delete");
    request.ignore = release::ignore_of(arguments)?;
    request.live = arguments.value("live").unwrap_or_else(|| is_set("HELM_DIFF_THREE_WAY_MERGE"));
    request.options = options(arguments);
    request.options.exclude_hooks = arguments.is_on("no-hooks");
    let chart =
        load(arguments, &Reference::new(arguments, arguments.text("chart").unwrap_or_default()), request.limits)?;
    if release::dry_run_of(arguments) == DryRun::Client {
        return as_install(arguments, &chart, request);
    }
    let mut session = ClusterSession::open_with(arguments, move |event| {
        !is_validated && matches!(event, Event::Warning(warning) if warning.code == "crd_missing")
    })?;
    set_post_renderer(arguments, &mut session, &mut request.post_renderer)?;
    session.run(session.cluster.diff_upgrade(&chart, &request, &session.control))
}

/// Without a cluster, there is nothing on the old side.
fn as_install(arguments: &ArgMatches, chart: &Chart, request: DiffUpgradeRequest) -> Result<Diff> {
    let mut render = RenderRequest::new(request.name);
    render.namespace = namespace(arguments);
    render.helm_version = request.helm_version;
    render.values = request.values;
    render.kube_version = request.kube_version;
    render.api_versions = request.api_versions;
    render.include_crds = arguments.is_on("include-crds");
    render.skip_schema_validation = request.skip_schema_validation;
    render.enable_dns = request.enable_dns;
    render.common_labels = request.common_labels;
    render.common_annotations = request.common_annotations;
    render.common_labels_in_selectors = request.common_labels_in_selectors;
    render.limits = request.limits;
    let rendered = chart.render_with(&render, &CommandHost::new(arguments))?;
    let rendered = post_render(arguments, rendered, &render)?;
    let mut comparison = ManifestDiffRequest::default();
    comparison.namespace = render.namespace;
    comparison.options = request.options;
    comparison.limits = request.limits;
    diff_manifests("", rendered.manifest_bytes(), &comparison)
}

fn rollback(arguments: &ArgMatches) -> Result<Diff> {
    let name = release::release_name(arguments);
    let session = ClusterSession::open(arguments)?;
    let latest = session.run(session.cluster.get(&GetRequest::new(name), &session.control))?.revision;
    let mut request = DiffRevisionRequest::new(name);
    request.old = Some(latest);
    request.new = Some(release::revision_of(arguments).unwrap_or(latest - 1));
    request.options = options(arguments);
    session.run(session.cluster.diff_revision(&request, &session.control))
}

fn release(arguments: &ArgMatches) -> Result<Diff> {
    let session = ClusterSession::open(arguments)?;
    let manifest = |side| {
        let given = arguments.text(side).unwrap_or_default();
        let (namespace, name) =
            given.split_once('/').map_or((None, given), |(namespace, name)| (Some(namespace), name));
        let mut request = GetRequest::new(name);
        request.namespace = namespace.map(str::to_owned);
        let release = session.run(session.cluster.get(&request, &session.control));
        release.map(|release| format!("{}\n{}", release.manifest, summary::hooks(&release)))
    };
    let mut request = ManifestDiffRequest::default();
    request.options = options(arguments);
    request.options.pair_by_source = true;
    diff_manifests(manifest("old")?, manifest("new")?, &request)
}

fn revision(arguments: &ArgMatches) -> Result<Diff> {
    let mut request = DiffRevisionRequest::new(release::release_name(arguments));
    request.old = arguments.value("old");
    request.new = arguments.value("new");
    request.options = options(arguments);
    let session = ClusterSession::open(arguments)?;
    session.run(session.cluster.diff_revision(&request, &session.control))
}
