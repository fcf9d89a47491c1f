//! Reads a manifest as objects that know their templates.

use charthouse_chart::{ObjectReader, parse_objects};
use charthouse_model::{ErrorCode, Limits, Object, Result};
use serde_json::Value as Json;

use crate::secrets::Type;

/// The objects of a manifest, with the items of a `List` in its place. `name` is what errors call the text.
pub fn parse_manifest(name: &str, text: &[u8], limits: Limits) -> Result<Vec<Object>> {
    const HEADER: &[u8] = b"---\n# Source: ";
    let headers = memchr::memmem::find_iter(text, HEADER).filter(|&at| at == 0 || text[at - 1] == b'\n');
    let mut reader = ObjectReader::new(limits);
    let mut objects = Vec::new();
    let mut start = 0;
    for end in headers.chain([text.len()]) {
        let part = &text[std::mem::replace(&mut start, end)..end];
        let source = part.strip_prefix(HEADER).and_then(|rest| rest.split(|&byte| byte == b'\n').next());
        let source = String::from_utf8_lossy(source.unwrap_or_default());
        let parsed = reader.file(&source, part).map_err(|error| match error.code {
            // Only a reading of the whole text has the right line numbers.
            ErrorCode::InvalidManifest => parse_objects(name, text, limits).err().unwrap_or(error),
            _ => error,
        })?;
        parsed.into_iter().try_for_each(|object| add(object, &mut objects, &mut reader))?;
    }
    Ok(objects)
}

fn add(mut object: Object, objects: &mut Vec<Object>, reader: &mut ObjectReader) -> Result<()> {
    let items = object.content.get_mut("items").and_then(Json::as_array_mut);
    let Some(items) = items.filter(|items| object.kind.ends_with("List") && items.iter().all(Json::is_object)) else {
        objects.push(object);
        return Ok(());
    };
    let inherited = size_of::<Object>() + object.source.len() + object.api_version.len() + object.kind.len();
    reader.reserve(items.len().saturating_mul(inherited))?;
    for content in items.drain(..) {
        let text = |field: &Json| field.as_str().unwrap_or_default().to_owned();
        let list = Type { api_version: &object.api_version, kind: &object.kind };
        let Type { api_version, kind } = list.of_items().overridden_by(&content);
        let mut item = Object::default();
        item.source.clone_from(&object.source);
        item.api_version = api_version.to_owned();
        item.kind = kind.to_owned();
        item.name = text(&content["metadata"]["name"]);
        item.namespace = text(&content["metadata"]["namespace"]);
        item.content = content;
        add(item, objects, reader)?;
    }
    Ok(())
}
