//! The flags for credentials, TLS and signatures of repositories and registries.

#[cfg(feature = "native")]
use charthouse::source::{Access, Keyring};
use clap::{Arg, ArgMatches};

use super::{Flags, option, switch};

pub fn flags() -> [Arg; 7] {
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

pub fn pass_credentials_flag() -> Arg {
    switch("pass-credentials", "Send the credentials also to other hosts that an index, a redirect or a chart names")
        .visible_alias("pass-credentials-all")
}

#[cfg(feature = "native")]
pub fn read(arguments: &ArgMatches) -> Access {
    let mut access = Access::default();
    access.username = arguments.given("username");
    access.password = arguments.given("password");
    access.ca_file = arguments.given("ca-file");
    access.cert_file = arguments.given("cert-file");
    access.key_file = arguments.given("key-file");
    access.insecure_skip_tls_verify = arguments.is_on("insecure-skip-tls-verify");
    access.plain_http = arguments.is_on("plain-http");
    access.pass_credentials = arguments.has("pass-credentials") && arguments.is_on("pass-credentials");
    access
}

pub fn has_login(arguments: &ArgMatches) -> bool {
    arguments.given("username").or(arguments.given("password")).is_some()
}

pub fn verify_flag() -> Arg {
    switch("verify", "Fail unless a key of the keyring signed the chart")
}

pub fn verifies(arguments: &ArgMatches) -> bool {
    arguments.is_on("verify")
}

pub fn keyring_flag() -> Arg {
    option("keyring", "FILE", "OpenPGP keys [default: ~/.gnupg/pubring.gpg, else pubring.kbx]")
}

#[cfg(feature = "native")]
pub fn keyring(arguments: &ArgMatches) -> Keyring {
    arguments.given("keyring").map_or(Keyring::Default, Keyring::Path)
}
