//! `--allow-outside-links`.

use charthouse::{Limits, LoadOptions};
use clap::{Arg, ArgMatches};

use super::{Flags, is_set, switch};

const NAME: &str = "allow-outside-links";

pub fn flag() -> Arg {
    switch(NAME, "Follow links out of a chart's folder and Git work tree [env: CHARTHOUSE_ALLOW_OUTSIDE_LINKS]")
}

pub fn are_allowed_outside(arguments: &ArgMatches) -> bool {
    if arguments.has(NAME) { arguments.is_on(NAME) } else { is_set("CHARTHOUSE_ALLOW_OUTSIDE_LINKS") }
}

pub fn load_options(arguments: &ArgMatches, limits: Limits) -> LoadOptions {
    let mut options = LoadOptions::default();
    options.limits = limits;
    options.allow_outside_links = are_allowed_outside(arguments);
    options
}
