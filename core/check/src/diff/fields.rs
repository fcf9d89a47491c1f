//! Walks two values to the fields that differ.

use std::collections::BTreeSet;

use charthouse_model::Result;
use serde_json::Value as Json;

use super::unified::edits;

#[derive(Clone, Copy, PartialEq)]
pub enum Step<'j> {
    Key(&'j str),
    /// In the new list, or in the old one for an item that is removed.
    Index(usize),
}

type Visit<'v, 'j> = dyn FnMut(&[Step<'j>], Option<&'j Json>, Option<&'j Json>) -> Result<()> + 'v;

/// Visits the smallest parts that differ, with their old and new values.
pub fn compare<'j>(old: &'j Json, new: &'j Json, visit: &mut Visit<'_, 'j>) -> Result<()> {
    walk(Some(old), Some(new), &mut Vec::new(), visit)
}

fn walk<'j>(
    old: Option<&'j Json>,
    new: Option<&'j Json>,
    path: &mut Vec<Step<'j>>,
    visit: &mut Visit<'_, 'j>,
) -> Result<()> {
    let children: Vec<_> = match (old, new) {
        _ if old == new => return Ok(()),
        (Some(Json::Object(old)), Some(Json::Object(new))) => {
            let keys: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
            keys.into_iter().map(|key| (Step::Key(key), old.get(key), new.get(key))).collect()
        }
        (Some(Json::Array(old)), Some(Json::Array(new))) => (align(old, new).into_iter())
            .map(|(from, to)| (Step::Index(to.or(from).unwrap_or(0)), from.map(|at| &old[at]), to.map(|at| &new[at])))
            .collect(),
        _ => return visit(path, old, new),
    };
    for (step, old, new) in children {
        path.push(step);
        walk(old, new, path, visit)?;
        path.pop();
    }
    Ok(())
}

/// The positions of the items that stand for each other, so that one insertion does not change all that follows.
/// Items with a `name` go by it.
pub fn align(old: &[Json], new: &[Json]) -> Vec<(Option<usize>, Option<usize>)> {
    let keys = |items: &[Json]| items.iter().map(|item| item.get("name").unwrap_or(item).to_string()).collect();
    let [old, new]: [Vec<String>; 2] = [old, new].map(keys);
    let [old, new]: [Vec<&str>; 2] = [&old, &new].map(|keys| keys.iter().map(String::as_str).collect());
    let mut aligned = Vec::new();
    for edit in edits(&old, &new) {
        let (mut from, mut to) = (edit.old_range(), edit.new_range());
        aligned.extend(std::iter::from_fn(|| Some((from.next(), to.next())).filter(|pair| *pair != (None, None))));
    }
    aligned
}

/// As `spec.ports[0]` or `metadata.labels["app.kubernetes.io/name"]`.
pub fn spell(path: &[Step<'_>]) -> String {
    let is_plain = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let steps = path.iter().enumerate().map(|(depth, step)| match *step {
        Step::Key(key) if is_plain(key) => [if depth == 0 { "" } else { "." }, key].concat(),
        Step::Key(key) => format!("[{}]", Json::from(key)),
        Step::Index(index) => format!("[{index}]"),
    });
    steps.collect()
}

/// Whether a path is at or below a pattern such as `spec.containers.*.image`, where `*` is any index.
pub fn is_within(path: &[Step<'_>], pattern: &str) -> bool {
    let mut steps = path.iter();
    pattern.split('.').all(|part| match steps.next() {
        Some(Step::Key(key)) => *key == part,
        Some(Step::Index(_)) => part == "*",
        None => false,
    })
}
