//! Histories for the tables of tests.

use serde_json::json;

use crate::store::{Head, History};

/// One word for each revision: a status, or `killed:` or `cancelled:` and the status in which that happened. After a
/// `+` comes what its journal says.
pub fn history(revisions: &str) -> History {
    History(revisions.split_whitespace().zip(1..).map(|(word, revision)| head(word, revision)).collect())
}

pub fn head(word: &str, revision: u32) -> Head {
    let (word, note) = word.split_once('+').unwrap_or((word, ""));
    let (status, annotations) = match word.split_once(':') {
        Some(("killed", was)) => ("failed", json!({"charthouse/interrupted": was})),
        Some((_, was)) => ("failed", json!({"charthouse/interrupted": was, "charthouse/holder": "1"})),
        None => (word, json!({})),
    };
    let labels = json!({"status": status, "version": revision.to_string()});
    let mut head = Head::of(&json!({"metadata": {"labels": labels, "annotations": annotations}}));
    if !note.is_empty() {
        head.edit_journal(|journal| {
            journal.owes_install = note == "owing";
            journal.succeeded = note == "succeeded";
        });
    }
    head
}
