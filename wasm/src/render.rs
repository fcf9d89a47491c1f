//! Hands a render over to JavaScript as text. None stays in the instance: finalizers do not run in a synchronous
//! loop, so its memory would grow with every render.

use charthouse::{Diagnostic, DocumentRole, Error, ErrorCode, Hook, Limits, Rendered};
use charthouse_bridge::{read_request, to_json};
use charthouse_chart::{ObjectReader, Role, role};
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

    /// As [`Self::texts`], for the files of `crds/`.
    pub fn crds(&self) -> Vec<u8> {
        self.documents(DocumentRole::Crd).map(|document| document.text).collect::<Vec<_>>().concat()
    }
}

/// Parses texts of a [`Render`], which share the limits of its request.
#[wasm_bindgen]
pub struct Parser {
    reader: ObjectReader,
    limits: Limits,
}

#[wasm_bindgen]
impl Parser {
    #[wasm_bindgen(constructor)]
    pub fn new(limits: &[u8]) -> Thrown<Self> {
        let limits = read_request(limits).map_err(throw)?;
        Ok(Self { reader: ObjectReader::new(limits), limits })
    }

    pub fn objects(&mut self, source: &str, text: &[u8]) -> Thrown<String> {
        self.reader.file(source, text).map(|objects| to_json(&objects)).map_err(throw)
    }

    pub fn hooks(&mut self, source: &str, text: &[u8]) -> Thrown<String> {
        let objects = self.reader.file(source, text).map_err(throw)?;
        let Ok(Role::Hook(schedule)) = read_head(&Heap::new(self.limits), text).map(|head| role(&head)) else {
            return Err(throw(Error::new(ErrorCode::Internal, format!("a hook of {source} no longer reads as one"))));
        };
        Ok(to_json(&objects.into_iter().map(|object| Hook::new(object, schedule.clone())).collect::<Vec<_>>()))
    }
}

#[wasm_bindgen]
pub fn checksum(manifest: &[u8]) -> String {
    charthouse_chart::checksum(manifest)
}
