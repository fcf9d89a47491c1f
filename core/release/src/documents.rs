//! From the text of a manifest to its documents.

use charthouse_chart::ObjectReader;
use charthouse_model::{Limits, Result};
use serde_json::Value;

use crate::view::KubeObject;

/// The documents of a manifest, with lists such as `kind: List` opened.
pub(crate) fn parse(source: &str, manifest: &[u8]) -> Result<Vec<Value>> {
    parse_all([(source, manifest)])
}

/// As [`parse`], for several files with their names. They share one set of limits.
pub(crate) fn parse_all<'f>(files: impl IntoIterator<Item = (&'f str, &'f [u8])>) -> Result<Vec<Value>> {
    let mut documents = Vec::new();
    let mut reader = ObjectReader::new(Limits::default());
    for (source, text) in files {
        reader.file(source, text)?.into_iter().for_each(|object| open(object.content, &mut documents));
    }
    Ok(documents)
}

/// As [`parse_all`], without the files that cannot be read.
pub(crate) fn parse_readable<'f>(files: impl IntoIterator<Item = (&'f str, &'f [u8])>) -> Vec<Value> {
    let mut documents = Vec::new();
    let mut reader = ObjectReader::new(Limits::default());
    let objects = files.into_iter().filter_map(|(source, text)| reader.file(source, text).ok()).flatten();
    objects.for_each(|object| open(object.content, &mut documents));
    documents
}

fn open(mut document: Value, into: &mut Vec<Value>) {
    let api_version = document["apiVersion"].clone();
    let kind = document.kind().to_owned();
    let Some(item_kind) = kind.strip_suffix("List") else { return into.push(document) };
    match document.get_mut("items") {
        Some(Value::Array(items)) => {
            for mut item in items.drain(..) {
                // The items of a typed list, such as a SecretList, need not say what they are.
                if item.is_object() && item["kind"].is_null() && item["apiVersion"].is_null() {
                    item["kind"] = item_kind.into();
                    item["apiVersion"] = api_version.clone();
                }
                open(item, into);
            }
        }
        Some(Value::Null) => {}
        _ => into.push(document),
    }
}
