//! Tells the preview where a document is secret.

use charthouse_bridge::to_json;
use charthouse_check::path::Step;
use charthouse_check::secrets::{Type, secret_places};
use serde_json::Value as Json;
use wasm_bindgen::prelude::*;

use crate::{Thrown, throw};

/// The JSON of a pair: the objects of a text, and the paths to what is secret in the first.
#[wasm_bindgen(js_name = parseWithSecrets)]
pub fn parse_with_secrets(source: &str, text: &[u8]) -> Thrown<String> {
    let objects = charthouse::parse_objects(source, text).map_err(throw)?;
    let places = objects.first().map(|object| secret_places(&object.content, Type::default())).unwrap_or_default();
    let step_json = |step: &Step<'_>| match *step {
        Step::Key(key) => Json::from(key),
        Step::Index(index) => Json::from(index),
    };
    let paths = places.iter().map(|place| Json::Array(place.path.iter().map(step_json).collect())).collect();
    Ok(format!("[{},{}]", to_json(&objects), to_json(&Json::Array(paths))))
}
