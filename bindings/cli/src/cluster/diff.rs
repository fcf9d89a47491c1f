//! `charthouse diff upgrade`, `revision`, `rollback` and `release`.

use charthouse::release::{DiffRevisionRequest, DiffUpgradeRequest, DryRun, Event, GetRequest};
use charthouse::{Chart, Diff, DiffOptions, ManifestDiffRequest, RenderRequest, Result, diff_manifests};
use clap::{Arg, ArgMatches, Command, value_parser};

use super::session::Session;
use super::{deploy, flags, preview, summary};
use crate::flags::{Flags, is_set, limit, option, optional, repeated, switch};
use crate::host::CommandHost;
use crate::namespace::namespace;
use crate::{diff, lint, reference, shaping, values};

pub fn commands() -> [Command; 4] {
    let upgrade = Command::new("upgrade")
        .about("Show what an upgrade would change; writes nothing")
        .arg(flags::name())
        .arg(Arg::new("chart").value_name("CHART").required(true).help(reference::HELP))
        .args(deploy::reuse_flags())
        .args([
            switch("live", "Compare with the objects in the cluster, not with the stored manifest")
                .visible_alias("three-way-merge"),
            switch("no-hooks", "Leave hooks out"),
            option("kube-version", "VERSION", "The Kubernetes version in .Capabilities [default: the cluster's]"),
            repeated("api-versions", "VERSIONS", "More API versions for .Capabilities").short('a').value_delimiter(','),
            switch("disable-validation", "Accept kinds that the cluster lacks, and objects that are not the release's"),
            optional("dry-run", "client")
                .value_name("MODE")
                .help("With client, ask no cluster, and show everything as added")
                .value_parser(["none", "client", "server", "true", "false"])
                .hide_possible_values(true),
            // A diff has the server validate nothing, and always shows what the upgrade does with crds/.
            switch("disable-openapi-validation", "").hide(true),
            switch("include-crds", "").hide(true),
            switch("install", "Take an absent release as empty").short('i').alias("allow-unreleased"),
            switch("take-ownership", "Accept objects that exist and are not the release's"),
            switch("skip-schema-validation", "Do not check the values against values.schema.json"),
            switch("enable-dns", "Let getHostByName resolve names"),
            flags::server_side(),
            switch("force-conflicts", "Show the fields that are taken back from other managers"),
            switch("force-delete", "Show the deletion of a CRD or a namespace that is in use"),
            deploy::crds_flag(),
            switch("skip-crds", "Leave the files of crds/ alone"),
            flags::ignore(),
            flags::owner(),
            lint::schema_flag(),
            limit(),
        ])
        .args(diff::flags())
        .args(values::flags())
        .args(reference::flags())
        .args(shaping::post_renderer_flags())
        .args(shaping::common_flags());
    let number = |id, name| Arg::new(id).value_name(name).value_parser(value_parser!(u32));
    let revision = Command::new("revision")
        .about("Show what differs between two revisions of a release")
        .arg(flags::name())
        .arg(number("old", "OLD").required(true).help("The revision of the old side"))
        .arg(number("new", "NEW").help("The revision of the new side [default: the latest]"))
        .args(diff::flags());
    let rollback = Command::new("rollback")
        .about("Show what differs between the latest revision of a release and an earlier one")
        .arg(flags::name())
        .arg(number("revision", "REVISION").help("The revision [default: the one before the latest]"))
        .args(diff::flags());
    let release = Command::new("release")
        .about("Show what differs between two releases of one chart")
        .arg(Arg::new("old").value_name("OLD").required(true).help("NAME or NAMESPACE/NAME"))
        .arg(Arg::new("new").value_name("NEW").required(true).help("NAME or NAMESPACE/NAME"))
        .args(diff::flags());
    [upgrade, revision, rollback, release].map(flags::on_cluster)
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
    options.exclude_tests = !arguments.is_on("include-tests");
    options
}

fn upgrade(arguments: &ArgMatches) -> Result<Diff> {
    let mut request = DiffUpgradeRequest::new(flags::release_name(arguments));
    request.values = values::layers(arguments);
    request.helm_version = arguments.helm_version()?;
    request.common_labels = arguments.pairs("common-label")?;
    request.common_annotations = arguments.pairs("common-annotation")?;
    request.common_labels_in_selectors = arguments.is_on("common-labels-in-selectors");
    let is_validated = !arguments.is_on("disable-validation");
    request.take_ownership = arguments.is_on("take-ownership") || !is_validated;
    request.kube_version = arguments.text("kube-version").map(str::to_owned);
    request.api_versions = arguments.texts("api-versions").filter(|version| !version.is_empty()).collect();
    request.skip_schema_validation = arguments.is_on("skip-schema-validation");
    request.schemas = lint::schemas(arguments);
    request.enable_dns = arguments.is_on("enable-dns");
    request.limits = arguments.limits()?;
    request.install = arguments.is_on("install");
    request.reset_values = arguments.is_on("reset-values");
    request.reuse_values = arguments.is_on("reuse-values");
    request.reset_then_reuse_values = arguments.is_on("reset-then-reuse-values");
    request.owner_references = flags::owners_of(arguments)?;
    request.crds = deploy::crd_policy(arguments);
    request.server_side = flags::server_side_of(arguments);
    request.force_conflicts = arguments.is_on("force-conflicts");
    request.force_delete = arguments.is_on("force-delete");
    request.ignore = flags::ignore_of(arguments)?;
    request.live = arguments.get_one("live").copied().unwrap_or_else(|| is_set("HELM_DIFF_THREE_WAY_MERGE"));
    request.options = options(arguments);
    let chart = reference::load(arguments, arguments.text("chart").unwrap_or_default(), request.limits)?;
    if flags::dry_run_of(arguments) == DryRun::Client {
        return as_install(arguments, &chart, request);
    }
    let mut session = Session::open_with(arguments, move |event| {
        !is_validated && matches!(event, Event::Warning(warning) if warning.code == "crd_missing")
    })?;
    preview::set_post_renderer(arguments, &mut session, &mut request.post_renderer)?;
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
    let rendered = preview::post_render(arguments, rendered, &render)?;
    let mut comparison = ManifestDiffRequest::default();
    comparison.namespace = render.namespace;
    comparison.options = request.options;
    comparison.limits = request.limits;
    diff_manifests("", rendered.manifest_bytes(), &comparison)
}

fn rollback(arguments: &ArgMatches) -> Result<Diff> {
    let (name, session) = (flags::release_name(arguments), Session::open(arguments)?);
    let latest = session.run(session.cluster.get(&GetRequest::new(name), &session.control))?.revision;
    let mut request = DiffRevisionRequest::new(name);
    request.old = Some(latest);
    request.new = Some(flags::revision_of(arguments).unwrap_or(latest - 1));
    request.options = options(arguments);
    session.run(session.cluster.diff_revision(&request, &session.control))
}

fn release(arguments: &ArgMatches) -> Result<Diff> {
    let session = Session::open(arguments)?;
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
    let mut request = DiffRevisionRequest::new(flags::release_name(arguments));
    (request.old, request.new) = (arguments.get_one("old").copied(), arguments.get_one("new").copied());
    request.options = options(arguments);
    let session = Session::open(arguments)?;
    session.run(session.cluster.diff_revision(&request, &session.control))
}
