//! Results as files for other programs, and as a page.

mod page;
mod tracefiles;
mod verdicts;
mod xml;

use charthouse_chart::Chart;
use charthouse_model::FileCoverage;
use charthouse_model::unittest::{ReportFormat, UnitTestResult};

use crate::files::join;

/// The run of one chart.
#[derive(Clone, Copy)]
pub struct Reported<'r> {
    pub chart: &'r Chart,
    /// What the report puts before the paths in the chart.
    pub folder: &'r str,
    pub result: &'r UnitTestResult,
}

/// `now` is in nanoseconds since 1970.
pub fn report(format: ReportFormat, runs: &[Reported<'_>], now: i128) -> String {
    let now = jiff::Timestamp::from_second((now / 1_000_000_000) as i64).unwrap_or_default();
    match format {
        ReportFormat::Lcov => tracefiles::lcov(runs),
        ReportFormat::Cobertura => tracefiles::cobertura(runs, now),
        ReportFormat::Html => page::page(runs),
        _ => {
            let at = jiff::tz::Offset::UTC.to_datetime(now);
            let date = format!("{:04}-{:02}-{:02}", at.year(), at.month(), at.day());
            verdicts::write(format, runs, &date, &format!("{:02}:{:02}:{:02}", at.hour(), at.minute(), at.second()))
        }
    }
}

impl<'r> Reported<'r> {
    /// Each template, with its path.
    fn covered(self) -> impl Iterator<Item = (String, &'r FileCoverage)> {
        let files = self.result.coverage.iter().flat_map(|coverage| &coverage.files);
        files.map(move |file| (join(self.folder, file.file.split_once('/').map_or("", |(_, within)| within)), file))
    }
}
