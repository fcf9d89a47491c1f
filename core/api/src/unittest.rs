//! Unit tests of charts, in the format of helm-unittest.

pub use charthouse_model::unittest::*;
use charthouse_unittest::Reported;

use crate::{Chart, Host, Result};

impl Chart {
    /// Runs the chart's suites on several threads, and stores new snapshots. Failures are in the result; an error means
    /// that the request itself is at fault.
    ///
    /// ```
    /// use charthouse::Chart;
    /// use charthouse::unittest::UnitTestRequest;
    ///
    /// let mut request = UnitTestRequest::default();
    /// let suite = "{tests: [{template: deployment.yaml, asserts: [equal: {path: spec.replicas, value: 2}]}]}";
    /// request.files.insert("tests/replicas_test.yaml".into(), suite.into());
    /// let result = Chart::load("../../examples/charts/hello")?.unit_test(&request)?;
    /// let failure = &result.suites[0].tests[0].failures[0];
    /// assert_eq!(failure.actual.as_deref(), Some("1\n"));
    /// assert_eq!(failure.origin.as_ref().unwrap().values[0].path, ["replicaCount"]);
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn unit_test(&self, request: &UnitTestRequest) -> Result<UnitTestResult> {
        self.unit_test_with(request, &crate::SystemHost::default())
    }

    /// As [`Self::unit_test`], with a host of your own. Folders and post-renderers need its
    /// [`workspace`](Host::workspace), and threads need it to be [`shared`](Host::shared).
    ///
    /// ```
    /// use charthouse::unittest::UnitTestRequest;
    /// use charthouse::{Chart, SystemHost};
    ///
    /// let chart = Chart::from_files([
    ///     ("Chart.yaml", "{name: app, version: 1.0.0}"),
    ///     ("templates/pod.yaml", "kind: Pod"),
    ///     ("tests/pod_test.yaml", "tests: [{it: is stable, asserts: [matchSnapshot: {}]}]"),
    /// ])?;
    /// let result = chart.unit_test_with(&UnitTestRequest::default(), &SystemHost::default())?;
    /// assert_eq!(result.snapshots["tests/__snapshot__/pod_test.yaml.snap"], "is stable:\n  1: |\n    kind: Pod\n");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn unit_test_with(&self, request: &UnitTestRequest, host: &dyn Host) -> Result<UnitTestResult> {
        let folder = request.folder.as_deref().or(self.folder().filter(|_| host.workspace().is_some()));
        charthouse_unittest::run(self.loaded(), folder, request, host)
    }
}

/// One report on the runs of several charts. Each comes with the folder that the report puts before its paths. The
/// host tells the time.
///
/// ```
/// use charthouse::unittest::{ReportFormat, UnitTestRequest, report};
/// use charthouse::{Chart, SystemHost};
///
/// let chart = Chart::load("../../examples/charts/hello")?;
/// let mut request = UnitTestRequest::default();
/// request.coverage = true;
/// let runs = [(&chart, "charts/hello", &chart.unit_test(&request)?)];
/// assert!(report(ReportFormat::Lcov, &runs, &SystemHost::default()).contains("SF:charts/hello/templates/"));
/// # Ok::<(), charthouse::Error>(())
/// ```
pub fn report(format: ReportFormat, runs: &[(&Chart, &str, &UnitTestResult)], host: &dyn Host) -> String {
    let runs = runs.iter().map(|&(chart, folder, result)| Reported { chart: chart.loaded(), folder, result });
    charthouse_unittest::report(format, &runs.collect::<Vec<_>>(), host.now())
}

/// For `charthouse unittest --values`: the files that a pattern matches, from the working folder.
#[doc(hidden)]
pub fn files_matching(pattern: &str, host: &dyn Host) -> Result<Vec<String>> {
    charthouse_unittest::files_matching(pattern, host)
}
