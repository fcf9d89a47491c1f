//! The flags and variables of the plugin helm-diff, for which `diff` stands in.

use std::env;

use charthouse::DiffOptions;
use clap::{Arg, ArgMatches, value_parser};

use super::{Flags, global, is_set, option, repeated, switch};

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        repeated("suppress", "KIND", "Name the changed objects of this kind, but show none of their fields"),
        switch("suppress-secrets", "The same as --suppress Secret").short('q'),
        repeated("suppress-output-line-regex", "REGEX", "Leave the lines that match out of the text"),
        switch("show-secrets-decoded", "Show the data of Secrets, decoded"),
        option("find-renames", "FRACTION", "Show as renamed what differs in less than this part of its lines")
            .short('D')
            .value_parser(value_parser!(f32)),
        switch("include-tests", "Compare the tests of a release too"),
        switch("no-color", "The same as --color never [env: HELM_DIFF_COLOR]"),
        // Objects are compared, not their texts.
        switch("normalize-manifests", "").hide(true),
        switch("strip-trailing-cr", "").hide(true),
    ];
    flags.into_iter().map(|flag| flag.help_heading("As in helm-diff"))
}

pub fn read(arguments: &ArgMatches, options: &mut DiffOptions) {
    options.suppress_kinds = arguments.texts("suppress").collect();
    options.suppress_kinds.extend(arguments.is_on("suppress-secrets").then(|| "Secret".to_owned()));
    options.suppress_lines = arguments.texts("suppress-output-line-regex").collect();
    options.decode_secrets = arguments.is_on("show-secrets-decoded");
    options.rename_percent = arguments.value::<f32>("find-renames").map_or(0, |part| (part * 100.0).round() as u32);
}

/// `auto`, `always` or `never`, if anything says which.
pub fn color(arguments: &ArgMatches) -> Option<String> {
    let variable = env::var("HELM_DIFF_COLOR").ok().filter(|text| !text.is_empty());
    let of_variable = variable.map(|_| if is_set("HELM_DIFF_COLOR") { "always" } else { "never" });
    let is_off = arguments.has("no-color") && arguments.is_on("no-color");
    if is_off { Some("never".to_owned()) } else { global::color_or(arguments, of_variable) }
}

#[cfg(feature = "native")]
pub fn includes_tests(arguments: &ArgMatches) -> bool {
    arguments.is_on("include-tests")
}
