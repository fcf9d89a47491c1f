//! Writes changes as a unified diff of the objects' YAML, with sorted keys and no comments.

use std::ops::Range;

use charthouse_model::{DiffAction, FieldDiff, ObjectDiff, Result, SparedObject};
use charthouse_value::{Allowance, Value, yaml};
use serde_json::Value as Json;
use similar::{DiffTag, group_diff_ops};

use super::align::Aligner;

/// A heading names at most this many fields.
const NAMED_FIELDS: usize = 8;

pub fn change(
    aligner: &Aligner,
    allowance: &mut Allowance,
    change: &ObjectDiff,
    old: Option<&Json>,
    new: Option<&Json>,
    context: u32,
) -> Result<String> {
    let verb = match change.action {
        DiffAction::Added => "Added",
        DiffAction::Removed => "Removed",
        _ => "Modified",
    };
    let mut text = notes(verb, change);
    let name = if change.source.is_empty() { title(change) } else { printable(&change.source) };
    let [from, to] = [old, new].map(|side| if side.is_some() { &name } else { "/dev/null" });
    text += &format!("--- {from}\n+++ {to}\n");
    let (old, new) = (to_yaml(old, allowance)?, to_yaml(new, allowance)?);
    let [old, new]: [Vec<&str>; 2] = [&old, &new].map(|yaml| yaml.split_inclusive('\n').collect());
    let context = (context as usize).min(old.len() + new.len());
    for hunk in group_diff_ops(aligner.edits(&old, &new), context) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let before = span(first.old_range().start..last.old_range().end);
        text += &format!("@@ -{before} +{} @@\n", span(first.new_range().start..last.new_range().end));
        for edit in &hunk {
            let (old, new) = (&old[edit.old_range()], &new[edit.new_range()]);
            let parts = if edit.tag() == DiffTag::Equal { [(" ", old), ("", &[])] } else { [("-", old), ("+", new)] };
            text.extend(parts.into_iter().flat_map(|(sign, lines)| lines.iter().flat_map(move |line| [sign, line])));
        }
    }
    Ok(text)
}

pub fn regenerated(change: &ObjectDiff) -> String {
    notes("Regenerated in", change)
}

pub fn kept(object: &SparedObject) -> String {
    format!("# Kept {}: {}\n", name_of(&object.kind, &object.namespace, &object.name), printable(&object.reason))
}

fn notes(verb: &str, change: &ObjectDiff) -> String {
    let separator = if change.fields.is_empty() { "" } else { ": " };
    let mut text = format!("# {verb} {}{separator}{}\n", title(change), paths(change.fields.iter()));
    if change.holds_data {
        text += "#!  DATA LOSS: it holds data, which is deleted with it.\n";
    }
    if change.in_crds {
        text += match (change.unapplied, change.action) {
            (false, DiffAction::Added) => "#   In crds/: an upgrade creates it.\n",
            (false, _) => "#   In crds/: the upgrade applies this.\n",
            (true, DiffAction::Added) => "#   In crds/: the upgrade does not create it.\n",
            (true, DiffAction::Removed) => "#   In crds/: an upgrade does not delete it.\n",
            (true, _) => "#   In crds/: an upgrade does not apply this without --crds=update.\n",
        };
    }
    if change.restarts_pods {
        text += "#   Its pods will restart.\n";
    }
    let immutable = paths(change.fields.iter().filter(|field| field.immutable));
    if !immutable.is_empty() {
        text += &format!("#   Immutable, so the object must be deleted first: {immutable}\n");
    }
    text
}

fn title(change: &ObjectDiff) -> String {
    [if change.hook { "hook " } else { "" }, &name_of(&change.kind, &change.namespace, &change.name)].concat()
}

fn name_of(kind: &str, namespace: &str, name: &str) -> String {
    let slash = if namespace.is_empty() { "" } else { "/" };
    printable(format!("{kind} {namespace}{slash}{name}").trim_end())
}

fn paths<'f>(mut fields: impl Iterator<Item = &'f FieldDiff>) -> String {
    let named = fields.by_ref().take(NAMED_FIELDS).map(|field| printable(&field.path)).collect::<Vec<_>>().join(", ");
    match fields.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// A name must not forge a line or steer a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

/// An empty range is named by the line before it.
fn span(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

fn to_yaml(content: Option<&Json>, allowance: &mut Allowance) -> Result<String> {
    let (heap, mut text) = (allowance.heap(), Vec::new());
    if let Some(content) = content {
        yaml::write_pretty(&heap, &mut text, Value::from_json_object(&heap, content)?)?;
    }
    allowance.settle(&heap, 0);
    Ok(String::from_utf8_lossy(&text).into_owned())
}
