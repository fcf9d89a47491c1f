//! The plugin's four kinds of XML, with its elements and its names for tests. They say nothing about the machine.

use std::borrow::Cow;

use charthouse_model::unittest::{CaseResult, ReportFormat, SuiteResult, Verdict};
use charthouse_model::{Diagnostic, Severity};

use super::Reported;
use super::xml::Xml;
use crate::files::join;

const FRAMEWORK: &str = "helm-unittest";

/// A suite as every format needs it.
struct Sheet<'r> {
    suite: &'r SuiteResult,
    path: String,
    /// A suite that errored has one more test, which stands for that.
    tests: Cow<'r, [CaseResult]>,
}

impl<'r> Sheet<'r> {
    fn new(folder: &str, suite: &'r SuiteResult) -> Self {
        let mut sheet = Self { suite, path: join(folder, &suite.file), tests: Cow::Borrowed(&suite.tests) };
        if suite.verdict == Verdict::Errored {
            let errors = suite.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
            let mut test = CaseResult::default();
            test.name.clone_from(&sheet.path);
            test.verdict = Verdict::Errored;
            test.reason = Some(errors.map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"));
            sheet.tests.to_mut().push(test);
        }
        sheet
    }

    /// The suite's name after its last `/`.
    fn class(&self) -> &str {
        self.suite.name.rsplit('/').next().unwrap_or_default()
    }

    fn time(&self) -> String {
        seconds(self.tests.iter().fold(0.0, |sum, test| sum + test.seconds))
    }

    /// Why a test did not pass.
    fn account(&self, test: &CaseResult) -> String {
        let failures = test.failures.iter().map(|it| format!("{} at {}:{}\n{it}", it.title(), self.path, it.line));
        test.reason.iter().cloned().chain(failures).collect::<Vec<_>>().join("\n")
    }
}

fn seconds(seconds: f64) -> String {
    format!("{seconds:.3}")
}

/// How many tests there are, and how many passed, failed, errored and were skipped.
fn counts(sheets: &[Sheet<'_>]) -> [String; 5] {
    use Verdict::{Errored, Failed, Passed, Skipped};
    [None, Some(Passed), Some(Failed), Some(Errored), Some(Skipped)].map(|wanted| {
        let tests = sheets.iter().flat_map(|sheet| sheet.tests.iter());
        tests.filter(|test| wanted.is_none_or(|wanted| test.verdict == wanted)).count().to_string()
    })
}

pub fn write(format: ReportFormat, runs: &[Reported<'_>], date: &str, time: &str) -> String {
    let sheets = runs.iter().flat_map(|run| run.result.suites.iter().map(|suite| Sheet::new(run.folder, suite)));
    let sheets: Vec<_> = sheets.collect();
    match format {
        ReportFormat::Junit => Xml::document("testsuites", &[], |xml| {
            sheets.iter().enumerate().for_each(|(id, sheet)| junit_suite(xml, id, sheet, &[date, time].join("T")));
        }),
        ReportFormat::Sonar => Xml::document("testExecutions", &[("version", "1")], |xml| {
            sheets.iter().for_each(|sheet| sonar_file(xml, sheet));
        }),
        ReportFormat::Nunit => nunit(&sheets, date, time),
        _ => Xml::document("assemblies", &[], |xml| {
            sheets.iter().for_each(|sheet| xunit_assembly(xml, sheet, date, time))
        }),
    }
}

fn junit_suite(xml: &mut Xml, id: usize, sheet: &Sheet<'_>, now: &str) {
    let [total, _, failed, errored, skipped] = counts(std::slice::from_ref(sheet));
    let attributes = [
        ("id", &*id.to_string()),
        ("tests", &total),
        ("failures", &failed),
        ("errors", &errored),
        ("skipped", &skipped),
        ("package", ""),
        ("time", &sheet.time()),
        ("name", &sheet.suite.name),
        ("timestamp", now),
        ("hostname", "localhost"),
    ];
    xml.element("testsuite", &attributes, |xml| {
        for test in sheet.tests.iter() {
            let attributes = [("classname", sheet.class()), ("name", &test.name), ("time", &seconds(test.seconds))];
            let (name, message) = match test.verdict {
                Verdict::Passed => {
                    xml.empty("testcase", &attributes);
                    continue;
                }
                Verdict::Skipped => ("skipped", None),
                Verdict::Errored => ("error", Some("Error")),
                _ => ("failure", Some("Failed")),
            };
            xml.element("testcase", &attributes, |xml| match message {
                Some(message) => xml.text(name, &[("message", message), ("type", "")], &sheet.account(test)),
                None => xml.empty(name, &[("message", &sheet.account(test))]),
            });
        }
    });
}

fn sonar_file(xml: &mut Xml, sheet: &Sheet<'_>) {
    xml.element("file", &[("path", &sheet.path)], |xml| {
        for test in sheet.tests.iter() {
            let attributes = [("name", &*test.name), ("duration", &((test.seconds * 1e3) as u64).to_string())];
            let (name, message) = match test.verdict {
                Verdict::Passed => {
                    xml.empty("testCase", &attributes);
                    continue;
                }
                Verdict::Skipped => ("skipped", "Skipped"),
                Verdict::Errored => ("error", "Error"),
                _ => ("failure", "Failed"),
            };
            xml.element("testCase", &attributes, |xml| xml.text(name, &[("message", message)], &sheet.account(test)));
        }
    });
}

fn nunit(sheets: &[Sheet<'_>], date: &str, time: &str) -> String {
    let [total, _, failed, errored, skipped] = counts(sheets);
    let attributes = [
        ("name", FRAMEWORK),
        ("total", &total),
        ("errors", &errored),
        ("failures", &failed),
        ("inconclusive", "0"),
        ("not-run", "0"),
        ("ignored", "0"),
        ("skipped", &skipped),
        ("invalid", "0"),
        ("date", date),
        ("time", time),
    ];
    Xml::document("test-results", &attributes, |xml| {
        let unknown = ["clr-version", "os-version", "platform", "cwd", "machine-name", "user", "user-domain"];
        xml.empty("environment", &[&[("nunit-version", "2.5.8.0")][..], &unknown.map(|key| (key, "unknown"))].concat());
        xml.empty("culture-info", &[("current-culture", "en"), ("current-uiculture", "en-US")]);
        sheets.iter().for_each(|sheet| nunit_suite(xml, sheet));
    })
}

fn nunit_outcome(verdict: Verdict) -> [(&'static str, &'static str); 4] {
    let [success, executed, result] = match verdict {
        Verdict::Passed => ["true", "true", "Success"],
        Verdict::Skipped => ["false", "false", "Skipped"],
        Verdict::Errored => ["false", "false", "Failed"],
        _ => ["false", "true", "Failed"],
    };
    [("success", success), ("executed", executed), ("asserts", "0"), ("result", result)]
}

fn nunit_suite(xml: &mut Xml, sheet: &Sheet<'_>) {
    let own =
        [("type", "TestFixture"), ("name", &*sheet.suite.name), ("description", &sheet.path), ("time", &sheet.time())];
    let case = |xml: &mut Xml, test: &CaseResult| {
        let description = format!("{}.{}", sheet.class(), test.name);
        let own = [("name", &*test.name), ("description", &description), ("time", &seconds(test.seconds))];
        let attributes = [&own[..], &nunit_outcome(test.verdict)].concat();
        match test.verdict {
            Verdict::Passed => xml.empty("test-case", &attributes),
            Verdict::Skipped => xml.element("test-case", &attributes, |xml| {
                xml.element("reason", &[], |xml| xml.text("message", &[], &sheet.account(test)));
            }),
            _ => xml.element("test-case", &attributes, |xml| {
                xml.element("failure", &[], |xml| explain(xml, &sheet.account(test)));
            }),
        }
    };
    xml.element("test-suite", &[&own[..], &nunit_outcome(sheet.suite.verdict)].concat(), |xml| {
        xml.element("results", &[], |xml| sheet.tests.iter().for_each(|test| case(xml, test)));
    });
}

fn explain(xml: &mut Xml, account: &str) {
    xml.text("message", &[], "Failed");
    xml.text("stack-trace", &[], account);
}

fn xunit_assembly(xml: &mut Xml, sheet: &Sheet<'_>, date: &str, time: &str) {
    let [total, passed, failed, errored, skipped] = counts(std::slice::from_ref(sheet));
    let shared =
        [("time", &*sheet.time()), ("total", &total), ("passed", &passed), ("failed", &failed), ("skipped", &skipped)];
    let own = [
        ("name", &*sheet.path),
        ("config-file", &sheet.path),
        ("test-framework", FRAMEWORK),
        ("run-date", date),
        ("run-time", time),
        ("errors", &errored),
    ];
    let case = |xml: &mut Xml, test: &CaseResult| {
        let (result, exception) = match test.verdict {
            Verdict::Passed => ("Pass", ""),
            Verdict::Skipped => ("Skip", ""),
            Verdict::Errored => ("Fail", "Helm-Validation-Error"),
            _ => ("Fail", "Helm-Validation"),
        };
        let attributes = [
            ("name", &*test.name),
            ("type", sheet.class()),
            ("method", "Helm-Validation"),
            ("time", &seconds(test.seconds)),
            ("result", result),
        ];
        match test.verdict {
            Verdict::Passed => xml.empty("test", &attributes),
            Verdict::Skipped => xml.element("test", &attributes, |xml| xml.text("reason", &[], &sheet.account(test))),
            _ => xml.element("test", &attributes, |xml| {
                xml.element("failure", &[("exception-type", exception)], |xml| explain(xml, &sheet.account(test)));
            }),
        }
    };
    xml.element("assembly", &[&own[..], &shared].concat(), |xml| {
        xml.element("collection", &[&[("name", &*sheet.suite.name)], &shared[..]].concat(), |xml| {
            sheet.tests.iter().for_each(|test| case(xml, test));
        });
    });
}
