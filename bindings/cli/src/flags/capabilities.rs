//! The flags that say what templates see of the cluster and the network.

use clap::{Arg, ArgMatches};

use super::{Flags, option, repeated, switch};

pub fn kube_version_flag(help: &'static str) -> Arg {
    option("kube-version", "VERSION", help)
}

pub fn kube_version(arguments: &ArgMatches) -> Option<String> {
    arguments.text("kube-version").map(str::to_owned)
}

pub fn api_versions_flag() -> Arg {
    repeated("api-versions", "VERSIONS", "More API versions for .Capabilities").short('a').value_delimiter(',')
}

pub fn api_versions(arguments: &ArgMatches) -> Vec<String> {
    arguments.texts("api-versions").filter(|version| !version.is_empty()).collect()
}

pub fn dns_flag() -> Arg {
    switch("enable-dns", "Let getHostByName resolve names")
}

pub fn enables_dns(arguments: &ArgMatches) -> bool {
    arguments.is_on("enable-dns")
}
