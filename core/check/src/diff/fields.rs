//! Walks two values to the fields that differ.

use charthouse_model::Result;
use serde_json::Value as Json;

use super::align::Aligner;
use crate::path::Step;

/// Each level compares all that is below it, so what lies deeper counts as one field.
pub const DEEPEST_FIELD: usize = 64;

type Visit<'v, 'j> = dyn FnMut(&[Step<'j>], Option<&'j Json>, Option<&'j Json>) -> Result<()> + 'v;

/// Visits the smallest parts that differ, with their old and new values.
pub fn compare<'j>(aligner: &Aligner, old: &'j Json, new: &'j Json, visit: &mut Visit<'_, 'j>) -> Result<()> {
    walk(aligner, Some(old), Some(new), &mut Vec::new(), visit)
}

fn walk<'j>(
    aligner: &Aligner,
    old: Option<&'j Json>,
    new: Option<&'j Json>,
    path: &mut Vec<Step<'j>>,
    visit: &mut Visit<'_, 'j>,
) -> Result<()> {
    let children: Vec<_> = match (old, new) {
        _ if old == new => return Ok(()),
        _ if path.len() == DEEPEST_FIELD => return visit(path, old, new),
        (Some(Json::Object(old)), Some(Json::Object(new))) => {
            let mut keys: Vec<&String> = old.keys().chain(new.keys()).collect();
            keys.sort_unstable();
            keys.dedup();
            keys.into_iter().map(|key| (Step::Key(key), old.get(key), new.get(key))).collect()
        }
        (Some(Json::Array(old)), Some(Json::Array(new))) => (aligner.items(old, new).into_iter())
            .map(|(from, to)| (Step::Index(to.or(from).unwrap_or(0)), from.map(|at| &old[at]), to.map(|at| &new[at])))
            .collect(),
        _ => return visit(path, old, new),
    };
    for (step, old, new) in children {
        path.push(step);
        walk(aligner, old, new, path, visit)?;
        path.pop();
    }
    Ok(())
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
