//! Verdicts on standard output, laid out as helm-unittest does.

use std::io::{self, IsTerminal};
use std::time::Duration;

use charthouse::unittest::{AssertionFailure, CaseResult, SuiteResult, Verdict};
use charthouse::{Diagnostic, Error};
use clap::ArgMatches;

use super::coverage;
use super::tested::{Tested, indented};
use crate::flags::global;
use crate::output::lines::controls_marked;
use crate::output::report::{Reporter, is_colored};

// The terminal's codes.
const BOLD: &str = "1";
const FAINT: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

#[derive(Default)]
struct Tally {
    passed: u32,
    /// With those that errored.
    failed: u32,
    errored: u32,
    skipped: u32,
}

impl Tally {
    fn add(&mut self, verdict: Verdict) {
        self.passed += u32::from(verdict == Verdict::Passed);
        self.failed += u32::from(verdict.is_failure());
        self.errored += u32::from(verdict == Verdict::Errored);
        self.skipped += u32::from(verdict == Verdict::Skipped);
    }
}

pub struct Printer<'p> {
    reporter: &'p Reporter,
    is_colored: bool,
    charts: Tally,
    suites: Tally,
    tests: Tally,
    snapshots: Tally,
    snapshots_written: u32,
    suites_with_failed_snapshots: u32,
}

impl<'p> Printer<'p> {
    pub fn new(arguments: &ArgMatches, reporter: &'p Reporter) -> Self {
        let is_colored = is_colored(global::color(arguments).as_deref(), io::stdout().is_terminal());
        let (charts, suites, tests, snapshots) = Default::default();
        Self {
            reporter,
            is_colored,
            charts,
            suites,
            tests,
            snapshots,
            snapshots_written: 0,
            suites_with_failed_snapshots: 0,
        }
    }

    pub fn has_passed(&self) -> bool {
        self.charts.failed == 0
    }

    fn paint(&self, code: &str, text: &str) -> String {
        if self.is_colored { format!("\x1b[{code}m{}\x1b[0m", controls_marked(text)) } else { controls_marked(text) }
    }

    pub fn chart(&mut self, path: &str, outcome: Result<&Tested, &Error>) -> String {
        let tested = match outcome {
            Ok(tested) => tested,
            Err(error) => {
                self.charts.add(Verdict::Errored);
                return format!("\n### {} {}\n\n", self.paint(RED, "Error: "), controls_marked(&error.message));
            }
        };
        let result = &tested.result;
        let is_unread = !result.suites.is_empty() && result.suites.iter().all(|suite| suite.tests.is_empty());
        self.charts.add(match result.passed {
            true => Verdict::Passed,
            false if is_unread => Verdict::Errored,
            false => Verdict::Failed,
        });
        let name = self.paint(BOLD, &tested.chart.metadata().name);
        let mut text = format!("\n### Chart [ {name} ] {}\n\n", self.paint(FAINT, path));
        result.suites.iter().for_each(|suite| text += &self.suite(tested, suite));
        text.extend(result.coverage.iter().map(|counted| controls_marked(&coverage::describe(tested, counted))));
        text + &self.diagnostics(tested, &result.diagnostics, 0)
    }

    fn diagnostics(&self, tested: &Tested, diagnostics: &[Diagnostic], tabs: usize) -> String {
        let show = |diagnostic: &Diagnostic| {
            let mut shown = diagnostic.clone();
            shown.file = shown.file.map(|file| tested.locate_any(&file));
            // Without the file's text, only its name would be shown.
            if let (None, Some(file), Some(line)) = (&shown.excerpt, &mut shown.file, shown.line) {
                *file += &format!(":{line}");
            }
            indented(&self.reporter.for_stdout(&shown), tabs) + "\n"
        };
        diagnostics.iter().map(show).collect()
    }

    fn suite(&mut self, tested: &Tested, suite: &SuiteResult) -> String {
        self.suites.add(suite.verdict);
        self.snapshots.passed += suite.snapshots.total - suite.snapshots.failed;
        self.snapshots.failed += suite.snapshots.failed;
        self.snapshots_written += suite.snapshots.written;
        self.suites_with_failed_snapshots += u32::from(suite.snapshots.failed > 0);
        let label = match suite.verdict {
            Verdict::Passed => self.paint("42;30", " PASS "),
            Verdict::Skipped => self.paint("43;30", " SKIP "),
            _ => self.paint("41;37", " FAIL "),
        };
        let path = tested.locate(&suite.file);
        let mut text = format!("{label} {}\t{}\n", self.paint(BOLD, &suite.name), self.paint(FAINT, &path));
        text += &self.diagnostics(tested, &suite.diagnostics, 1);
        for test in &suite.tests {
            self.tests.add(test.verdict);
            text += &self.test(tested, &path, test);
        }
        text
    }

    fn test(&self, tested: &Tested, path: &str, test: &CaseResult) -> String {
        let reason = test.reason.as_deref().unwrap_or_default();
        let mut text = match test.verdict {
            Verdict::Passed => return String::new(),
            Verdict::Skipped => {
                return format!(
                    "\t- {} {}\n",
                    self.paint(YELLOW, &format!("SKIPPED '{}'", test.name)),
                    self.paint(FAINT, reason)
                );
            }
            _ => format!("\t{}\n", self.paint(RED, &format!("- {}", test.name))),
        };
        if test.verdict == Verdict::Errored {
            text += &indented(&controls_marked(&format!("Error: {reason}\nat {path}:{}", test.line)), 2);
        }
        text += "\n";
        text += &self.diagnostics(tested, &test.diagnostics, 2);
        for of_one in test.failures.chunk_by(|left, right| left.index == right.index) {
            let place = self.paint(FAINT, &format!("at {path}:{}", of_one[0].line));
            text += &format!("\t\t{} {place}\n", self.paint(RED, &of_one[0].title()));
            text.extend(of_one.iter().map(|failure| self.failure(tested, failure) + "\n"));
        }
        text
    }

    fn failure(&self, tested: &Tested, failure: &AssertionFailure) -> String {
        let mut shown = failure.clone();
        let diff = shown.diff.take();
        if let Some(origin) = &mut shown.origin {
            let of_calls = origin.stack.iter_mut().map(|call| &mut call.file);
            let files = origin.values.iter_mut().filter_map(|value| value.file.as_mut()).chain(of_calls);
            files.chain([&mut origin.file]).for_each(|file| *file = tested.locate_any(file));
        }
        // A snapshot is long, and its diff says it all.
        if diff.is_some() && failure.assertion.starts_with("matchSnapshot") {
            shown.expected = None;
            shown.actual = None;
        }
        let mut text = controls_marked(&shown.to_string());
        text.extend(diff.as_ref().map(|_| "Diff:\n"));
        for line in diff.iter().flat_map(|diff| diff.lines()) {
            let code = match line.as_bytes() {
                [b'-', ..] => RED,
                [b'+', ..] => GREEN,
                _ => FAINT,
            };
            text += &format!("\t{}\n", self.paint(code, line));
        }
        indented(&text, 3)
    }

    pub fn summary(&self, elapsed: Duration) -> String {
        let mut text = String::new();
        if self.snapshots.failed > 0 {
            let failed = self.paint(RED, &format!("{} snapshot failed", self.snapshots.failed));
            let suites = self.suites_with_failed_snapshots;
            text += &format!(
                "\nSnapshot Summary: {failed} in {suites} test suite. Check changes and use `-u` to update snapshot.\n"
            );
        }
        if self.snapshots_written > 0 {
            text += &format!("\nSnapshots written: {}\n", self.snapshots_written);
        }
        text += "\n";
        let tallies = [
            ("Charts:", &self.charts),
            ("Test Suites:", &self.suites),
            ("Tests:", &self.tests),
            ("Snapshot:", &self.snapshots),
        ];
        for (label, &Tally { passed, failed, errored, skipped }) in tallies {
            let part = |count, word| if count > 0 { format!("{count} {word}, ") } else { String::new() };
            let failures = if failed > 0 { self.paint(RED, &part(failed, "failed")) } else { String::new() };
            let errors = part(errored, "errored");
            let skips = part(skipped, "skipped");
            let total = passed + failed + skipped;
            text += &format!("{label:12} {failures}{errors}{passed} passed, {skips}{total} total\n");
        }
        text + &format!("Time:        {elapsed:?}\n\n")
    }
}
