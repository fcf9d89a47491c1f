//! What the tests have run of the chart.

use charthouse_model::unittest::{UnitTestRequest, UnitTestResult};
use charthouse_model::{Coverage, Diagnostic, Error, ErrorCode, Host, Result};
use charthouse_template::Counts;

use crate::case::Stage;
use crate::selection::full_path;
use crate::suggestions;
use crate::suite::Suite;

pub fn check_request(request: &UnitTestRequest) -> Result<()> {
    match [request.min_line_coverage, request.min_branch_coverage].iter().all(|it| (0.0..=100.0).contains(it)) {
        true => Ok(()),
        false => Err(Error::new(ErrorCode::InvalidRequest, "a minimum of coverage is a percentage, from 0 to 100")),
    }
}

pub fn is_wanted(request: &UnitTestRequest) -> bool {
    request.coverage
        || request.suggest_values
        || request.min_line_coverage > 0.0
        || request.min_branch_coverage > 0.0
        || request.reports.iter().any(|format| format.is_of_coverage())
}

/// The chart that a template's path lies in, such as `app/charts/db`.
fn route_of(path: &str) -> &str {
    let mut end = path.find('/').unwrap_or(path.len());
    while let Some(rest) = path[end..].strip_prefix("/charts/") {
        end = path.len() - rest.len() + rest.find('/').unwrap_or(rest.len());
    }
    &path[..end]
}

pub fn add(
    stage: &Stage<'_>,
    suites: &[Suite<'_>],
    counts: &Counts,
    host: &dyn Host,
    result: &mut UnitTestResult,
) -> Result<()> {
    let Stage { chart, request, .. } = *stage;
    // A dependency that nobody tests here is somebody else's chart.
    let mut tested = vec![chart.metadata.name.clone()];
    for suite in suites {
        let of_tests = suite.tests.iter().flat_map(|test| {
            test.templates.iter().copied().chain(test.assertions.iter().filter_map(|assertion| assertion.template))
        });
        let names = suite.templates.iter().copied().chain(of_tests).filter(|name| name.starts_with("charts/"));
        tested.extend(
            names.map(|name| route_of(&full_path(suite.route, name)).to_owned()).chain([suite.route.to_owned()]),
        );
    }
    let mut files = charthouse_chart::coverage(chart, counts).files;
    files.retain(|file| tested.iter().any(|route| route == route_of(&file.file)));
    let mut coverage = Coverage::new(files);
    if request.suggest_values {
        suggestions::add(chart, request, host, &mut coverage)?;
    }
    let minimums = [
        ("lines", coverage.lines, request.min_line_coverage),
        ("branches", coverage.branches, request.min_branch_coverage),
    ];
    for (what, reached, minimum) in minimums.into_iter().filter(|(_, reached, minimum)| reached.percent() < *minimum) {
        let count = reached.reached;
        let total = reached.total;
        let message = format!("the tests reach {count} of {total} {what}, which is less than {minimum}%");
        result.diagnostics.push(Diagnostic::error("low_coverage", message));
    }
    result.coverage = Some(coverage);
    Ok(())
}
