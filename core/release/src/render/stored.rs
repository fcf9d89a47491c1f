//! A render as a record stores it.

use std::fmt::Write;

use charthouse_chart::{ObjectReader, Output};
use charthouse_check::diff::parse_manifest;
use charthouse_check::secrets::holds_secret;
use charthouse_model::{Limits, Object, Result};

use super::blocking;
use crate::store::{Hook, Record};

/// In Helm's words.
const HIDDEN: &[u8] = b"# HIDDEN: The Secret output has been suppressed";

/// Puts a comment in place of each document or hook that holds a Secret.
pub(crate) fn hide_secrets(mut output: Output, manifest: &mut String, hooks: &mut [Hook]) -> Result<()> {
    let mut reader = ObjectReader::new(Limits::default());
    for document in output.documents.iter_mut().chain(&mut output.hooks) {
        if reader.document(document)?.is_some_and(|object| holds_secret(&object.content)) {
            document.text = HIDDEN.to_vec().into();
        }
    }
    *manifest = manifest_of(&output);
    for (hook, document) in hooks.iter_mut().zip(&output.hooks) {
        hook.manifest = String::from_utf8_lossy(&document.text).into_owned();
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
    let (mut hooks, mut reader) = (Vec::new(), ObjectReader::new(Default::default()));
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
