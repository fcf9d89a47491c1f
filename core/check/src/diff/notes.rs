//! The lines of a diff that start with `#`. Those that start with `#!` must stand out.

use charthouse_model::{Diff, DiffAction, DiffOptions, FieldDiff, ObjectDiff, SparedObject};

/// A line names at most this many fields or objects.
const MOST_NAMED: usize = 8;

/// The text of the changes and of what is regenerated.
pub fn compose(diff: &Diff, options: &DiffOptions) -> String {
    let is_folded = |change: &&ObjectDiff| change.only_version_labels && !options.show_version_labels;
    let mut text = folded(&diff.changes.iter().filter(is_folded).collect::<Vec<_>>());
    for object in diff.changes.iter().filter(|change| !is_folded(change)).chain(&diff.regenerated) {
        text += &object.unified;
    }
    text
}

fn folded(changes: &[&ObjectDiff]) -> String {
    let objects = match changes {
        [] => return String::new(),
        [only] => title(only),
        _ => format!("{} objects", changes.len()),
    };
    let restarting = listed(&mut changes.iter().filter(|change| change.restarts_pods).map(|change| title(change)));
    let restarts = if restarting.is_empty() { "" } else { " Pods will restart in " };
    let end = if restarting.is_empty() { "" } else { "." };
    format!("# Only the chart's version labels change in {objects}.{restarts}{restarting}{end}\n")
}

pub fn change(change: &ObjectDiff, is_one_line: bool) -> String {
    let verb = match change.action {
        DiffAction::Added => "Added",
        DiffAction::Removed => "Removed",
        _ => "Modified",
    };
    heading(verb, change, is_one_line)
}

pub fn regenerated(change: &ObjectDiff, is_one_line: bool) -> String {
    heading("Regenerated in", change, is_one_line)
}

pub fn kept(object: &SparedObject) -> String {
    format!("# Kept {}: {}\n", name_of(&object.kind, &object.namespace, &object.name), printable(&object.reason))
}

fn heading(verb: &str, change: &ObjectDiff, is_one_line: bool) -> String {
    let separator = if change.fields.is_empty() { "" } else { ": " };
    let mark = if change.holds_data { "#!" } else { "# " };
    let first_mark = if is_one_line { mark.trim_end() } else { "#" };
    let mut text = format!("{first_mark} {verb} {}{separator}{}", title(change), paths(change, |_| true));
    for remark in remarks(change) {
        text +=
            &if is_one_line { format!(" [{}]", remark.trim_end_matches('.')) } else { format!("\n{mark}  {remark}") };
    }
    text + "\n"
}

fn remarks(change: &ObjectDiff) -> Vec<String> {
    let of_crds = match (change.unapplied, change.action) {
        (false, DiffAction::Added) => "In crds/: an upgrade creates it.",
        (false, _) => "In crds/: the upgrade applies this.",
        (true, DiffAction::Added) => "In crds/: the upgrade does not create it.",
        (true, DiffAction::Removed) => "In crds/: an upgrade does not delete it.",
        (true, _) => "In crds/: an upgrade does not apply this without --crds=update.",
    };
    let immutable = paths(change, |field| field.immutable);
    let remarks = [
        (change.renamed_from.is_some(), "Renamed: the old object is deleted, and this one is created."),
        (change.suppressed, "Its changes are suppressed."),
        (change.holds_data, "DATA LOSS: it holds data, which is deleted with it."),
        (change.in_crds, of_crds),
        (change.restarts_pods, "Its pods will restart."),
        (!immutable.is_empty(), &format!("Immutable, so the object must be deleted first: {immutable}")),
    ];
    remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| (*remark).to_owned()).collect()
}

pub fn title(change: &ObjectDiff) -> String {
    [if change.hook { "hook " } else { "" }, &name_of(&change.kind, &change.namespace, &change.name)].concat()
}

fn name_of(kind: &str, namespace: &str, name: &str) -> String {
    let slash = if namespace.is_empty() { "" } else { "/" };
    printable(format!("{kind} {namespace}{slash}{name}").trim_end())
}

fn paths(change: &ObjectDiff, is_wanted: fn(&FieldDiff) -> bool) -> String {
    listed(&mut change.fields.iter().filter(|field| is_wanted(field)).map(|field| printable(&field.path)))
}

fn listed(names: &mut dyn Iterator<Item = String>) -> String {
    let named = names.take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// A name must not forge a line or steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}
