//! The flags of every diff.

use std::env;

use charthouse::DiffOptions;
use clap::{Arg, ArgMatches, value_parser};

use super::{Flags, helm_diff, option, repeated, switch};

const FORMATS: [&str; 6] = ["diff", "json", "simple", "structured", "template", "dyff"];

pub fn flags() -> impl Iterator<Item = Arg> {
    let filters = [
        repeated("include-kind", "KIND", "Show only objects of these kinds").value_delimiter(','),
        repeated("exclude-kind", "KIND", "Leave out objects of these kinds").value_delimiter(','),
        repeated("include-name", "NAME", "Show only objects with these names").value_delimiter(','),
        repeated("exclude-name", "NAME", "Leave out objects with these names").value_delimiter(','),
        repeated("include-field", "PATH", "Show only changes at or below a path, such as spec.ports[*].port"),
        repeated("exclude-field", "PATH", "Leave out changes at or below a path"),
    ];
    let flags = [
        option("output", "FORMAT", "A unified diff, JSON, or a report of helm-diff's [env: HELM_DIFF_OUTPUT]")
            .short('o')
            .value_parser(FORMATS),
        option("context", "LINES", "Unchanged lines around each change, or -1 for all [default: 3]")
            .short('C')
            .value_parser(value_parser!(i64)),
        switch("show-secrets", "Show the data of Secrets"),
        switch("summary", "Show one line for each object"),
        switch("show-version-labels", "Show each object in which only the chart's version labels change"),
        switch("detailed-exitcode", "Exit with 2 if there are changes"),
    ];
    let filters = filters.map(|flag| flag.help_heading("Filters, in which * stands for any text"));
    flags.into_iter().chain(filters).chain(helm_diff::flags())
}

pub fn options(arguments: &ArgMatches) -> DiffOptions {
    let mut options = DiffOptions::default();
    let from_variable = || env::var("HELM_DIFF_OUTPUT_CONTEXT").ok()?.parse().ok();
    if let Some(lines) = arguments.value::<i64>("context").or_else(from_variable) {
        options.context = u32::try_from(lines).unwrap_or(u32::MAX);
    }
    options.show_secrets = arguments.is_on("show-secrets");
    options.summary = arguments.is_on("summary");
    options.show_version_labels = arguments.is_on("show-version-labels");
    options.include_kinds = arguments.texts("include-kind").collect();
    options.exclude_kinds = arguments.texts("exclude-kind").collect();
    options.include_names = arguments.texts("include-name").collect();
    options.exclude_names = arguments.texts("exclude-name").collect();
    options.include_fields = arguments.texts("include-field").collect();
    options.exclude_fields = arguments.texts("exclude-field").collect();
    helm_diff::read(arguments, &mut options);
    options
}

pub fn format(arguments: &ArgMatches) -> String {
    arguments.setting("output", "HELM_DIFF_OUTPUT").unwrap_or_default()
}

pub fn has_detailed_exit_code(arguments: &ArgMatches) -> bool {
    arguments.is_on("detailed-exitcode")
}
