//! `charthouse template`.

mod flags;
mod output_dir;

use charthouse::{Chart, Error, ErrorCode, Host, LoadOptions, Metadata, RenderRequest, Result};
use clap::ArgMatches;

pub use self::flags::{command, parse_briefly, request_flags};
#[cfg(feature = "native")]
use crate::cluster::preview::render as render_natively;
use crate::flags::{Flags, usage};
use crate::host::CommandHost;
use crate::namespace::namespace;
use crate::report::Reporter;
use crate::{reference, stdout, values};

pub fn run(arguments: &ArgMatches, reporter: &Reporter) -> Result<()> {
    let as_json = arguments.text("output") == Some("json");
    let outcome = render(arguments, reporter, as_json);
    if let (Err(error), true) = (&outcome, as_json) {
        stdout::print_json(&serde_json::json!({ "error": error }))?;
    }
    outcome
}

fn render(arguments: &ArgMatches, reporter: &Reporter, as_json: bool) -> Result<()> {
    let host = CommandHost::new(arguments);
    let (name, path) = name_and_chart(arguments, &host)?;
    let request = request(arguments, name, &host)?;
    let chart = reference::load(arguments, path, request.limits)?;
    let native = render_natively(arguments, &chart, &request, &host).transpose();
    let rendered = native.unwrap_or_else(|| chart.render_with(&request, &host)).or_else(|error| {
        if arguments.is_debugging() && !as_json {
            print_unparsed(&error, &chart, &request, &host)?;
        }
        Err::<_, Error>(error)
    })?;
    reporter.show(rendered.warnings());
    match arguments.text("output-dir").filter(|folder| !folder.is_empty()) {
        Some(folder) => output_dir::write(&rendered, folder, &request, arguments.is_on("release-name"))?,
        None if as_json => stdout::print_json(&rendered.to_result()?)?,
        None => stdout::print(rendered.manifest_bytes())?,
    }
    // The process is about to end, and freeing a large chart piece by piece takes longer than printing it.
    std::mem::forget((chart, rendered));
    Ok(())
}

#[cfg(not(feature = "native"))]
fn render_natively(
    arguments: &ArgMatches,
    _: &Chart,
    _: &RenderRequest,
    _: &CommandHost,
) -> Result<Option<charthouse::Rendered>> {
    match crate::shaping::asks_cluster(arguments) || !crate::shaping::post_renderer(arguments).is_empty() {
        true => Err(usage("this build has no cluster support and no post-renderers")),
        false => Ok(None),
    }
}

pub fn name_and_chart<'m>(arguments: &'m ArgMatches, host: &dyn Host) -> Result<(String, &'m str)> {
    let (first, name_template) = (arguments.text("first").unwrap_or_default(), arguments.text("name-template"));
    match (arguments.text("second"), name_template) {
        (Some(_), _) if name_template.is_some() || arguments.is_on("generate-name") => {
            Err(usage("cannot set --generate-name or --name-template and also specify a name"))
        }
        (Some(chart), _) => Ok((first.to_owned(), chart)),
        (None, Some(template)) => Ok((render_name(template, host)?, first)),
        // Helm's `template` keeps this name even with --generate-name.
        (None, None) => Ok((RenderRequest::default().name, first)),
    }
}

fn render_name(template: &str, host: &dyn Host) -> Result<String> {
    let mut options = LoadOptions::default();
    options.metadata = Some(Metadata::new("--name-template", "0.0.0"));
    let files =
        Chart::from_files_with([("name", template)], &options)?.render_files_with(&RenderRequest::default(), host)?;
    Ok(files.into_iter().map(|file| file.text).collect())
}

pub fn request(arguments: &ArgMatches, name: String, host: &dyn Host) -> Result<RenderRequest> {
    let mut request = RenderRequest::new(name);
    request.namespace = namespace(arguments);
    request.values = values::layers(arguments);
    request.helm_version = arguments.helm_version()?;
    request.is_upgrade = arguments.is_on("is-upgrade");
    request.kube_version = arguments.text("kube-version").map(str::to_owned);
    request.api_versions = arguments.texts("api-versions").filter(|version| !version.is_empty()).collect();
    request.seed = arguments.get_one("seed").copied();
    request.now = arguments.text("now").map(str::to_owned);
    request.include_crds = arguments.is_on("include-crds");
    request.no_hooks = arguments.is_on("no-hooks");
    request.skip_tests = arguments.is_on("skip-tests");
    request.show_only = arguments.texts("show-only").map(|pattern| charthouse_os::with_slashes(&pattern)).collect();
    request.skip_schema_validation = arguments.is_on("skip-schema-validation");
    request.render_subchart_notes = arguments.is_on("render-subchart-notes");
    request.enable_dns = arguments.is_on("enable-dns");
    request.common_labels = arguments.pairs("common-label")?;
    request.common_annotations = arguments.pairs("common-annotation")?;
    request.common_labels_in_selectors = arguments.is_on("common-labels-in-selectors");
    request.limits = arguments.limits()?;
    request.lookup = lookup_objects(arguments, host)?;
    Ok(request)
}

pub fn lookup_objects(arguments: &ArgMatches, host: &dyn Host) -> Result<Vec<serde_json::Value>> {
    let mut all = Vec::new();
    for path in arguments.texts("lookup") {
        let objects = charthouse::parse_objects(&path, &host.read_file(&path)?)?;
        if let Some(number) = objects.iter().position(|object| object.api_version.is_empty() || object.kind.is_empty())
        {
            return Err(usage(format!("{path}: object {} needs an apiVersion and a kind", number + 1)));
        }
        all.extend(objects.into_iter().map(|object| object.content));
    }
    Ok(all)
}

/// What Helm prints under `--debug` once rendering has begun: the text of each template, if all of them ran.
fn print_unparsed(error: &Error, chart: &Chart, request: &RenderRequest, host: &dyn Host) -> Result<()> {
    use ErrorCode::{ChartRefused, IncompatibleKubeVersion, InvalidManifest, TemplateExecution, TemplateSyntax};
    let files = match error.code {
        InvalidManifest => chart.render_files_with(request, host)?,
        ChartRefused | IncompatibleKubeVersion | TemplateExecution | TemplateSyntax => Vec::new(),
        _ => return Ok(()),
    };
    let files = files.into_iter().filter(|file| !file.text.trim().is_empty());
    let text: String = files.map(|file| format!("---\n# Source: {}\n{}\n", file.source, file.text)).collect();
    stdout::print(format!("{}\n", text.trim()).as_bytes())
}
