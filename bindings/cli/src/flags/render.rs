//! The flags of a render, which `template` and `diff local` share.

use charthouse::{Host, RenderRequest, Result};
use clap::{Arg, ArgMatches, value_parser};

use super::namespace::namespace;
use super::{Flags, capabilities, common, global, limits, lookup, option, repeated, switch, values};

/// Which documents the manifest has.
pub fn selection_flags() -> [Arg; 4] {
    [
        repeated("show-only", "PATTERN", "Print only what these files render, such as templates/service.yaml")
            .short('s'),
        switch("include-crds", "Print the files of crds/ too"),
        switch("no-hooks", "Leave hooks out"),
        switch("skip-tests", "Leave test hooks out"),
    ]
}

/// How the templates run.
pub fn setting_flags() -> [Arg; 6] {
    [
        capabilities::kube_version_flag("The Kubernetes version in .Capabilities"),
        capabilities::api_versions_flag(),
        switch("is-upgrade", "Set .Release.IsUpgrade instead of .Release.IsInstall"),
        values::skip_schema_flag(),
        switch("render-subchart-notes", "Add the notes of subcharts to those in -o json"),
        capabilities::dns_flag(),
    ]
}

/// Those that Helm lacks.
pub fn own_flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("seed", "NUMBER", "Make random values, and the time, repeatable; secrets become predictable")
            .value_parser(value_parser!(u64)),
        option("now", "TIME", "The time that templates see, such as 2025-01-31T12:00:00Z"),
        lookup::flag(),
        limits::flag(),
    ];
    flags.into_iter().chain(common::flags())
}

/// Reads the flags above, and those for values.
pub fn request(arguments: &ArgMatches, name: Option<String>, host: &dyn Host) -> Result<RenderRequest> {
    let mut request = name.map_or_else(RenderRequest::default, RenderRequest::new);
    request.namespace = namespace(arguments);
    request.values = values::layers(arguments);
    request.helm_version = global::helm_version(arguments)?;
    request.show_only = arguments.texts("show-only").map(|pattern| charthouse_os::with_slashes(&pattern)).collect();
    request.include_crds = arguments.is_on("include-crds");
    request.no_hooks = arguments.is_on("no-hooks");
    request.skip_tests = arguments.is_on("skip-tests");
    request.kube_version = capabilities::kube_version(arguments);
    request.api_versions = capabilities::api_versions(arguments);
    request.is_upgrade = arguments.is_on("is-upgrade");
    request.skip_schema_validation = values::skips_schema(arguments);
    request.render_subchart_notes = arguments.is_on("render-subchart-notes");
    request.enable_dns = capabilities::enables_dns(arguments);
    request.seed = arguments.value("seed");
    request.now = arguments.text("now").map(str::to_owned);
    common::read!(request, arguments);
    request.limits = limits::read(arguments)?;
    request.lookup = lookup::objects(arguments, host)?;
    Ok(request)
}
