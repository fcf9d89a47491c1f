//! Unit tests of charts, in the format of helm-unittest.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Coverage, Diagnostic, HelmVersion, Limits, LineOrigin, RenderedFile, Values};

/// How to run a chart's unit tests. The default is what `charthouse unittest CHART` does, without post-renderers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct UnitTestRequest {
    /// The chart's folder, from which suites, values files and snapshots are read, and in which snapshots are written.
    /// By default it is the one that the chart was loaded from. Without any, the chart's own files are read.
    #[cfg_attr(feature = "schema", schemars(extend("format" = "path")))]
    pub folder: Option<String>,
    /// The texts of further suites, values files and snapshots, by their paths in the chart. They win over the
    /// folder's. A snapshot that is given here is never written to the folder.
    pub files: BTreeMap<String, String>,
    /// Where the suites are, in the chart and in each subchart; by default `tests/*_test.yaml`. `**` stands for any
    /// folders.
    pub patterns: Vec<String>,
    /// The folder, within the chart, of a chart whose templates render to further suites.
    pub chart_tests_path: Option<String>,
    /// Maps, YAML or files for every test. They win over a suite's `values`, and lose to a test's `values` and to any
    /// `set`.
    pub values: Vec<Values>,
    /// The Helm to match: 3, as in helm-unittest, or 4.
    pub helm_version: HelmVersion,
    /// Replaces the snapshots that differ, instead of failing.
    pub update_snapshots: bool,
    /// Refuses every unknown key of a suite or a test, and not only the mistyped ones.
    pub strict: bool,
    /// Stops at the first assertion that fails.
    pub fail_fast: bool,
    /// Leaves out the suites of subcharts.
    pub skip_subcharts: bool,
    /// Does not check the values against `values.schema.json`.
    pub skip_schema_validation: bool,
    /// Runs the programs that suites name as their `postRenderer`. Otherwise those tests fail.
    pub run_post_renderers: bool,
    /// Counts the lines and branches that the tests run. A minimum, a suggestion or a report of coverage implies it.
    pub coverage: bool,
    /// Fails the run unless the tests reach this percentage of the lines.
    pub min_line_coverage: f64,
    /// Fails the run unless the tests reach this percentage of the branches.
    pub min_branch_coverage: f64,
    /// Searches for values that take each branch that no test takes.
    pub suggest_values: bool,
    /// Puts what the templates wrote into each test's result.
    pub keep_rendered: bool,
    /// The reports to put into the result.
    pub reports: Vec<ReportFormat>,
    /// Bounds on each test, and on reading the suites.
    pub limits: Limits,
}

impl Default for UnitTestRequest {
    fn default() -> Self {
        Self {
            folder: None,
            files: BTreeMap::new(),
            patterns: Vec::new(),
            chart_tests_path: None,
            values: Vec::new(),
            helm_version: HelmVersion::V3,
            update_snapshots: false,
            strict: false,
            fail_fast: false,
            skip_subcharts: false,
            skip_schema_validation: false,
            run_post_renderers: false,
            coverage: false,
            min_line_coverage: 0.0,
            min_branch_coverage: 0.0,
            suggest_values: false,
            keep_rendered: false,
            reports: Vec::new(),
            limits: Limits::default(),
        }
    }
}

/// A file that other programs read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ReportFormat {
    /// Verdicts, as JUnit's XML.
    Junit,
    /// Verdicts, as the XML of NUnit 2.
    Nunit,
    /// Verdicts, as the XML of xUnit.net 2.
    Xunit,
    /// Verdicts, as SonarQube's generic test data.
    Sonar,
    /// Coverage, as an LCOV tracefile.
    Lcov,
    /// Coverage, as Cobertura's XML.
    Cobertura,
    /// Coverage, as one page with the templates' text.
    Html,
}

impl ReportFormat {
    /// Whether it reports coverage rather than verdicts.
    pub fn is_of_coverage(self) -> bool {
        matches!(self, Self::Lcov | Self::Cobertura | Self::Html)
    }
}

/// How a suite or a test ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Every assertion holds.
    #[default]
    Passed,
    /// An assertion does not hold.
    Failed,
    /// It cannot be read, or the chart does not render.
    Errored,
    /// It has a `skip`, or its selector found nothing to assert on.
    Skipped,
}

impl Verdict {
    /// Whether it fails the run.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Errored)
    }
}

/// What a chart's unit tests found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnitTestResult {
    /// Whether no suite failed, and coverage is at its minimum or above.
    pub passed: bool,
    /// In the order of the patterns, then of paths. If a suite of the chart cannot be read, no other runs.
    pub suites: Vec<SuiteResult>,
    /// What concerns the whole run, such as too little coverage.
    pub diagnostics: Vec<Diagnostic>,
    /// The new texts of the snapshot files that changed, by their paths in the chart. If the chart has a folder, they
    /// are also written there.
    pub snapshots: BTreeMap<String, String>,
    /// The coverage of the chart's templates, and of each subchart that has suites or whose templates a suite names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// The texts of the reports that were asked for, in that order.
    pub reports: Vec<String>,
}

/// One document of a suite file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SuiteResult {
    /// Its `suite`.
    pub name: String,
    /// Its path from the chart's folder.
    pub file: String,
    /// Errored if it cannot be read, or its snapshots cannot be read or written.
    pub verdict: Verdict,
    /// As they are written, without those after a failure that stops the run.
    pub tests: Vec<CaseResult>,
    /// The mistakes of the suite itself.
    pub diagnostics: Vec<Diagnostic>,
    /// What became of its snapshots.
    pub snapshots: SnapshotCounts,
}

/// How many snapshots a suite compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SnapshotCounts {
    /// All that were taken.
    pub total: u32,
    /// Those that differ from the stored ones, which stay.
    pub failed: u32,
    /// Those that were new, or replaced the stored ones.
    pub written: u32,
}

/// One test of a suite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CaseResult {
    /// Its `it`.
    pub name: String,
    /// Its line in the suite's file, from 1.
    pub line: u32,
    /// How it ended.
    pub verdict: Verdict,
    /// How long it took.
    pub seconds: f64,
    /// Why it was skipped, or why it errored: for a chart that does not render, in Helm's words.
    pub reason: Option<String>,
    /// The places in the chart that are at fault, if it errored.
    pub diagnostics: Vec<Diagnostic>,
    /// For each assertion that does not hold, each value that it fails on.
    pub failures: Vec<AssertionFailure>,
    /// What the templates wrote, if the request keeps it.
    pub rendered: Vec<RenderedFile>,
}

/// A value that an assertion does not hold for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AssertionFailure {
    /// The assertion's place in `asserts`, from 0.
    pub index: u32,
    /// Such as `equal`.
    pub assertion: String,
    /// Whether it has `not: true`.
    pub negated: bool,
    /// Its line in the suite's file, from 1.
    pub line: u32,
    /// The template whose output it was applied to.
    pub template: Option<String>,
    /// The document in that output, from 0.
    pub document: Option<u32>,
    /// The assertion's `path`.
    pub path: Option<String>,
    /// What was expected, such as `Expected to equal`, or else what is wrong.
    pub message: String,
    /// The value of the assertion, as YAML.
    pub expected: Option<String>,
    /// The value that was found, as YAML.
    pub actual: Option<String>,
    /// The lines in which the two differ, if either has several.
    pub diff: Option<String>,
    /// The template line that wrote the value, or the nearest one above a value that is missing. Its `manifestLine`
    /// counts in the template's own output. After a post-renderer there is none.
    pub origin: Option<LineOrigin>,
}

impl AssertionFailure {
    /// The heading that helm-unittest gives it.
    pub fn title(&self) -> String {
        format!("- asserts[{}]{} `{}` fail", self.index, if self.negated { " NOT" } else { "" }, self.assertion)
    }
}

/// All but the title and the line, with tabs after labels and before values.
impl fmt::Display for AssertionFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let document = self.document.map(|index| index.to_string());
        for (label, text) in [("Template", &self.template), ("DocumentIndex", &document), ("Path", &self.path)] {
            text.iter().try_for_each(|text| writeln!(f, "{label}:\t{text}"))?;
        }
        if self.expected.is_none() {
            writeln!(f, "{}", self.message)?;
        }
        for (label, text) in [(&*self.message, &self.expected), ("Actual", &self.actual), ("Diff", &self.diff)] {
            if let Some(text) = text {
                writeln!(f, "{label}:")?;
                text.lines().try_for_each(|line| writeln!(f, "\t{line}"))?;
            }
        }
        let Some(origin) = &self.origin else { return Ok(()) };
        writeln!(f, "Written by:\t{}:{}", origin.file, origin.line)?;
        for call in &origin.stack {
            writeln!(f, "\tin {:?}, called at {}:{}", call.name, call.file, call.line)?;
        }
        origin.values.iter().try_for_each(|value| {
            write!(f, "\tfrom .Values.{}", value.path.join("."))?;
            match (&value.file, value.line) {
                (Some(file), Some(line)) => writeln!(f, ", set at {file}:{line}"),
                (Some(file), None) => writeln!(f, ", set in {file}"),
                (None, _) => writeln!(f, ", which is not set"),
            }
        })
    }
}
