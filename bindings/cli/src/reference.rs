//! The flags that turn the argument CHART into a chart.

use charthouse::{Chart, Limits, LoadOptions, Result};
use clap::{Arg, ArgMatches};

use crate::flags::{Flags, is_set, option, switch};

pub const HELP: &str = "A folder, a .tgz, REPOSITORY/CHART, a URL or an oci:// reference";
const HEADING: &str = "Where the chart comes from";

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("repo", "URL", "The repository that has CHART"),
        option("version", "RANGE", "A version, or a range such as ^1.2 [default: the latest]"),
        switch("devel", "Without --version, consider prereleases too"),
        pass_credentials_flag(),
        verify_flag(),
        keyring_flag(),
        links_flag(),
    ];
    flags.into_iter().chain(access_flags()).map(|flag| flag.help_heading(HEADING))
}

pub fn update_flag() -> Arg {
    switch("dependency-update", "Update the dependencies first, if one is missing").help_heading(HEADING)
}

pub fn links_flag() -> Arg {
    let help = "Follow links out of a chart's folder and Git work tree [env: CHARTHOUSE_ALLOW_OUTSIDE_LINKS]";
    switch("allow-outside-links", help)
}

pub fn allows_outside_links(arguments: &ArgMatches) -> bool {
    let given = arguments.try_get_one("allow-outside-links").ok().flatten().copied();
    given.unwrap_or_else(|| is_set("CHARTHOUSE_ALLOW_OUTSIDE_LINKS"))
}

pub fn pass_credentials_flag() -> Arg {
    switch("pass-credentials", "Send the credentials also to other hosts that an index, a redirect or a chart names")
        .visible_alias("pass-credentials-all")
}

pub fn verify_flag() -> Arg {
    switch("verify", "Fail unless a key of the keyring signed the chart")
}

pub fn keyring_flag() -> Arg {
    option("keyring", "FILE", "OpenPGP keys [default: ~/.gnupg/pubring.gpg, else pubring.kbx]")
}

pub fn access_flags() -> [Arg; 7] {
    [
        option("username", "NAME", "The user on the repository or registry"),
        option("password", "TEXT", "That user's password"),
        option("ca-file", "FILE", "The certificate authorities to trust"),
        option("cert-file", "FILE", "The client's certificate"),
        option("key-file", "FILE", "The client's key"),
        switch("insecure-skip-tls-verify", "Accept any certificate"),
        switch("plain-http", "Speak to a registry without TLS"),
    ]
}

/// Loads the chart that `name` and [`flags`] stand for.
pub fn load(arguments: &ArgMatches, name: &str, limits: Limits) -> Result<Chart> {
    load_version(arguments, name, arguments.text("version"), limits)
}

#[cfg(feature = "native")]
pub use crate::source::locate::load as load_version;

#[cfg(not(feature = "native"))]
pub fn load_version(arguments: &ArgMatches, name: &str, _: Option<&str>, limits: Limits) -> Result<Chart> {
    let asks = |flag| arguments.is_on_if_declared(flag);
    if name.contains("://") || arguments.text("repo").is_some() || asks("verify") || asks("dependency-update") {
        return Err(crate::flags::usage("this build cannot fetch or verify charts"));
    }
    load_path(arguments, name, limits)
}

pub fn load_path(arguments: &ArgMatches, path: &str, limits: Limits) -> Result<Chart> {
    let mut options = LoadOptions::default();
    options.limits = limits;
    options.allow_outside_links = allows_outside_links(arguments);
    Chart::load_with(path, &options)
}
