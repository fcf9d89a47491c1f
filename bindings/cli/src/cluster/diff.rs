//! `charthouse diff upgrade` and `charthouse diff revision`.

use charthouse::release::{DiffRevisionRequest, DiffUpgradeRequest};
use charthouse::{Diff, Result};
use clap::{Arg, ArgMatches, Command, value_parser};

use super::session::Session;
use super::{deploy, flags};
use crate::flags::{Flags, limit, switch};
use crate::{diff, lint, reference, shaping, values};

pub fn commands() -> [Command; 2] {
    let upgrade = Command::new("upgrade")
        .about("Show what an upgrade would change; writes nothing")
        .arg(flags::name())
        .arg(Arg::new("chart").value_name("CHART").required(true).help(reference::HELP))
        .args(deploy::reuse_flags())
        .args([
            switch("live", "Compare with the objects in the cluster, not with the stored manifest"),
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
    [upgrade, revision].map(flags::on_cluster)
}

pub fn upgrade(arguments: &ArgMatches) -> Result<Diff> {
    let mut request = DiffUpgradeRequest::new(flags::release_name(arguments));
    request.values = values::layers(arguments);
    request.helm_version = arguments.helm_version()?;
    request.common_labels = arguments.pairs("common-label")?;
    request.common_annotations = arguments.pairs("common-annotation")?;
    request.common_labels_in_selectors = arguments.is_on("common-labels-in-selectors");
    request.take_ownership = arguments.is_on("take-ownership");
    request.post_renderer = shaping::post_renderer(arguments);
    request.skip_schema_validation = arguments.is_on("skip-schema-validation");
    request.schemas = lint::schemas(arguments);
    request.enable_dns = arguments.is_on("enable-dns");
    request.limits = arguments.limits()?;
    request.install = arguments.is_on("install");
    request.reset_values = arguments.is_on("reset-values");
    request.reuse_values = arguments.is_on("reuse-values");
    request.reset_then_reuse_values = arguments.is_on("reset-then-reuse-values");
    request.crds = deploy::crd_policy(arguments);
    request.server_side = flags::server_side_of(arguments);
    request.force_conflicts = arguments.is_on("force-conflicts");
    request.force_delete = arguments.is_on("force-delete");
    request.ignore = flags::ignore_of(arguments)?;
    request.live = arguments.is_on("live");
    request.options = diff::options(arguments);
    let chart = reference::load(arguments, arguments.text("chart").unwrap_or_default(), request.limits)?;
    let session = Session::open(arguments)?;
    session.run(session.cluster.diff_upgrade(&chart, &request, &session.control))
}

pub fn revision(arguments: &ArgMatches) -> Result<Diff> {
    let mut request = DiffRevisionRequest::new(flags::release_name(arguments));
    (request.old, request.new) = (arguments.get_one("old").copied(), arguments.get_one("new").copied());
    request.options = diff::options(arguments);
    let session = Session::open(arguments)?;
    session.run(session.cluster.diff_revision(&request, &session.control))
}
