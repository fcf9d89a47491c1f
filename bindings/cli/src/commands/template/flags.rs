//! The arguments of `charthouse template`, put together from their groups.

use std::ffi::OsString;

use clap::{Arg, ArgGroup, ArgMatches, Command};

use super::{batch, output, rendering};
use crate::flags::{
    BEYOND_HELM, BRIEF, cluster, global, naming, option, optional, post_renderer, reference, render, repeated, switch,
    values,
};

/// Helm's `template` takes the flags of `install`. These change nothing in a render.
const IDLE_SWITCHES: [&str; 13] = [
    "atomic",
    "create-namespace",
    "disable-openapi-validation",
    "force",
    "force-conflicts",
    "force-replace",
    "hide-notes",
    "replace",
    "rollback-on-failure",
    "server-side",
    "skip-crds",
    "take-ownership",
    "wait-for-jobs",
];
const IDLE_OPTIONS: [&str; 2] = ["description", "timeout"];

pub fn command() -> Command {
    Command::new("template")
        .about("Render a chart and print its manifest, as `helm template` does")
        .defer(|command| declare(command.override_usage("charthouse template [NAME] CHART [OPTIONS]"), |_| true))
}

/// Parses words that start with `template` without the other commands, and with only the flags that they name. None
/// for other words and where that fails, and so the whole command has help or an error to give.
pub fn parse_alone(words: &[OsString]) -> Option<ArgMatches> {
    words.first().filter(|&first| first == "template")?;
    let is_named = |flag: &Arg| {
        let names = |word: &OsString| match word.as_encoded_bytes() {
            [b'-', b'-', name @ ..] => flag.get_long().is_some_and(|long| name.starts_with(long.as_bytes())),
            [b'-', ..] => flag.get_short().is_some(),
            _ => false,
        };
        // --output refers to --output-dir.
        flag.get_id() == output::FOLDER || words.iter().any(names)
    };
    let command = || Command::new("template").group(ArgGroup::new(BRIEF)).args(global::flags().filter(is_named));
    // Even a flag that is left out takes time to make, so the usual ones are tried first.
    let usual = declare_first(command(), is_named).args(values::flags().filter(is_named));
    usual.try_get_matches_from(words).or_else(|_| declare(command(), is_named).try_get_matches_from(words)).ok()
}

fn declare_first(command: Command, is_wanted: impl Fn(&Arg) -> bool + Copy) -> Command {
    command
        .args_override_self(true)
        .args(naming::operands("The release's name [default: release-name]"))
        .args(render::selection_flags().into_iter().filter(is_wanted))
        .args(output::folder_flags().into_iter().filter(is_wanted))
        .args(render::setting_flags().into_iter().filter(is_wanted))
}

// Its callers would otherwise pay for its stack, which is many pages.
#[inline(never)]
fn declare(command: Command, is_wanted: impl Fn(&Arg) -> bool + Copy) -> Command {
    let naming = [naming::template_flag(), naming::generate_flag().hide(true)];
    let own = [output::format_flag()].into_iter().chain(render::own_flags());
    declare_first(command, is_wanted)
        .args(naming.into_iter().filter(is_wanted))
        .args(post_renderer::flags().into_iter().filter(is_wanted))
        .args(rendering::flags().into_iter().filter(is_wanted))
        .args(cluster::flags().filter(is_wanted))
        .args(reference::flags().chain([reference::update_flag()]).filter(is_wanted))
        .args(values::flags().filter(is_wanted))
        .args(own.filter(is_wanted).map(|flag| flag.help_heading(BEYOND_HELM)))
        .args(batch::flags().filter(is_wanted))
        .args(idle_flags().filter(is_wanted).map(|flag| flag.hide(true)))
}

fn idle_flags() -> impl Iterator<Item = Arg> {
    let others = [repeated("labels", "", "").short('l'), optional("wait", "watcher")];
    let switches = IDLE_SWITCHES.map(|name| switch(name, ""));
    let options = IDLE_OPTIONS.map(|name| option(name, "", ""));
    switches.into_iter().chain(options).chain(others)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(Into::into).collect()
    }

    fn contents(matches: &ArgMatches) -> Vec<String> {
        let values = |id: &str| matches.get_raw(id).into_iter().flatten().collect::<Vec<_>>();
        let mut all: Vec<_> = matches.ids().map(|id| format!("{id} {:?}", values(id.as_str()))).collect();
        all.sort();
        all
    }

    fn parse_in_full(line: &str) -> Option<ArgMatches> {
        command().args(global::flags()).try_get_matches_from(words(line)).ok()
    }

    #[test]
    fn the_brief_parse_agrees_with_the_full_one_on_every_flag() {
        let mut full = command().args(global::flags());
        full.build();
        let longs = full.get_arguments().filter_map(Arg::get_long).map(|long| format!("--{long}"));
        let shorts = full.get_arguments().filter_map(Arg::get_short).map(|short| format!("-{short}"));
        for flag in longs.chain(shorts) {
            for rest in [" c", "=json c", " 1 r c", " --debug c", "=1,2 -ns -o json r c", " -- --set c"] {
                let line = format!("template {flag}{rest}");
                let brief = parse_alone(&words(&line));
                assert_eq!(brief.as_ref().map(contents), parse_in_full(&line).as_ref().map(contents), "{line}");
            }
        }
    }

    #[test]
    fn what_the_brief_parse_does_not_know_is_left_to_the_full_one() {
        for line in ["template c --colour never", "template c --help", "template c --sett a=1"] {
            assert!(parse_alone(&words(line)).is_none(), "{line}");
        }
    }
}
