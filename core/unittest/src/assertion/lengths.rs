//! `lengthEqual`.

use super::Judge;
use crate::path::Path;
use crate::yaml::{Data, Node};

impl<'j, 'o> Judge<'j, 'o> {
    pub(super) fn judge_lengths(
        &mut self,
        path: &'j Path<'j>,
        paths: &'j [Path<'j>],
        count: Option<i64>,
        document: Node<'o>,
    ) {
        if !path.text.is_empty() {
            self.length_at(path, count, document);
            return;
        }
        let first = self.findings.len();
        let mut lengths: Vec<_> = paths.iter().map(|path| (path.text, self.length_at(path, count, document))).collect();
        if self.findings.len() > first {
            return;
        }
        lengths.sort_by_cached_key(|&(path, _)| path);
        lengths.dedup_by_key(|&mut (path, _)| path);
        let Some((&(leader, (wanted, _)), others)) = lengths.split_first() else {
            return self.fail("The assertion needs a `path` or `paths`", None);
        };
        for &(path, (length, node)) in others {
            self.path = Some(path);
            let shown = || [wanted.to_string(), length.to_string()];
            self.expect_text(length == wanted, &format!("to be as long as {leader}"), node, shown);
        }
    }

    /// Judges each value at a path, and returns the last with its length.
    fn length_at(&mut self, path: &'j Path<'j>, count: Option<i64>, document: Node<'o>) -> (usize, Option<Node<'o>>) {
        let Some(found) = self.find(path, document) else { return (0, None) };
        self.miss(&found);
        let mut last = (0, None);
        for (index, &node) in found.nodes.iter().enumerate() {
            // To the plugin, all that is no list has a length of 0.
            let length = node.items().len();
            let is_list = matches!(node.data, Data::List(_));
            match count {
                Some(count) => {
                    let actual = || if is_list { length.to_string() } else { format!("0, as it is {}", node.kind()) };
                    self.expect_text(length as i64 == count, "to match count", Some(node), || {
                        [count.to_string(), actual()]
                    });
                    if length as i64 == count && !self.is_negated() && !node.entries().is_empty() {
                        self.doubt = Some("it takes a map for an empty list");
                    }
                }
                None if is_list => {}
                None if index == 0 => self.fail("The value is no list", Some(node)),
                None => continue,
            }
            last = (length, Some(node));
        }
        last
    }
}
