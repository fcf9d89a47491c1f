//! `charthouse lint`.

mod branches;
mod sarif;

use std::process::ExitCode;

use charthouse::{Diagnostic, Host, IpFamily, LintRequest, LintResult, Result, SchemaSource, Severity};
use clap::{Arg, ArgMatches, Command};

use crate::flags::{Flags, limit, option, repeated, switch};
use crate::host::CommandHost;
use crate::namespace::namespace;
use crate::report::Reporter;
use crate::template::lookup_objects;
use crate::{connection, reference, stdout, values};

pub fn command() -> Command {
    Command::new("lint").about("Find the mistakes of a chart and its values, without a cluster").defer(|command| {
        let charts = Arg::new("charts").value_name("CHART").num_args(1..).required(true);
        command
            .args_override_self(true)
            .arg(charts.action(clap::ArgAction::Append).help(reference::HELP))
            .args([
                switch("strict", "Fail on warnings too"),
                switch("quiet", "Print only warnings and errors"),
                switch("with-subcharts", "Also lint each subchart as a chart of its own"),
                switch("skip-schema-validation", "Do not check the values against values.schema.json"),
                option("kube-version", "VERSION", "The Kubernetes version to render and check for"),
            ])
            .args(reference::flags())
            .args(connection::download_flags())
            .args(values::flags())
            .args(own_flags().map(|flag| flag.help_heading("Beyond Helm")))
            .args(branches::flags().map(|flag| flag.help_heading("All branches")))
    })
}

fn own_flags() -> [Arg; 9] {
    [
        option("output", "FORMAT", "How to print the findings").short('o').value_parser(["text", "json", "sarif"]),
        repeated("ignore", "CODES", "Switch codes off, such as duplicate_key").value_delimiter(','),
        schema_flag(),
        repeated("crds", "FILE", "CustomResourceDefinitions to check custom resources against"),
        option("name", "NAME", "The release's name [default: test-release]"),
        repeated("api-versions", "VERSIONS", "More API versions for .Capabilities").short('a').value_delimiter(','),
        repeated("ip-families", "FAMILIES", "The cluster's: IPv4, IPv6 or both")
            .value_delimiter(',')
            .value_parser(["IPv4", "IPv6"])
            .ignore_case(true),
        repeated("lookup", "FILE", "A YAML or JSON file of objects that lookup finds"),
        limit(),
    ]
}

pub fn schema_flag() -> Arg {
    repeated("schema", "FILE", "A further JSON or OpenAPI schema that the values must meet")
}

pub fn schemas(arguments: &ArgMatches) -> Vec<SchemaSource> {
    arguments.texts("schema").map(SchemaSource::File).collect()
}

pub fn run(arguments: &ArgMatches, reporter: &Reporter) -> Result<ExitCode> {
    let format = arguments.text("output").unwrap_or("text");
    let charts = match lint_all(arguments) {
        Err(error) if format == "json" => {
            stdout::print_json(&serde_json::json!({ "error": error }))?;
            return Err(error);
        }
        outcome => outcome?,
    };
    let all = charts.iter().flat_map(|chart| chart.result.diagnostics.iter().cloned());
    let mut result = LintResult::new(all.collect(), arguments.is_on("strict"));
    result.coverage = branches::joined(charts.iter().map(|chart| &chart.result));
    match format {
        "json" => stdout::print_json(&result)?,
        "sarif" => stdout::print_json(&sarif::log(&charts))?,
        _ => stdout::print(describe(&charts, reporter, arguments.is_on("quiet")).as_bytes())?,
    }
    Ok(if result.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Linted {
    path: String,
    result: LintResult,
}

fn lint_all(arguments: &ArgMatches) -> Result<Vec<Linted>> {
    let host = CommandHost::new(arguments);
    let request = request(arguments, &host)?;
    let lint = |path: String| {
        let mut result = match reference::load(arguments, &path, request.limits) {
            Ok(chart) => chart.lint_with(&request, &host)?,
            Err(error) => LintResult::new(error.into_diagnostics(), request.strict),
        };
        result.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Info || !arguments.is_on("quiet"));
        Ok(Linted { path, result })
    };
    arguments.texts("charts").map(lint).collect()
}

fn request(arguments: &ArgMatches, host: &dyn Host) -> Result<LintRequest> {
    let mut request = arguments.text("name").map_or_else(LintRequest::default, LintRequest::new);
    request.namespace = namespace(arguments);
    request.values = values::layers(arguments);
    request.helm_version = arguments.helm_version()?;
    request.kube_version = arguments.text("kube-version").map(str::to_owned);
    request.api_versions = arguments.texts("api-versions").filter(|version| !version.is_empty()).collect();
    let family = |name: String| if name.ends_with('4') { IpFamily::Ipv4 } else { IpFamily::Ipv6 };
    request.ip_families = arguments.texts("ip-families").map(family).collect();
    request.lookup = lookup_objects(arguments, host)?;
    request.schemas = schemas(arguments);
    request.crds = arguments.texts("crds").map(SchemaSource::File).collect();
    request.skip_schema_validation = arguments.is_on("skip-schema-validation");
    request.with_subcharts = arguments.is_on("with-subcharts");
    request.strict = arguments.is_on("strict");
    request.ignore = arguments.texts("ignore").collect();
    request.limits = arguments.limits()?;
    branches::configure(&mut request, arguments);
    Ok(request)
}

fn describe(charts: &[Linted], reporter: &Reporter, is_quiet: bool) -> String {
    let mut text = String::new();
    for Linted { path, result } in charts.iter().filter(|chart| !(is_quiet && chart.result.diagnostics.is_empty())) {
        text.extend(
            result
                .diagnostics
                .iter()
                .map(|diagnostic| reporter.for_stdout(diagnostic) + &branches::reproduction(diagnostic) + "\n\n"),
        );
        text.extend(result.coverage.as_ref().filter(|_| !is_quiet).map(branches::summary));
        let verdict = if result.passed { "passed" } else { "failed" };
        let [errors, warnings] = [(Severity::Error, "error"), (Severity::Warning, "warning")]
            .map(|(severity, noun)| count(&result.diagnostics, severity, noun));
        text += &format!("{path} {verdict}: {errors}, {warnings}\n");
    }
    text
}

fn count(diagnostics: &[Diagnostic], severity: Severity, noun: &str) -> String {
    let count = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
