//! The defaults that changed, and that reach the user's output.

use charthouse_model::{ChangedDefault, may_be_secret};
use serde_json::Value as Json;

use super::knowledge::Knowledge;
use super::probe::{Effect, Prober};
use super::tree;

/// Nobody reads more.
const MOST_CHANGED: usize = 500;
/// Longer paths are not typed by hand.
const HEAVIEST_PATH: usize = 1000;

pub fn changed(old: &Knowledge, new: &Knowledge, prober: &mut Prober<'_>) -> Vec<ChangedDefault> {
    let mut all = new.values.clone();
    tree::fill(&mut all, old.values.clone());
    let mut changed = Vec::new();
    tree::walk(&all, &mut Vec::new(), &mut |path, _| {
        if tree::weight(path) <= HEAVIEST_PATH && is_changed_default(old, new, path) {
            changed.extend(describe(old, new, path, prober));
        }
        (changed.len() < MOST_CHANGED).then_some(())
    });
    changed
}

fn is_changed_default(old: &Knowledge, new: &Knowledge, path: &[String]) -> bool {
    let parent = &path[..path.len() - 1];
    let [before, after] = [old, new].map(|side| tree::at(&side.values, path));
    let are_maps = before.is_some_and(Json::is_object) && after.is_some_and(Json::is_object);
    let is_given = |side: &Knowledge| {
        tree::declared_length(&side.given, path).is_some_and(|length| {
            tree::at(&side.given, &path[..length]).is_some_and(|given| length == path.len() || !given.is_object())
        })
    };
    let is_copy_of_global = tree::shared(path).len() < path.len() && tree::at(&new.values, tree::shared(path)) == after;
    if before == after || are_maps || is_given(old) || is_given(new) || is_copy_of_global {
        return false;
    }
    let has_parent = |side: &Knowledge| tree::at(&side.values, parent).is_some_and(Json::is_object);
    let has_key = |side: &Knowledge| tree::at(&side.values, path).or(tree::at(&side.declared, path)).is_some();
    // A key that one chart lacks is a feature that comes or goes, except in a map that both print as it is.
    let is_printed = |side: &Knowledge| !parent.is_empty() && side.is_passed(path) && !side.is_read(path);
    [old, new].into_iter().all(has_parent)
        && ([old, new].into_iter().all(has_key) || [old, new].into_iter().all(is_printed))
}

/// None if the old default would give the same output.
fn describe(old: &Knowledge, new: &Knowledge, path: &[String], prober: &mut Prober<'_>) -> Option<ChangedDefault> {
    if !new.is_read(path) && !new.is_passed(path) {
        return None;
    }
    let mut change = ChangedDefault::default();
    change.path = tree::spell(path);
    change.old = tree::at(&old.values, path).cloned().unwrap_or_default();
    change.new = tree::at(&new.values, path).cloned().unwrap_or_default();
    let may_reach_secret = match prober.effect_of(path, change.old.clone()) {
        Some(Effect::Nothing) => return None,
        None if !new.is_read(path) => return None,
        effect => effect != Some(Effect::Changes),
    };
    let is_switch = change.old.is_boolean() && change.new.is_boolean();
    change.masked =
        !is_switch && (may_reach_secret || looks_secret(path, &change.old) || looks_secret(path, &change.new));
    if change.masked {
        change.old = "(hidden, old)".into();
        change.new = "(hidden, new)".into();
    }
    Some(change)
}

/// By the rule for excerpts of values files.
fn looks_secret(path: &[String], value: &Json) -> bool {
    let mut text = String::new();
    for (depth, key) in path.iter().enumerate() {
        text += &format!("\n{}{key}:", " ".repeat(depth));
    }
    text += &format!(" {value}");
    may_be_secret(text.as_bytes(), text.len())
}
