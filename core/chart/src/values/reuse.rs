//! Puts the values of an upgrade over those of an earlier revision.
//!
//! Helm lets a null cancel the earlier value and nothing else, so the key comes back from the defaults, which under
//! `--reuse-values` hold that same value. Here a null removes the key, as it does in an install.

use charthouse_value::{Depth, Dict, Heap, Key, Outcome, Value};

use super::{Merger, Node};
use crate::rules::Nulls;

/// Completes `given`, the values for the chart of `node`, by `earlier`. `defaults` are those that replace the chart's own, if any do.
pub fn reuse<'a>(
    heap: &'a Heap,
    node: &Node<'a>,
    given: &'a Dict<'a>,
    earlier: &'a Dict<'a>,
    defaults: Option<&'a Dict<'a>>,
) -> Outcome<()> {
    let mut cancelled = Vec::new();
    find_cancelled(given, earlier, &mut Vec::new(), &mut cancelled, heap.depth())?;
    Merger::new(heap).fill(given, earlier, Nulls::Delete, heap.depth())?;
    if cancelled.is_empty() {
        return Ok(());
    }
    let root = Node::resolve(heap, node.chart, node.dialect, given)?;
    let own_defaults = Merger::new(heap).coalesce(&root, Dict::new(heap), Nulls::Delete)?;
    for path in &cancelled {
        let Some((&key, parent)) = path.split_last() else { continue };
        let has_default = table_at(own_defaults, parent).is_some_and(|table| table.contains(key));
        // The null is stored only where it has a default to delete: elsewhere templates would see it.
        if let Some(table) = table_at(given, parent).filter(|_| has_default) {
            table.insert(heap, key, Value::Nil);
        }
        if let Some(defaults) = defaults {
            if !has_default {
                remove(heap, defaults, path)?;
            }
            if path[0].text == b"global" {
                remove_from_subcharts(heap, &root, defaults, path)?;
            }
        }
    }
    Ok(())
}

/// The paths at which a null meets an earlier value.
fn find_cancelled<'a>(
    given: &'a Dict<'a>,
    earlier: &'a Dict<'a>,
    path: &mut Vec<Key<'a>>,
    found: &mut Vec<Vec<Key<'a>>>,
    depth: Depth<'a>,
) -> Outcome<()> {
    let depth = depth.descend(given.len() * (1 + path.len()))?;
    for (key, value) in given.iter() {
        let Some(before) = earlier.get(key).filter(|before| !before.is_nil()) else { continue };
        path.push(key);
        if let Some((given, earlier)) = value.as_table().zip(before.as_table()) {
            find_cancelled(given, earlier, path, found, depth)?;
        } else if value.is_nil() {
            found.push(path.clone());
        }
        path.pop();
    }
    Ok(())
}

fn table_at<'a>(root: &'a Dict<'a>, path: &[Key<'a>]) -> Option<&'a Dict<'a>> {
    path.iter().try_fold(root, |table, &key| table.get(key)?.as_table())
}

fn remove<'a>(heap: &Heap, root: &'a Dict<'a>, path: &[Key<'a>]) -> Outcome<()> {
    let Some((&key, parent)) = path.split_last() else { return Ok(()) };
    let Some(table) = table_at(root, parent) else { return heap.spend(1) };
    table.remove(key);
    heap.spend(1 + table.len() / 4)
}

/// Stored defaults hold a copy of the globals for each subchart.
fn remove_from_subcharts<'a>(heap: &Heap, node: &Node<'a>, values: &'a Dict<'a>, path: &[Key<'a>]) -> Outcome<()> {
    for child in &node.children {
        if let Some(own) = values.get(child.name).and_then(Value::as_table) {
            remove(heap, own, path)?;
            remove_from_subcharts(heap, child, own, path)?;
        }
    }
    Ok(())
}
