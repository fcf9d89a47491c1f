//! The short and the structured reports of helm-diff.

use charthouse::{Diff, DiffAction, Error, ErrorCode, FieldDiff, ObjectDiff, Result};
use serde_json::{Value as Json, json};

use crate::evaluate::evaluate;
use crate::output::diff::counts;

/// A change as helm-diff names it.
struct Entry<'d> {
    change: &'d ObjectDiff,
    namespace: &'d str,
}

fn entries<'d>(diff: &'d Diff, namespace: &'d str) -> impl Iterator<Item = Entry<'d>> {
    diff.changes.iter().map(move |change| Entry {
        change,
        namespace: if change.namespace.is_empty() { namespace } else { &change.namespace },
    })
}

impl Entry<'_> {
    /// The API group, or `v1`.
    fn api(&self) -> &str {
        self.change.api_version.split('/').next().unwrap_or_default()
    }

    fn action(&self) -> &'static str {
        word(self.change.action, ["ADD", "REMOVE", "MODIFY"])
    }
}

fn word(action: DiffAction, [added, removed, modified]: [&'static str; 3]) -> &'static str {
    match action {
        DiffAction::Added => added,
        DiffAction::Removed => removed,
        _ => modified,
    }
}

pub fn simple(diff: &Diff, namespace: &str) -> String {
    let line = |entry: Entry<'_>| {
        let ObjectDiff { name, kind, action, .. } = entry.change;
        let api = entry.api();
        let verb = word(*action, ["added", "removed", "changed"]);
        format!("{}, {name}, {kind} ({api}) to be {verb}.", entry.namespace).replace(char::is_control, " ") + "\n"
    };
    let [added, changed, removed] = counts(diff);
    let lines: String = entries(diff, namespace).map(line).collect();
    format!("{lines}Plan: {added} to add, {changed} to change, {removed} to destroy, 0 to change ownership.\n")
}

/// Through the Go template in the file that `HELM_DIFF_TPL` names, or else as JSON.
pub fn template(diff: &Diff, namespace: &str) -> Result<String> {
    let list = |keys: [&str; 5]| -> Json {
        let fields = |entry: Entry<'_>| -> Json {
            let ObjectDiff { name, kind, .. } = entry.change;
            keys.into_iter().zip([entry.api(), kind, entry.namespace, name, entry.action()]).collect()
        };
        entries(diff, namespace).map(fields).collect()
    };
    let Some(path) = std::env::var("HELM_DIFF_TPL").ok().filter(|path| !path.is_empty()) else {
        return Ok(format!("{:#}\n", list(["api", "kind", "namespace", "name", "change"])));
    };
    let text = std::fs::read_to_string(&path)
        .map_err(|error| Error::new(ErrorCode::Io, format!("cannot read HELM_DIFF_TPL, {path}: {error}")))?;
    evaluate(&text, &list(["API", "Kind", "Namespace", "Name", "Change"]))
}

pub fn structured(diff: &Diff, namespace: &str) -> Json {
    let describe = |Entry { change, namespace }: &Entry<'_>, action| {
        json!({
            "apiVersion": change.api_version, "kind": change.kind, "namespace": namespace, "name": change.name,
            "changeType": action,
            "resourceStatus": {
                "oldExists": change.action != DiffAction::Added, "newExists": change.action != DiffAction::Removed,
            },
            "changes": change.fields.iter().map(field).collect::<Json>(),
            "changesSuppressed": change.suppressed,
        })
    };
    entries(diff, namespace).map(|entry| describe(&entry, entry.action())).collect()
}

fn field(FieldDiff { path, action, old, new, .. }: &FieldDiff) -> Json {
    let (parent, last) = match path.strip_suffix("\"]").and_then(|rest| rest.rsplit_once("[\"")) {
        Some(parts) => parts,
        None => path
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once('['))
            .or(path.rsplit_once('.'))
            .unwrap_or(("", path)),
    };
    let change = word(*action, ["add", "remove", "replace"]);
    json!({"path": parent, "field": last, "change": change, "oldValue": old, "newValue": new})
}
