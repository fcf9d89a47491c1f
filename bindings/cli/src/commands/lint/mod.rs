//! `charthouse lint`.

mod branches;
mod github;
mod linted;
mod sarif;
mod targets;

use std::path::Path;
use std::process::ExitCode;

use charthouse::{Diagnostic, Host, IpFamily, LintRequest, LintResult, Result, SchemaSource, Severity};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

use self::linted::Linted;
use self::targets::Targets;
use crate::flags::namespace::namespace;
use crate::flags::reference::{self, Reference};
use crate::flags::{
    BEYOND_HELM, Flags, capabilities, cluster, global, limits, lookup, operands, option, repeated, switch, values,
};
use crate::host::CommandHost;
use crate::load::load;
use crate::output::report::{Reporter, on_one_line};
use crate::output::stdout;

const CHART_HELP: &str =
    "A folder, a .tgz, REPOSITORY/CHART, a URL or an oci:// reference; a folder of charts; or a file of a chart";

pub fn command() -> Command {
    Command::new("lint").about("Find the mistakes of a chart and its values, without a cluster").defer(|command| {
        command
            .args_override_self(true)
            .arg(operands("charts", "CHART", CHART_HELP))
            .args([
                switch("strict", "Fail on warnings too"),
                switch("quiet", "Print only warnings and errors"),
                switch("with-subcharts", "Also lint each subchart as a chart of its own"),
                values::skip_schema_flag(),
                capabilities::kube_version_flag("The Kubernetes version to render and check for"),
            ])
            .args(reference::flags())
            .args(cluster::download_flags())
            .args(values::flags())
            .args(own_flags().map(|flag| flag.help_heading(BEYOND_HELM)))
            .args(branches::flags().map(|flag| flag.help_heading("All branches")))
    })
}

fn own_flags() -> [Arg; 11] {
    [
        option("output", "FORMAT", "How to print the findings")
            .short('o')
            .value_parser(["text", "json", "sarif", "github"]),
        repeated("ignore", "CODES", "Switch codes off, such as duplicate_key").value_delimiter(','),
        values::schema_flag(),
        repeated("crds", "PATH", "A file or folder of CustomResourceDefinitions to check custom resources against"),
        switch("ci-values", "Lint once with each of the chart's ci/*-values.yaml"),
        switch("isolated", "Disregard the chart's .charthouse-lint.yaml, and comments that silence findings"),
        option("name", "NAME", "The release's name [default: test-release]"),
        capabilities::api_versions_flag(),
        repeated("ip-families", "FAMILIES", "The cluster's: IPv4, IPv6 or both")
            .value_delimiter(',')
            .value_parser(["IPv4", "IPv6"])
            .ignore_case(true),
        lookup::flag(),
        limits::flag(),
    ]
}

pub fn run(arguments: &ArgMatches, reporter: &Reporter) -> Result<ExitCode> {
    let format = arguments.text("output").unwrap_or("text");
    let targets = match reference::repository(arguments) {
        Some(_) => Targets { charts: arguments.texts("charts").collect(), ..Targets::default() },
        None => Targets::find(arguments.texts("charts")),
    };
    if let ([], [stray, ..]) = (&targets.charts[..], &targets.strays[..]) {
        let mut note = Diagnostic::warning("no_chart", format!("there is nothing to lint: no chart holds {stray}"));
        note.severity = Severity::Info;
        reporter.show(&[note]);
    }
    let charts = match lint_all(arguments, targets.charts) {
        Err(error) if format == "json" => {
            stdout::print(&stdout::json_of_failure(&error)?)?;
            return Err(error);
        }
        outcome => outcome?,
    };
    let all = charts.iter().flat_map(|chart| chart.result.diagnostics.iter().cloned());
    let mut result = LintResult::new(all.collect(), false);
    result.passed = charts.iter().all(|chart| chart.result.passed);
    result.coverage = branches::joined(charts.iter().map(|chart| &chart.result));
    match format {
        "json" => stdout::print_json(&result)?,
        "sarif" => stdout::print_json(&sarif::log(&charts))?,
        "github" => stdout::print(github::annotations(&charts).as_bytes())?,
        _ => stdout::print(describe(&charts, reporter, arguments.is_on("quiet")).as_bytes())?,
    }
    Ok(if result.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A chart that does not load calls its files by its name, if it has one, and those of subcharts by their folders.
fn with_path(mut diagnostic: Diagnostic, folder: &str) -> Diagnostic {
    let file = diagnostic.file.as_deref().unwrap_or_default();
    let path = Path::new(folder).join(file.split_once('/').map_or(file, |(_, within)| within));
    diagnostic.path = path.is_file().then(|| path.to_string_lossy().trim_start_matches("./").to_owned());
    diagnostic
}

fn lint_all(arguments: &ArgMatches, charts: Vec<String>) -> Result<Vec<Linted>> {
    let host = CommandHost::new(arguments);
    let request = request(arguments, &host)?;
    let lint = |path: String| {
        let mut result = match load(arguments, &Reference::new(arguments, &path), request.limits) {
            Ok(chart) => chart.lint_with(&request, &host)?,
            Err(error) => {
                LintResult::new(error.into_diagnostics().into_iter().map(|it| with_path(it, &path)).collect(), false)
            }
        };
        result.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Info || !arguments.is_on("quiet"));
        Ok(Linted { path, result })
    };
    charts.into_iter().map(lint).collect()
}

fn request(arguments: &ArgMatches, host: &dyn Host) -> Result<LintRequest> {
    let mut request = arguments.text("name").map_or_else(LintRequest::default, LintRequest::new);
    request.namespace = namespace(arguments);
    request.values = values::layers(arguments);
    request.helm_version = global::helm_version(arguments)?;
    request.kube_version = capabilities::kube_version(arguments);
    request.api_versions = capabilities::api_versions(arguments);
    let family = |name: String| if name.ends_with('4') { IpFamily::Ipv4 } else { IpFamily::Ipv6 };
    request.ip_families = arguments.texts("ip-families").map(family).collect();
    request.lookup = lookup::objects(arguments, host)?;
    request.schemas = values::schemas(arguments);
    request.crds = arguments.texts("crds").map(SchemaSource::File).collect();
    request.skip_schema_validation = values::skips_schema(arguments);
    request.with_subcharts = arguments.is_on("with-subcharts");
    request.ci_values = arguments.is_on("ci-values");
    request.isolated = arguments.is_on("isolated");
    let flags = arguments.ids().map(|flag| flag.to_string());
    request.given = Some(flags.filter(|flag| arguments.value_source(flag) == Some(ValueSource::CommandLine)).collect());
    request.strict = arguments.is_on("strict");
    request.ignore = arguments.texts("ignore").collect();
    request.limits = limits::read(arguments)?;
    branches::configure(&mut request, arguments);
    Ok(request)
}

fn describe(charts: &[Linted], reporter: &Reporter, is_quiet: bool) -> String {
    let mut text = String::new();
    for chart @ Linted { result, .. } in
        charts.iter().filter(|chart| !(is_quiet && chart.result.diagnostics.is_empty()))
    {
        text.extend(
            result
                .diagnostics
                .iter()
                .map(|diagnostic| reporter.for_stdout(diagnostic) + &branches::reproduction(diagnostic) + "\n\n"),
        );
        text.extend(result.coverage.as_ref().filter(|_| !is_quiet).map(branches::summary));
        text += &format!("{}\n", on_one_line(&chart.verdict()));
    }
    text
}
