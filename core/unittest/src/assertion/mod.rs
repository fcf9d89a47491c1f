//! Assertions: `select` finds the documents that one applies to, `documents` judges those, and `values` what a path
//! leads to.

mod documents;
mod lengths;
mod select;
mod values;

use std::cmp::Ordering;

use charthouse_check::diff::align::Aligner;
use charthouse_model::unittest::AssertionFailure;
use charthouse_value::Heap;
use similar::{DiffTag, group_diff_ops};

pub use self::select::AssertionVerdict;
pub use self::values::decode_base64;
use crate::path::Path;
use crate::snapshots::Camera;
use crate::yaml::{Node, to_yaml};

/// An assertion that fails on many values shows the first.
const MOST_FAILURES: usize = 20;

pub struct Assertion<'a> {
    pub index: u32,
    pub offset: usize,
    pub name: &'a str,
    pub has_not: bool,
    /// By its name or by `not`, but not by both.
    pub is_negated: bool,
    /// `failedTemplate` needs a render that fails even under `not`, and all others one that succeeds.
    pub expects_failure: bool,
    pub template: Option<&'a str>,
    pub document_index: Option<i64>,
    pub selector: Option<Selector<'a>>,
    pub claim: Claim<'a>,
}

pub struct Selector<'a> {
    pub path: Path<'a>,
    /// With null, any value will do.
    pub value: Node<'a>,
    pub matches_many: bool,
    pub skips_empty: bool,
}

/// What is said of the documents of one template.
pub enum Claim<'a> {
    /// Of each value at a path.
    Each(Path<'a>, Demand<'a>),
    /// Of the text of a `.txt` file.
    Raw(Demand<'a>),
    Exists(Path<'a>),
    Length {
        path: Path<'a>,
        paths: Vec<Path<'a>>,
        count: Option<i64>,
    },
    Count {
        count: i64,
        of_selected: bool,
    },
    Field {
        key: &'static str,
        value: &'a str,
    },
    /// The kind, the API version, the name and the namespace.
    Document {
        identity: [&'a str; 4],
        is_any: bool,
    },
    Fails {
        message: &'a str,
        pattern: &'a str,
    },
}

/// What is said of one value.
pub enum Demand<'a> {
    Equal {
        value: Node<'a>,
        is_base64: bool,
    },
    Matches {
        pattern: &'a str,
        is_base64: bool,
    },
    Contains {
        content: Node<'a>,
        count: Option<i64>,
        is_partial: bool,
    },
    Subset(Node<'a>),
    Empty,
    Type(&'a str),
    /// The value is equal to this one, or on this side of it.
    Bound {
        value: Node<'a>,
        side: Ordering,
    },
    /// With either pattern, the stored snapshot is not compared.
    Snapshot {
        wanted: &'a str,
        unwanted: &'a str,
    },
}

/// A failure, and the node of the template's output that it is about.
pub struct Finding<'o> {
    pub failure: AssertionFailure,
    pub node: Option<Node<'o>>,
}

/// Applies one assertion, and gathers its failures.
pub struct Judge<'j, 'o> {
    heap: &'o Heap,
    assertion: &'j Assertion<'j>,
    camera: &'j mut Camera<'o>,
    /// What is being looked at.
    template: Option<&'o str>,
    document: Option<usize>,
    path: Option<&'j str>,
    pub findings: Vec<Finding<'o>>,
    /// Why the assertion passes, if that is only by a fault of the plugin's.
    pub doubt: Option<&'static str>,
}

impl<'j, 'o> Judge<'j, 'o> {
    pub fn new(heap: &'o Heap, assertion: &'j Assertion<'j>, camera: &'j mut Camera<'o>) -> Self {
        Self { heap, assertion, camera, template: None, document: None, path: None, findings: Vec::new(), doubt: None }
    }

    fn is_negated(&self) -> bool {
        self.assertion.is_negated
    }

    fn record(&mut self, message: String, [expected, actual]: [Option<String>; 2], node: Option<Node<'o>>) {
        if self.findings.len() == MOST_FAILURES {
            return;
        }
        let mut failure = AssertionFailure::default();
        failure.index = self.assertion.index;
        failure.assertion = self.assertion.name.to_owned();
        failure.negated = self.assertion.has_not;
        failure.template = self.template.map(str::to_owned);
        failure.document = self.document.map(|index| index as u32);
        failure.path = self.path.filter(|path| !path.is_empty()).map(str::to_owned);
        failure.message = message;
        failure.expected = expected;
        failure.actual = actual;
        self.findings.push(Finding { failure, node });
    }

    /// Fails whether the assertion is negated or not.
    fn fail(&mut self, message: impl Into<String>, actual: Option<Node<'o>>) {
        self.record(message.into(), [None, actual.map(|node| self.show(node))], actual);
    }

    /// Fails unless `holds` is as the assertion wants it. `verb` follows "Expected".
    fn expect(&mut self, holds: bool, verb: &str, expected: Option<Node<'_>>, actual: Option<Node<'o>>) {
        if holds == self.is_negated() {
            let shown = [expected.map(|node| self.show(node)), actual.map(|node| self.show(node))];
            self.record(self.expectation(verb), shown, actual);
        }
    }

    /// As [`Self::expect`], with values that are shown as they are, and that are made only for a failure.
    fn expect_text(&mut self, holds: bool, verb: &str, node: Option<Node<'o>>, shown: impl FnOnce() -> [String; 2]) {
        if holds == self.is_negated() {
            self.record(self.expectation(verb), shown().map(Some), node);
        }
    }

    fn expectation(&self, verb: &str) -> String {
        format!("Expected {}{verb}", if self.is_negated() { "NOT " } else { "" })
    }

    fn show(&self, node: Node<'_>) -> String {
        to_yaml(self.heap, node).unwrap_or_else(|fault| format!("({fault})"))
    }

    /// Adds a diff to the failures from `first` on whose values have several lines.
    fn add_diffs(&mut self, first: usize) {
        for Finding { failure, .. } in &mut self.findings[first..] {
            if let (Some(expected), Some(actual)) = (&failure.expected, &failure.actual) {
                failure.diff = diff(expected, actual);
            }
        }
    }
}

fn diff(expected: &str, actual: &str) -> Option<String> {
    let (old, new): (Vec<_>, Vec<_>) = (expected.lines().collect(), actual.lines().collect());
    if old.len().max(new.len()) < 2 || old == new {
        return None;
    }
    let mut text = "--- Expected\n+++ Actual\n".to_owned();
    for hunk in group_diff_ops(Aligner::default().edits(&old, &new), 1) {
        text += &format!("@@ line {} @@\n", hunk.first().map_or(0, |edit| edit.new_range().start) + 1);
        for edit in hunk {
            let is_kept = edit.tag() == DiffTag::Equal;
            old[edit.old_range()].iter().for_each(|line| text.extend([if is_kept { " " } else { "-" }, line, "\n"]));
            new[edit.new_range()].iter().filter(|_| !is_kept).for_each(|line| text.extend(["+", line, "\n"]));
        }
    }
    Some(text)
}
