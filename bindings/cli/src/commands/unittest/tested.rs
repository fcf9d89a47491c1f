//! The run of one chart, and what its descriptions share.

use std::path::Path;

use charthouse::Chart;
use charthouse::unittest::UnitTestResult;

/// The run of one chart.
pub struct Tested {
    pub chart: Chart,
    /// From the working folder.
    pub folder: String,
    pub result: UnitTestResult,
}

pub fn indented(text: &str, tabs: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", "\t".repeat(if line.is_empty() { 0 } else { tabs }))).collect()
}

impl Tested {
    /// A path in the chart, from the working folder.
    pub fn locate(&self, path: &str) -> String {
        if self.folder.is_empty() || Path::new(path).is_absolute() {
            path.to_owned()
        } else {
            format!("{}/{path}", self.folder)
        }
    }

    /// As [`Self::locate`], for a name that may start with the chart's, as those of templates do.
    pub fn locate_any(&self, name: &str) -> String {
        let within = name.strip_prefix(&self.chart.metadata().name).and_then(|rest| rest.strip_prefix('/'));
        let path = self.locate(within.unwrap_or(name));
        // A file of `--values` is not in the chart, and neither is one of a packed subchart.
        if Path::new(&path).exists() { path } else { name.to_owned() }
    }
}
