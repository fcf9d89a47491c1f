//! Loads a chart that has to be downloaded, verified or completed first.

use charthouse::source::{DependencyStatus, PullRequest, VerifyRequest};
use charthouse::{Chart, Error, ErrorCode, Limits, Result};
use charthouse_net::redacted;
use clap::ArgMatches;

use crate::flags::reference::Reference;
use crate::flags::{access, links};
use crate::session::source::SourceSession;

pub fn load(arguments: &ArgMatches, chart: &Reference, limits: Limits) -> Result<Chart> {
    let session = SourceSession::open(arguments, limits)?;
    let options = links::load_options(arguments, limits);
    if !chart.is_local {
        return download(&session, &chart.pull_request(arguments));
    }
    if access::verifies(arguments) {
        let mut request = VerifyRequest::default();
        request.path = chart.name.clone();
        request.keyring = access::keyring(arguments);
        let archive = session.run(session.sources.verify(&request, &session.control))?;
        // The file may have changed since.
        return Chart::from_archive_with(&archive.bytes, &options);
    }
    let list = session.run(session.sources.list_dependencies(&chart.name, &session.control))?;
    if list.dependencies.iter().any(|listed| listed.status == DependencyStatus::Missing) {
        session.update_dependencies_first(arguments, &chart.name)?;
    }
    Chart::load_with(&chart.name, &options)
}

fn download(session: &SourceSession, request: &PullRequest) -> Result<Chart> {
    session.run(session.sources.load(request, &session.control)).map_err(|mut error| {
        if error.code == ErrorCode::NotFound && request.repo.is_none() && !request.chart.contains("://") {
            error.message = format!("{} is no file or folder, and {}", request.chart, error.message);
        }
        in_helms_words(error, request)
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
