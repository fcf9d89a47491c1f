//! Judges one value.

use std::cmp::Ordering;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use charthouse_template::Pattern;

use super::{Demand, Judge};
use crate::yaml::{Data, Entry, Node, to_yaml};

/// As Go decodes it: padded, with any line breaks and any spare bits.
pub fn decode_base64(text: &str) -> Option<String> {
    let engine = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    Some(String::from_utf8_lossy(&engine.decode(text.replace(['\r', '\n'], "")).ok()?).into_owned())
}

/// A key that is missing passes for a null.
fn has_all(actual: Node<'_>, content: &[Entry<'_>]) -> bool {
    content.iter().all(|(key, value)| value.equals(actual.get(key.text).unwrap_or(Node::NULL)))
}

impl<'o> Judge<'_, 'o> {
    pub(super) fn judge_value(&mut self, demand: &Demand<'_>, actual: Node<'o>, is_first: bool) {
        let first = self.findings.len();
        match *demand {
            Demand::Equal { value, is_base64 } => {
                let Some(actual) = self.decoded(actual, is_base64) else { return };
                self.expect(value.equals_tidied(actual), "to equal", Some(value), Some(actual));
                self.add_diffs(first);
            }
            Demand::Matches { .. } if actual.as_str().is_none() => self.fail("The value is no string", Some(actual)),
            Demand::Matches { pattern, is_base64 } => {
                let Some(actual) = self.decoded(actual, is_base64) else { return };
                let Some(holds) = self.is_match(pattern, actual.text) else { return };
                self.expect_text(holds, "to match", Some(actual), || [pattern.into(), actual.text.into()]);
            }
            Demand::Contains { content, count, is_partial } => self.judge_list(content, count, is_partial, actual),
            Demand::Subset(content) => match content.as_table().filter(|_| actual.as_table().is_some()) {
                Some(entries) => self.expect(has_all(actual, entries), "to contain", Some(content), Some(actual)),
                None => self.fail("The value and `content` must both be maps with strings as keys", Some(actual)),
            },
            Demand::Empty => {
                let is_empty = matches!(
                    (actual.data, actual.text),
                    (
                        Data::Null
                            | Data::Bool(false)
                            | Data::Int(0)
                            | Data::Float(0.0)
                            | Data::List([])
                            | Data::Map([]),
                        _
                    ) | (Data::Str, "")
                );
                self.expect(is_empty, "to be null or empty", None, Some(actual));
            }
            Demand::Type(name) => {
                let found = actual.type_name();
                self.expect_text(found == name, "to be of type", Some(actual), || [name.into(), found.into()]);
            }
            Demand::Bound { value, side } => self.judge_bound(value, side, actual, is_first),
            Demand::Snapshot { wanted, unwanted } => {
                self.judge_snapshot([wanted, unwanted], actual);
                if wanted.is_empty() && unwanted.is_empty() {
                    self.add_diffs(first);
                }
            }
        }
    }

    fn decoded(&mut self, actual: Node<'o>, is_base64: bool) -> Option<Node<'o>> {
        let Some(text) = actual.as_str().filter(|_| is_base64) else { return Some(actual) };
        let decoded = decode_base64(text).map(|text| Node { text: self.heap.str(&text), ..actual });
        if decoded.is_none() {
            self.fail("The value is no base64", Some(actual));
        }
        decoded
    }

    /// Fails the assertion if the pattern is malformed.
    pub(super) fn is_match(&mut self, pattern: &str, text: &str) -> Option<bool> {
        let found =
            Pattern::new(self.heap, pattern.as_bytes()).and_then(|it| it.is_found_in(self.heap, text.as_bytes()));
        found.map_err(|fault| self.fail(format!("The pattern cannot be used: {fault}"), None)).ok()
    }

    fn judge_list(&mut self, content: Node<'_>, count: Option<i64>, is_partial: bool, actual: Node<'o>) {
        let Data::List(items) = actual.data else { return self.fail("The value is no list", Some(actual)) };
        let part = content.as_table().filter(|_| is_partial);
        let is_hit = |item: &&Node<'_>| match part {
            Some(entries) if item.as_table().is_some() => has_all(**item, entries),
            _ => content.equals(**item),
        };
        let hits = items.iter().filter(is_hit).count();
        // So `count: 0` never holds.
        let holds = hits > 0 && count.is_none_or(|count| count == hits as i64);
        let verb = count.map_or("to contain".into(), |count| format!("to contain {count} (found {hits}) of"));
        let first = self.findings.len();
        self.expect(holds, &verb, Some(Node::new(Data::List(&[content]))), Some(actual));
        // The item that should not be there is of more use than the list.
        if let (Some(finding), Some(&hit)) = (self.findings.get_mut(first), items.iter().find(is_hit)) {
            finding.node = Some(hit);
        }
    }

    fn judge_bound(&mut self, bound: Node<'_>, side: Ordering, actual: Node<'o>, is_first: bool) {
        let order = match (actual.data, bound.data) {
            (Data::Int(actual), Data::Int(bound)) => Some(actual.cmp(&bound)),
            (Data::Float(actual), Data::Float(bound)) => actual.partial_cmp(&bound),
            (Data::Str, Data::Str) => Some(actual.text.cmp(bound.text)),
            _ if !is_first && actual.type_name() != bound.type_name() => {
                self.doubt = Some("it passes over values of another type, unless they come first");
                return;
            }
            _ => {
                return self.fail(
                    format!("The value is {}, which has no order beside {}", actual.kind(), bound.kind()),
                    Some(actual),
                );
            }
        };
        let holds = order.is_some_and(|order| order == side || order.is_eq());
        if holds && side.is_gt() && self.is_negated() {
            self.doubt = Some("it passes every negated `greaterOrEqual`; use `lessOrEqual`");
            return;
        }
        let verb = if side.is_gt() { "to be greater than or equal to" } else { "to be less than or equal to" };
        self.expect(holds, verb, Some(bound), Some(actual));
    }

    fn judge_snapshot(&mut self, patterns: [&str; 2], actual: Node<'o>) {
        let text = match to_yaml(self.heap, actual) {
            Ok(text) => text,
            Err(fault) => return self.fail(fault.message(), None),
        };
        let is_compared = patterns == ["", ""];
        let (number, stored) = self.camera.take(&text, is_compared);
        let mut complaint = stored
            .filter(|stored| is_compared && *stored != text)
            .map(|stored| (format!("to match snapshot {number}"), stored));
        for (pattern, is_wanted) in patterns.into_iter().zip([true, false]).filter(|(pattern, _)| !pattern.is_empty()) {
            let Some(is_found) = self.is_match(pattern, &text) else { return };
            if is_found != is_wanted {
                complaint = Some((format!("the snapshot {} match", if is_wanted { "to" } else { "not to" }), pattern));
                break;
            }
        }
        let holds = complaint.is_none() || self.camera.is_updating;
        let (verb, expected) =
            complaint.unwrap_or_else(|| (format!("to match snapshot {number}"), stored.unwrap_or_default()));
        self.expect_text(holds, &verb, Some(actual), || [expected.to_owned(), text]);
    }
}
