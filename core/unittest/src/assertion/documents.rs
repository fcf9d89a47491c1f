//! Judges the documents of one template.

use charthouse_model::nearest;
use charthouse_template::Pattern;

use super::select::Selected;
use super::{Claim, Demand, Judge};
use crate::output::{Output, RAW};
use crate::path::{Found, Path};
use crate::yaml::{Node, tidied};

impl<'j, 'o> Judge<'j, 'o> {
    /// `written` is the number of documents before any were selected.
    pub(super) fn judge_documents(&mut self, written: usize, selected: &Selected<'o>, output: &Output<'o>) {
        let claim = &self.assertion.claim;
        match *claim {
            Claim::Count { count, of_selected } => {
                let actual = if of_selected { selected.len() } else { written };
                let shown = || [count.to_string(), actual.to_string()];
                return self.expect_text(actual as i64 == count, "documents count to be", None, shown);
            }
            Claim::Fails { message, pattern } => return self.judge_failure(message, pattern, selected, output),
            Claim::Each(_, Demand::Matches { pattern: "", .. }) | Claim::Raw(Demand::Matches { pattern: "", .. }) => {
                return self.fail("The assertion needs a `pattern`", None);
            }
            Claim::Length { ref path, ref paths, count }
                if !path.text.is_empty() && (!paths.is_empty() || count.is_none_or(|count| count < 0)) =>
            {
                return self.fail("With `path`, the assertion needs a `count` and takes no `paths`", None);
            }
            _ => {}
        }
        if selected.is_empty() {
            // No document matches every snapshot, and nothing else.
            let is_snapshot =
                matches!(claim, Claim::Each(_, Demand::Snapshot { .. }) | Claim::Raw(Demand::Snapshot { .. }));
            if is_snapshot == self.is_negated() {
                self.fail("There is no document to assert on", None);
            }
            return;
        }
        let first = self.findings.len();
        for &(index, document) in selected {
            self.document = Some(index);
            if self.judge_document(document) {
                return self.findings.truncate(first);
            }
        }
    }

    /// Returns whether this document makes up for all others.
    fn judge_document(&mut self, document: Node<'o>) -> bool {
        match self.assertion.claim {
            Claim::Each(ref path, ref demand) => self.judge_values(path, demand, document),
            Claim::Raw(ref demand) => {
                // A file that is no `.txt` has no text, which Go prints so.
                let text = document.get(RAW).filter(|text| !text.is_null()).unwrap_or(Node::str("<nil>"));
                self.judge_value(
                    demand,
                    Node { offset: text.offset, ..Node::str(self.heap.str(&tidied(text.text))) },
                    true,
                );
            }
            Claim::Exists(ref path) => match self.find(path, document) {
                Some(found) if found.nodes.is_empty() => self.miss(&found),
                Some(found) => self.expect(true, "to exist", None, Some(found.nodes[0])),
                None => {}
            },
            Claim::Length { ref path, ref paths, count } => self.judge_lengths(path, paths, count, document),
            Claim::Field { key, value } => {
                let actual = document.get(key).unwrap_or(Node { offset: document.offset, ..Node::NULL });
                let verb = if key == "kind" { "to be kind" } else { "to be apiVersion" };
                self.expect(actual.as_str() == Some(value), verb, Some(Node::str(value)), Some(actual));
            }
            Claim::Document { identity, is_any } => {
                let holds = self.judge_identity(identity, document);
                // Negated, one document that differs is enough, and `any` asks that all do.
                return holds != self.is_negated() && is_any != self.is_negated();
            }
            Claim::Count { .. } | Claim::Fails { .. } => {}
        }
        false
    }

    pub(super) fn find(&mut self, path: &'j Path<'j>, document: Node<'o>) -> Option<Found<'o>> {
        self.path = Some(path.text);
        path.find(self.heap, document).map_err(|message| self.fail(message, None)).ok()
    }

    /// Every negated assertion holds for a path that leads nowhere.
    pub(super) fn miss(&mut self, found: &Found<'o>) {
        let Some((last, key)) = found.dead_end.as_ref().filter(|_| !self.is_negated()) else { return };
        let keys = || last.entries().iter().map(|(key, _)| key.text);
        let cause = match key {
            Some(key) if let Some(meant) = nearest(key, keys()) => {
                format!(": there is no `{key}`; did you mean `{meant}`?")
            }
            Some(key) if keys().next().is_some() => {
                format!(": there is no `{key}` beside {}", keys().take(20).collect::<Vec<_>>().join(", "))
            }
            Some(key) => format!(": `{key}` is looked for in {}", last.kind()),
            None => String::new(),
        };
        self.record(format!("The path leads to nothing{cause}"), [None, None], Some(*last));
    }

    fn judge_values(&mut self, path: &'j Path<'j>, demand: &Demand<'_>, document: Node<'o>) {
        let Some(found) = self.find(path, document) else { return };
        if let (Demand::Matches { pattern, .. }, []) = (demand, &found.nodes[..]) {
            // A malformed pattern fails even so.
            self.is_match(pattern, "");
        }
        self.miss(&found);
        found.nodes.iter().enumerate().for_each(|(index, &value)| self.judge_value(demand, value, index == 0));
    }

    fn judge_identity(&mut self, wanted: [&str; 4], document: Node<'o>) -> bool {
        let metadata = document.get("metadata").unwrap_or(Node::NULL);
        let nodes = [document.get("kind"), document.get("apiVersion"), metadata.get("name"), metadata.get("namespace")];
        let actual = nodes.map(|node| node?.as_str());
        // A kind or a version that is missing passes for any, and so does a name that is not asked for.
        let holds = (0..2).all(|at| actual[at].is_none_or(|text| text == wanted[at]))
            && (2..4).all(|at| wanted[at].is_empty() || actual[at] == Some(wanted[at]));
        let show = |texts: [&str; 4]| {
            let labelled = ["kind", "apiVersion", "name", "namespace"].into_iter().zip(texts);
            labelled.filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}: {text}\n")).collect()
        };
        let shown = || [show(wanted), show(actual.map(Option::unwrap_or_default))];
        self.expect_text(holds, "to contain document", nodes[2].or(Some(document)), shown);
        holds
    }

    fn judge_failure(&mut self, message: &str, pattern: &str, selected: &Selected<'o>, output: &Output<'o>) {
        if !message.is_empty() && !pattern.is_empty() {
            return self.fail("The assertion takes `errorMessage` or `errorPattern`, but not both", None);
        }
        let texts: Vec<Option<&str>> = match output.unplaced_failure() {
            Some(text) => vec![Some(text)],
            None => selected.iter().map(|(_, document)| document.get(RAW)?.as_str()).collect(),
        };
        if texts.is_empty() && !self.is_negated() {
            let actual = output.failure().map(str::to_owned);
            self.record("Expected this template to fail, but it does not".into(), [None, actual], None);
        }
        for text in texts {
            let shown = |expected: &str| [expected.to_owned(), text.unwrap_or_default().to_owned()];
            match text {
                _ if !message.is_empty() => {
                    self.expect_text(text == Some(message), "to fail with", None, || shown(message))
                }
                Some(text) if !pattern.is_empty() => {
                    // The pattern gets a second chance as plain text, also when it is negated.
                    let is_literal = text.contains(pattern);
                    let found = Pattern::new(self.heap, pattern.as_bytes())
                        .and_then(|it| it.is_found_in(self.heap, text.as_bytes()));
                    let holds = if found == Ok(!self.is_negated()) { !self.is_negated() } else { is_literal };
                    self.expect_text(holds, "to fail with an error that matches", None, || shown(pattern));
                }
                _ => {}
            }
        }
    }
}
