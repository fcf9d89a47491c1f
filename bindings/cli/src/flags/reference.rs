//! The flags that turn the argument CHART into a chart.

use std::path::Path;

#[cfg(feature = "native")]
use charthouse::source::PullRequest;
use clap::{Arg, ArgMatches};

use super::{Flags, access, links, option, switch};

pub const HELP: &str = "A folder, a .tgz, REPOSITORY/CHART, a URL or an oci:// reference";
const HEADING: &str = "Where the chart comes from";

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("repo", "URL", "The repository that has CHART"),
        option("version", "RANGE", "A version, or a range such as ^1.2 [default: the latest]"),
        switch("devel", "Without --version, consider prereleases too"),
        access::pass_credentials_flag(),
        access::verify_flag(),
        access::keyring_flag(),
        links::flag(),
    ];
    flags.into_iter().chain(access::flags()).map(|flag| flag.help_heading(HEADING))
}

pub fn update_flag() -> Arg {
    switch("dependency-update", "Update the dependencies first, if one is missing").help_heading(HEADING)
}

pub fn updates_dependencies(arguments: &ArgMatches) -> bool {
    arguments.has("dependency-update") && arguments.is_on("dependency-update")
}

pub fn repository(arguments: &ArgMatches) -> Option<String> {
    arguments.given("repo")
}

/// Which chart is meant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    pub name: String,
    pub repo: Option<String>,
    pub version: Option<String>,
    /// Whether `name` is a path.
    pub is_local: bool,
}

impl Reference {
    pub fn new(arguments: &ArgMatches, name: &str) -> Self {
        Self::seen_from(Path::new(""), name, repository(arguments), version(arguments))
    }

    /// As Helm does, this looks on disk first, and else on a server.
    pub fn seen_from(folder: &Path, name: &str, repo: Option<String>, version: Option<String>) -> Self {
        let path = folder.join(name);
        let looks_local = !name.contains('/') || name.starts_with('.') || Path::new(name).is_absolute();
        let is_local = repo.is_none() && (looks_local || path.exists());
        let name = if is_local { path.to_string_lossy().into_owned() } else { name.to_owned() };
        Self { name, repo, version, is_local }
    }

    #[cfg(feature = "native")]
    pub fn pull_request(&self, arguments: &ArgMatches) -> PullRequest {
        let mut request = PullRequest::new(&self.name);
        request.repo = self.repo.clone();
        request.version = self.version.clone();
        request.devel = arguments.is_on("devel");
        request.verify = access::verifies(arguments);
        request.access = access::read(arguments);
        request.keyring = access::keyring(arguments);
        request
    }
}

pub fn version(arguments: &ArgMatches) -> Option<String> {
    arguments.given("version")
}
