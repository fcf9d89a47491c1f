//! A render as a record stores it.

use std::fmt::Write;

use charthouse_chart::{ObjectReader, Output};
use charthouse_check::diff::parse_manifest;
use charthouse_check::secrets::holds_secret;
use charthouse_model::{Limits, Object, Result};
use charthouse_net::blocking;

use crate::store::{Hook, Record};

/// In Helm's words.
const HIDDEN: &str = "# HIDDEN: The Secret output has been suppressed";
const HEADER: &str = "\n---\n# Source: ";

/// Puts a comment in place of each document or hook that holds a Secret.
pub(crate) fn hide_secrets(record: &mut Record) -> Result<()> {
    let mut reader = ObjectReader::new(Limits::default());
    let mut is_secret = |source: &str, text: &str| -> Result<bool> {
        Ok(reader.file(source, text.as_bytes())?.iter().any(|object| holds_secret(&object.content)))
    };
    let mut shown = Vec::new();
    for (index, part) in format!("\n{}", record.manifest).split(HEADER).enumerate() {
        let (source, text) = if index == 0 { ("", part) } else { part.split_once('\n').unwrap_or((part, "")) };
        shown.push(if is_secret(source, text)? { format!("{source}\n{HIDDEN}") } else { part.to_owned() });
    }
    record.manifest = shown.join(HEADER)[1..].to_owned();
    if record.manifest.ends_with(HIDDEN) {
        record.manifest.push('\n');
    }
    for hook in &mut record.hooks {
        if is_secret(&hook.path, &hook.manifest)? {
            hook.manifest = HIDDEN.into();
        }
    }
    Ok(())
}

pub(crate) fn manifest_of(output: &Output) -> String {
    let mut manifest = String::new();
    for document in &output.documents {
        let _ = writeln!(manifest, "---\n# Source: {}\n{}", document.source, String::from_utf8_lossy(&document.text));
    }
    manifest
}

pub(crate) fn hooks_of(output: &Output) -> Result<Vec<Hook>> {
    let mut hooks = Vec::new();
    let mut reader = ObjectReader::new(Default::default());
    for document in &output.hooks {
        let schedule = document.schedule.clone().unwrap_or_default();
        hooks.push(Hook {
            name: reader.document(document)?.map(|object| object.name).unwrap_or_default(),
            kind: document.head.kind.to_string(),
            path: document.source.clone(),
            manifest: String::from_utf8_lossy(&document.text).into_owned(),
            events: schedule.events,
            weight: schedule.weight,
            delete_policies: schedule.delete_policies,
            output_log_policies: schedule.output_log_policies,
            ..Hook::default()
        });
    }
    Ok(hooks)
}

/// The objects and hooks of a revision.
pub(crate) async fn objects_in(record: &Record, limits: Limits) -> Result<Vec<Object>> {
    parse(record.manifest.clone(), &record.hooks, limits).await
}

/// As [`objects_in`] the record that would hold this render.
pub(crate) async fn objects_of(output: &Output, limits: Limits) -> Result<Vec<Object>> {
    parse(manifest_of(output), &hooks_of(output)?, limits).await
}

async fn parse(mut text: String, hooks: &[Hook], limits: Limits) -> Result<Vec<Object>> {
    text.extend(hooks.iter().map(|hook| format!("\n---\n# Source: {}\n{}", hook.path, hook.manifest)));
    blocking(move || parse_manifest("the release's manifest", text.as_bytes(), limits)).await
}
