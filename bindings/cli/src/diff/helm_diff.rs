//! The flags and variables of the plugin helm-diff, for which `diff` stands in.

use std::env;
use std::ffi::OsString;

use charthouse::DiffOptions;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Command, value_parser};

use crate::connection::command_position;
use crate::flags::{Flags, is_set, option, repeated, switch};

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
    let from_variable = || env::var("HELM_DIFF_OUTPUT_CONTEXT").ok()?.parse().ok();
    if let Some(lines) = arguments.get_one::<i64>("context").copied().or_else(from_variable) {
        options.context = u32::try_from(lines).unwrap_or(u32::MAX);
    }
    options.suppress_kinds = arguments.texts("suppress").collect();
    options.suppress_kinds.extend(arguments.is_on("suppress-secrets").then(|| "Secret".to_owned()));
    options.suppress_lines = arguments.texts("suppress-output-line-regex").collect();
    options.decode_secrets = arguments.is_on("show-secrets-decoded");
    options.rename_percent = arguments.get_one::<f32>("find-renames").map_or(0, |part| (part * 100.0).round() as u32);
    options.exclude_hooks = arguments.is_on_if_declared("no-hooks");
}

/// `auto`, `always` or `never`, if anything says which.
pub fn color(arguments: &ArgMatches) -> Option<String> {
    let variable = env::var("HELM_DIFF_COLOR").ok().filter(|text| !text.is_empty());
    let of_variable = variable.map(|_| if is_set("HELM_DIFF_COLOR") { "always" } else { "never" });
    let chosen = arguments.is_on_if_declared("no-color").then_some("never").or(arguments.text("color")).or(of_variable);
    chosen.map(str::to_owned).or_else(|| arguments.setting("color", "HELM_COLOR"))
}

/// Parses any command line. One for `diff` may have helm-diff's `--color` and, on request, flags that are not known.
pub fn parse(mut command: Command, mut words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let is_diff = command_position(&words).is_some_and(|at| words[at] == "diff");
    if is_diff {
        give_color_a_value(&mut words);
    }
    loop {
        let error = match command.try_get_matches_from_mut(&words) {
            Err(error) if is_diff && error.kind() == ErrorKind::UnknownArgument => error,
            parsed => return parsed,
        };
        let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let found = words.iter().position(|word| word.to_string_lossy().split('=').next() == Some(&flag));
        let Some(at) = found.filter(|_| flag.starts_with('-') && is_set("HELM_DIFF_IGNORE_UNKNOWN_FLAGS")) else {
            return Err(error);
        };
        // As in helm-diff, the next word is taken for the flag's value.
        if words.remove(at) == *flag && words.get(at).is_some_and(|next| !next.as_encoded_bytes().starts_with(b"-")) {
            words.remove(at);
        }
    }
}

/// In helm-diff `--color` is a switch, and in Helm it takes a value.
fn give_color_a_value(words: &mut [OsString]) {
    for at in 0..words.len() {
        let has_value = words.get(at + 1).is_some_and(|next| next == "auto" || next == "always" || next == "never");
        match words[at].to_str() {
            Some("--color") if !has_value => words[at] = "--color=always".into(),
            Some("--color=true") => words[at] = "--color=always".into(),
            Some("--color=false") => words[at] = "--color=never".into(),
            _ => {}
        }
    }
}
