//! Hands a render over to JavaScript as text. None stays in the instance: finalizers do not run in a synchronous
//! loop, so its memory would grow with every render.

use charthouse::{Diagnostic, DocumentRole, Error, ErrorCode, Hook, Rendered};
use charthouse_bridge::{read_request, to_json};
use charthouse_chart::{Role, parse_objects, role};
use charthouse_value::Heap;
use charthouse_value::yaml::read_head;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::{Thrown, throw};

#[wasm_bindgen]
pub struct Render(Rendered);

#[derive(Serialize)]
struct Outline<'r> {
    notes: &'r str,
    warnings: &'r [Diagnostic],
    /// The source and size of each document.
    objects: Vec<(&'r str, usize)>,
    crds: Vec<(&'r str, usize)>,
    hooks: Vec<(&'r str, usize)>,
}

impl Render {
    pub fn new(rendered: Rendered) -> Self {
        Self(rendered)
    }

    fn documents(&self, role: DocumentRole) -> impl Iterator<Item = charthouse::Document<'_>> {
        self.0.documents().filter(move |document| document.role == role)
    }
}

#[wasm_bindgen]
impl Render {
    pub fn manifest(&self) -> Vec<u8> {
        self.0.manifest_bytes().to_vec()
    }

    pub fn outline(&self) -> String {
        let sizes = |role| self.documents(role).map(|document| (document.source, document.text.len())).collect();
        to_json(&Outline {
            notes: self.0.notes(),
            warnings: self.0.warnings(),
            objects: sizes(DocumentRole::Object),
            crds: sizes(DocumentRole::Crd),
            hooks: sizes(DocumentRole::Hook),
        })
    }

    /// The texts of the objects and then the hooks, one after another.
    pub fn texts(&self) -> Vec<u8> {
        let documents = self.documents(DocumentRole::Object).chain(self.documents(DocumentRole::Hook));
        documents.map(|document| document.text).collect::<Vec<_>>().concat()
    }

    pub fn crd(&self, index: usize) -> Vec<u8> {
        self.documents(DocumentRole::Crd).nth(index).map(|document| document.text.to_vec()).unwrap_or_default()
    }
}

/// Parses a text of a [`Render`] under the limits of its request.
#[wasm_bindgen(js_name = parseDocuments)]
pub fn parse_documents(source: &str, text: &[u8], limits: &[u8]) -> Thrown<String> {
    let objects = read_request(limits).and_then(|limits| parse_objects(source, text, limits));
    objects.map(|objects| to_json(&objects)).map_err(throw)
}

/// As [`parse_documents`], for the text of a hook.
#[wasm_bindgen(js_name = parseHook)]
pub fn parse_hook(source: &str, text: &[u8], limits: &[u8]) -> Thrown<String> {
    let limits = read_request(limits).map_err(throw)?;
    let objects = parse_objects(source, text, limits).map_err(throw)?;
    let Ok(Role::Hook(schedule)) = read_head(&Heap::new(limits), text).map(|head| role(&head)) else {
        return Err(throw(Error::new(ErrorCode::Internal, format!("a hook of {source} no longer reads as one"))));
    };
    Ok(to_json(&objects.into_iter().map(|object| Hook::new(object, schedule.clone())).collect::<Vec<_>>()))
}

#[wasm_bindgen]
pub fn checksum(manifest: &[u8]) -> String {
    charthouse_chart::checksum(manifest)
}
