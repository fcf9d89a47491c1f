//! Whether a chart reads a key that the user set.

use charthouse_chart::{Inspection, Node, installed_name};
use memchr::memmem;
use serde_json::{Value as Json, json};

use super::knowledge::Knowledge;
use super::probe::{Effect, Prober};
use super::tree;
use crate::lint::LazyMentions;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Read,
    Unread,
    /// Not with these values, but perhaps with others; or it cannot be told.
    Unknown,
}

/// A scalar or a list that the user set.
pub struct GivenKey {
    pub path: Vec<String>,
    /// See [`tree::declared_length`].
    pub declared: Option<usize>,
    /// Whether what may read it did not run: a subchart that is switched off or not at hand, or a failed template.
    pub is_out_of_sight: bool,
    /// The answer, unless a probe shows that the key is read.
    traced: Reading,
    /// Other values, of which one shows any use.
    probes: Vec<Json>,
}

impl GivenKey {
    pub fn reading(&self, prober: &mut Prober<'_>) -> Reading {
        for value in &self.probes {
            match prober.effect_of(&self.path, value.clone()) {
                Some(Effect::Nothing) => {}
                Some(_) => return Reading::Read,
                None => return Reading::Unknown,
            }
        }
        self.traced
    }
}

pub fn given_keys(run: &Inspection<'_, '_>, known: &Knowledge) -> Vec<GivenKey> {
    let mentions = LazyMentions::new(run);
    let mut keys = Vec::new();
    tree::walk(&known.given, &mut Vec::new(), &mut |path, given| {
        let value = tree::at(&known.values, path).filter(|value| !value.is_object() && !value.is_null());
        if let Some(value) = value.filter(|_| !given.is_object() && !given.is_null()) {
            keys.push(judge(run, known, &mentions, path, value));
        }
        run.heap.affords(tree::weight(path)).then_some(())
    });
    keys.sort_unstable_by(|first, second| first.path.cmp(&second.path));
    keys
}

fn judge(
    run: &Inspection<'_, '_>,
    known: &Knowledge,
    mentions: &LazyMentions<'_, '_>,
    path: &[String],
    value: &Json,
) -> GivenKey {
    let declared = tree::declared_length(&known.declared, path);
    let mut key =
        GivenKey { path: path.to_vec(), declared, is_out_of_sight: false, traced: Reading::Read, probes: Vec::new() };
    let is_passed = known.is_passed(path);
    let is_printed = || {
        let name = path.last().map_or("", String::as_str);
        run.heap.affords(run.pass.text.len() / 256) && memmem::find(&run.pass.text, name.as_bytes()).is_some()
    };
    // Most keys of maps such as `resources` end here, which saves the probes for those in real doubt.
    if known.is_read(path) || (is_passed && declared.is_some() && is_printed()) {
        return key;
    }
    let (scope, is_absent) = scope_of(run.root, path);
    let is_named = |path: &[String]| {
        let keys: Vec<&str> = path.iter().map(String::as_str).collect();
        !known.is_read(path) && mentions.get().may_read(&keys, scope)
    };
    let is_dormant = declared.is_some_and(|length| is_named(&path[..length]));
    key.is_out_of_sight = is_absent || (!run.failures.is_empty() && is_named(path));
    key.traced = if is_dormant { Reading::Unknown } else { Reading::Unread };
    let is_approached = tree::follow(&known.read, tree::shared(path)).0 > 0;
    if is_passed || (is_approached && !is_dormant) {
        key.probes = match value {
            Json::Bool(flag) => vec![(!flag).into()],
            // A map fails or shows wherever a scalar or a list is used. Only a condition takes both for true.
            _ => vec![json!({"probe": "probe"}), Json::Null],
        };
    }
    key
}

/// How many keys of the path name subcharts, and whether the next names one that is not rendered.
fn scope_of(root: &Node<'_>, path: &[String]) -> (usize, bool) {
    let mut node = root;
    for (scope, key) in path.iter().enumerate() {
        let Some(child) = node.children.iter().find(|child| child.name == key) else {
            return (scope, node.chart.metadata.dependencies.iter().any(|it| installed_name(it) == key));
        };
        node = child;
    }
    (path.len(), false)
}
