//! Finds the chart that an argument names, as Helm does: on disk first, and else on a server.

use std::path::Path;

use charthouse::source::{DependencyStatus, PullRequest, VerifyRequest};
use charthouse::{Chart, Error, ErrorCode, Limits, Result};
use charthouse_net::redacted;
use clap::ArgMatches;

use super::session::{Session, access, keyring};
use super::{dependency, given};
use crate::flags::Flags;
use crate::reference::load_path;

pub fn load(arguments: &ArgMatches, name: &str, version: Option<&str>, limits: Limits) -> Result<Chart> {
    let has_repository = given(arguments, "repo").is_some();
    if !has_repository && is_path(name) {
        return load_local(arguments, name, limits);
    }
    let (mut request, session) = (request(arguments, name), Session::open(arguments, limits)?);
    request.version = version.map(str::to_owned);
    session.run(session.sources.load(&request, &session.control)).map_err(|mut error| {
        if error.code == ErrorCode::NotFound && !has_repository && !name.contains("://") {
            error.message = format!("{name} is no file or folder, and {}", error.message);
        }
        in_helms_words(error, &request)
    })
}

/// pyhelm3 tells a missing version by these words.
pub fn in_helms_words(mut error: Error, request: &PullRequest) -> Error {
    if let (ErrorCode::ChartNotFound, Some(version)) = (error.code, &request.version) {
        error.message =
            format!("chart {:?} version {version:?} not found: {}", redacted(&request.chart), error.message);
    }
    error
}

pub fn request(arguments: &ArgMatches, chart: &str) -> PullRequest {
    let mut request = PullRequest::new(chart);
    (request.repo, request.version) = (given(arguments, "repo"), given(arguments, "version"));
    (request.devel, request.verify) = (arguments.is_on("devel"), arguments.is_on("verify"));
    (request.access, request.keyring) = (access(arguments), keyring(arguments));
    request
}

fn is_path(name: &str) -> bool {
    let path = Path::new(name);
    !name.contains('/') || name.starts_with('.') || path.is_absolute() || path.exists()
}

fn load_local(arguments: &ArgMatches, path: &str, limits: Limits) -> Result<Chart> {
    if arguments.is_on("verify") {
        let (mut request, session) = (VerifyRequest::default(), Session::open(arguments, limits)?);
        (request.path, request.keyring) = (path.to_owned(), keyring(arguments));
        let archive = session.run(session.sources.verify(&request, &session.control))?;
        // The file may have changed since.
        let mut options = charthouse::LoadOptions::default();
        options.limits = limits;
        return Chart::from_archive_with(&archive.bytes, &options);
    }
    if arguments.is_on_if_declared("dependency-update") {
        let session = Session::open(arguments, limits)?;
        let list = session.run(session.sources.list_dependencies(path, &session.control))?;
        if list.dependencies.iter().any(|listed| listed.status == DependencyStatus::Missing) {
            dependency::update_first(arguments, path, &session)?;
        }
    }
    load_path(arguments, path, limits)
}
