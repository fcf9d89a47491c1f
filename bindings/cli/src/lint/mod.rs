//! `charthouse lint`.

mod branches;
mod github;
mod sarif;
mod targets;

use std::path::Path;
use std::process::ExitCode;

use charthouse::{Diagnostic, Host, IpFamily, LintRequest, LintResult, Result, SchemaSource, Severity};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

use self::targets::Targets;
use crate::flags::{Flags, limit, option, repeated, switch};
use crate::host::CommandHost;
use crate::namespace::namespace;
use crate::report::{Reporter, printable};
use crate::template::lookup_objects;
use crate::{connection, reference, stdout, values};

const CHART_HELP: &str =
    "A folder, a .tgz, REPOSITORY/CHART, a URL or an oci:// reference; a folder of charts; or a file of a chart";

pub fn command() -> Command {
    Command::new("lint").about("Find the mistakes of a chart and its values, without a cluster").defer(|command| {
        let charts = Arg::new("charts").value_name("CHART").num_args(1..).required(true);
        command
            .args_override_self(true)
            .arg(charts.action(clap::ArgAction::Append).help(CHART_HELP))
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

fn own_flags() -> [Arg; 11] {
    [
        option("output", "FORMAT", "How to print the findings")
            .short('o')
            .value_parser(["text", "json", "sarif", "github"]),
        repeated("ignore", "CODES", "Switch codes off, such as duplicate_key").value_delimiter(','),
        schema_flag(),
        repeated("crds", "PATH", "A file or folder of CustomResourceDefinitions to check custom resources against"),
        switch("ci-values", "Lint once with each of the chart's ci/*-values.yaml"),
        switch("isolated", "Disregard the chart's .charthouse-lint.yaml, and comments that silence findings"),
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
    let targets = match arguments.text("repo") {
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
            stdout::print_json(&serde_json::json!({ "error": error }))?;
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

struct Linted {
    path: String,
    result: LintResult,
}

impl Linted {
    fn verdict(&self) -> String {
        let verdict = if self.result.passed { "passed" } else { "failed" };
        let [errors, warnings] = [(Severity::Error, "error"), (Severity::Warning, "warning")]
            .map(|(severity, noun)| count(&self.result.diagnostics, severity, noun));
        format!("{} {verdict}: {errors}, {warnings}", self.path)
    }

    /// Tools show no finding that lacks a file, so one without a path stands at the chart.
    fn place(&self, path: Option<&str>, position: Option<(u32, u32)>) -> (String, Option<(u32, u32)>) {
        let metadata = Path::new(&self.path).join("Chart.yaml");
        match path {
            Some(path) => (path.to_owned(), position),
            None if metadata.exists() => (metadata.to_string_lossy().trim_start_matches("./").to_owned(), None),
            None => (self.path.clone(), None),
        }
    }
}

/// All that is to be said of a finding, for tools that show one text at its path.
fn in_full(diagnostic: &Diagnostic) -> String {
    let summary = if diagnostic.path.is_some() { diagnostic.message.clone() } else { diagnostic.to_string() };
    diagnostic.help.iter().fold(summary, |text, help| format!("{text}\n{help}")) + &branches::reproduction(diagnostic)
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
        let mut result = match reference::load(arguments, &path, request.limits) {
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
    request.ci_values = arguments.is_on("ci-values");
    request.isolated = arguments.is_on("isolated");
    let flags = arguments.ids().map(|flag| flag.to_string());
    request.given = Some(flags.filter(|flag| arguments.value_source(flag) == Some(ValueSource::CommandLine)).collect());
    request.strict = arguments.is_on("strict");
    request.ignore = arguments.texts("ignore").collect();
    request.limits = arguments.limits()?;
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
        text += &format!("{}\n", printable(&chart.verdict()));
    }
    text
}

fn count(diagnostics: &[Diagnostic], severity: Severity, noun: &str) -> String {
    let count = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
