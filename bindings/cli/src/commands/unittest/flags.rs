//! The flags of helm-unittest, and ours.

use charthouse::unittest::{ReportFormat, UnitTestRequest, files_matching};
use charthouse::{Result, SystemHost, Values};
use charthouse_os::with_slashes;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command};

use crate::flags::{Flags, global, limits, links, operands, option, optional, repeated, switch, usage, values};

pub fn command() -> Command {
    // The plugin's `--color` needs no value. It must be declared before the global flags are passed down.
    let colors = PossibleValuesParser::new(["true", "false", "auto", "always", "never"]).map(|when| match &*when {
        "true" => "always".to_owned(),
        "false" => "never".to_owned(),
        _ => when,
    });
    let color = optional("color", "true").value_name("WHEN").help("Colour the output [env: HELM_COLOR, NO_COLOR]");
    let command = Command::new("unittest").about("Run a chart's unit tests, written for helm-unittest");
    command.arg(color.value_parser(colors)).defer(|command| {
        command
            .args_override_self(true)
            .after_help("As in helm-unittest, charts render as in Helm 3. --helm-version 4 shows what the move breaks.")
            .arg(operands("charts", "CHART", "A chart's folder"))
            .args(plugin_flags())
            .args(coverage_flags().map(|flag| flag.help_heading("Coverage")))
            .args(own_flags().map(|flag| flag.help_heading("Beyond helm-unittest")))
    })
}

fn plugin_flags() -> [Arg; 11] {
    let types = ["JUnit", "NUnit", "XUnit", "Sonar", "JSON"];
    [
        repeated("file", "GLOB", "The suites, from the chart's folder [default: tests/*_test.yaml]").short('f'),
        repeated("values", "GLOB", "Values files for every test").short('v'),
        switch("update-snapshot", "Replace the snapshots that differ").short('u'),
        switch("with-subchart", "Also run the suites of subcharts [default: true]").short('s'),
        switch("strict", "Refuse every unknown key of a suite or a test, and not only the mistyped ones"),
        switch("failfast", "Stop a chart's tests at the first failure").short('q'),
        values::skip_schema_flag(),
        option("chart-tests-path", "FOLDER", "A chart, within the chart, whose templates render to suites"),
        option("output-file", "FILE", "Also write the verdicts to a file").short('o'),
        option("output-type", "TYPE", "That file's format [default: XUnit]")
            .short('t')
            .value_parser(types)
            .ignore_case(true),
        switch("debugPlugin", "Write what each template last rendered to into .debug/").short('d'),
    ]
}

fn coverage_flags() -> [Arg; 7] {
    let percentage = |text: &str| {
        let number = text.trim_end_matches('%').parse::<f64>().ok().filter(|number| (0.0..=100.0).contains(number));
        number.ok_or("write a percentage from 0 to 100")
    };
    [
        switch("coverage", "Print the lines and branches that ran, for each template and helper"),
        option("min-coverage", "PERCENT", "Fail if fewer of a chart's lines ran").value_parser(percentage),
        option("min-branch-coverage", "PERCENT", "Fail if fewer of a chart's branches ran").value_parser(percentage),
        switch("suggest-values", "Print values that take each branch that no test takes"),
        option("coverage-lcov", "FILE", "Write an LCOV tracefile"),
        option("coverage-cobertura", "FILE", "Write Cobertura's XML"),
        option("coverage-html", "FILE", "Write a page with the templates' text"),
    ]
}

fn own_flags() -> [Arg; 5] {
    [
        switch("watch", "Run again whenever a file changes").short('w'),
        switch("no-post-renderers", "Fail the tests that have a postRenderer, instead of running its program"),
        // Scripts pass it to every command. This one never uses the network.
        switch("offline", "").hide(true),
        links::flag(),
        limits::flag(),
    ]
}

pub fn charts(arguments: &ArgMatches) -> impl Iterator<Item = String> {
    arguments.texts("charts")
}

pub fn watches(arguments: &ArgMatches) -> bool {
    arguments.is_on("watch")
}

pub fn coverage_files(arguments: &ArgMatches) -> impl Iterator<Item = (&str, ReportFormat)> {
    let formats = [
        ("coverage-lcov", ReportFormat::Lcov),
        ("coverage-cobertura", ReportFormat::Cobertura),
        ("coverage-html", ReportFormat::Html),
    ];
    formats.into_iter().filter_map(|(flag, format)| Some((arguments.text(flag)?, format)))
}

pub fn output_file(arguments: &ArgMatches) -> Option<String> {
    arguments.given("output-file")
}

/// `None` for JSON.
pub fn output_type(arguments: &ArgMatches) -> Option<ReportFormat> {
    serde_json::from_value(arguments.text("output-type").unwrap_or("XUnit").to_lowercase().into()).ok()
}

pub fn request(arguments: &ArgMatches) -> Result<UnitTestRequest> {
    let mut request = UnitTestRequest::default();
    request.patterns = arguments.texts("file").map(|pattern| with_slashes(&pattern)).collect();
    for pattern in arguments.texts("values") {
        let paths = files_matching(&with_slashes(&pattern), &SystemHost::default())?;
        if paths.is_empty() {
            return Err(usage(format!("--values {pattern}: no file matches, from the working folder")));
        }
        request.values.extend(paths.into_iter().map(Values::File));
    }
    request.helm_version = global::chosen_helm_version(arguments)?.unwrap_or(request.helm_version);
    request.chart_tests_path = arguments.text("chart-tests-path").map(str::to_owned);
    request.update_snapshots = arguments.is_on("update-snapshot");
    request.strict = arguments.is_on("strict");
    request.fail_fast = arguments.is_on("failfast");
    request.skip_subcharts = arguments.value("with-subchart") == Some(false);
    request.skip_schema_validation = values::skips_schema(arguments);
    request.run_post_renderers = !arguments.is_on("no-post-renderers");
    request.keep_rendered = arguments.is_on("debugPlugin");
    request.min_line_coverage = arguments.value("min-coverage").unwrap_or(0.0);
    request.min_branch_coverage = arguments.value("min-branch-coverage").unwrap_or(0.0);
    request.suggest_values = arguments.is_on("suggest-values");
    request.coverage = arguments.is_on("coverage") || coverage_files(arguments).next().is_some();
    request.limits = limits::read(arguments)?;
    Ok(request)
}
