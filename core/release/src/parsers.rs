//! The private readers of untrusted bytes, for the fuzz targets. Each panics if a reader breaks a promise.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::Limits;
use charthouse_model::release::Kubeconfig;
use http::StatusCode;
use serde_json::{Value, json};

use crate::cluster::{KubeconfigFiles, Refusal, Tokens};
use crate::owners::Owners;
use crate::plan::hooks::traces;
use crate::render::{Recorded, hide_secrets};
use crate::store::{Head, History, Record, StoredChart};

/// Reads a record with the metadata of its Secret. What opens must still be whole after it is stored again.
pub fn record(metadata: &[u8], content: &[u8], limits: Limits) {
    let Ok(mut record) = Record::decode(BASE64_STANDARD.encode(content).as_bytes()) else { return };
    let stored = record.encode().expect("a record that opened can be stored");
    let reopened = Record::decode(stored.as_bytes()).expect("a record that we stored opens");
    assert_eq!(record.release(true), reopened.release(true));

    record.head = Head::of(&json!({"metadata": serde_json::from_slice::<Value>(metadata).unwrap_or_default()}));
    Recorded::of(&record);
    Owners::of(&record.head);
    traces(&record);
    History(vec![record.head.clone()]).after_takeover(false);
    let _ = record.all_values();
    let _ = StoredChart::read(record.chart.as_deref()).and_then(|chart| chart.files());
    if charthouse_chart::parse_objects("manifest", record.manifest.as_bytes(), limits).is_ok() {
        let _ = hide_secrets(&mut record);
    }
}

/// Reads the current context, and puts new tokens into the text. It uses nothing that the kubeconfig names.
pub fn kubeconfig(text: &str) {
    let context = KubeconfigFiles::load(&Kubeconfig::Text(text.into())).and_then(|files| files.context(None));
    if let Some(store) = context.ok().flatten().and_then(|context| context.token_store) {
        store.text_with(&Tokens { id: "new-id".into(), refresh: "new-refresh".into() });
    }
}

/// Reads the body of a refusal, which also stands for the Secret that was refused.
pub fn refusal(body: &[u8]) {
    let refusal = Refusal::read(StatusCode::UNPROCESSABLE_ENTITY, body);
    refusal.quoted();
    refusal.rebuilt(&serde_json::from_slice(body).unwrap_or_default());
}
