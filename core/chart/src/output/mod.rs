//! Reads what the templates wrote as documents, and puts those in Helm's order.

mod common;
mod document;
mod hooks;
mod manifest;
mod post_render;

use bytes::Bytes;
use charthouse_model::{Diagnostic, Dialect, Hook, Limits, Object, RenderRequest, Result};
use charthouse_value::yaml::{YamlError, read_head};
use charthouse_value::{Heap, Outcome};
use sha2::{Digest, Sha256};

pub use self::document::{Document, ObjectReader, Objects, parse_objects};
pub use self::hooks::{Role, reserve_role, role};
pub use self::manifest::no_such_template;
use crate::chart::File;
use crate::render::Pass;
use crate::rules::{install_rank_in, split_documents};
use crate::values::Node;

/// A rendered document that Helm would refuse.
pub struct InvalidDocument {
    pub source: String,
    pub text: Vec<u8>,
    /// Where the text is in the output of its pass.
    pub offset: usize,
    pub error: YamlError,
}

/// A finished render. Objects are parsed only on request, which costs more than rendering them.
pub struct Output {
    /// What `helm template` prints. Only a file of `crds/` can make it other than UTF-8.
    pub manifest: Bytes,
    /// In install order, with those that hold only comments.
    pub documents: Vec<Document>,
    pub hooks: Vec<Document>,
    /// The files of `crds/`, under their `# Source:` paths.
    pub crds: Vec<File>,
    pub notes: String,
    pub warnings: Vec<Diagnostic>,
    limits: Limits,
    dialect: &'static Dialect,
}

impl Output {
    /// The outer error is one that a traced render can explain.
    pub(crate) fn new(
        heap: &Heap,
        root: &Node<'_>,
        pass: Pass<'_>,
        request: &RenderRequest,
        warnings: Vec<Diagnostic>,
    ) -> Result<Result<Self>, Box<InvalidDocument>> {
        let notes = notes(&pass, root.name, request.render_subchart_notes);
        let (manifest, documents, hooks, crds) = Default::default();
        let (limits, dialect) = (request.limits, root.dialect);
        let mut output = Self { manifest, documents, hooks, crds, notes, warnings, limits, dialect };
        let text = Bytes::from(pass.text);
        for file in pass.files.iter().filter(|file| !file.is_notes()) {
            for range in split_documents(&text[file.range.clone()], dialect) {
                let offset = file.range.start + range.start;
                let text = text.slice(offset..offset + range.len());
                heap.account(size_of::<Document>() + file.path.len());
                let head = read_head(heap, &text).map_err(|error| {
                    Box::new(InvalidDocument { source: file.path.to_owned(), text: text.to_vec(), offset, error })
                })?;
                if let Err(fault) = reserve_role(heap, &head) {
                    return Ok(Err(fault.into()));
                }
                output.add(Document { source: file.path.to_owned(), text, offset, head, schedule: None }, request);
            }
        }
        output.sort();
        if let Err(fault) = collect_crds(heap, root, root.name, &mut output.crds) {
            return Ok(Err(fault.into()));
        }
        Ok(output.add_common_metadata(request).and_then(|()| output.write_manifest(request)).map(|()| output))
    }

    fn sort(&mut self) {
        for documents in [&mut self.documents, &mut self.hooks] {
            documents.sort_by_cached_key(|document| {
                (install_rank_in(&document.head.kind, self.dialect), document.head.kind.clone())
            });
        }
    }

    fn add(&mut self, document: Document, request: &RenderRequest) {
        match hooks::role(&document.head) {
            Role::Object => self.documents.push(document),
            Role::Hook(schedule) => {
                let is_test = schedule.events.iter().any(|event| event == "test");
                if !(request.no_hooks || (request.skip_tests && is_test)) {
                    self.hooks.push(Document { schedule: Some(schedule), ..document });
                }
            }
            Role::UnknownHook(event) => {
                let message = format!("{event:?} is not a hook event, so the document is left out");
                self.warnings.push(Diagnostic::warning("unknown_hook", message).in_file(document.source));
            }
        }
    }

    pub fn checksum(&self) -> String {
        checksum(&self.manifest)
    }

    pub fn objects(&self) -> Result<Vec<Object>> {
        let mut reader = ObjectReader::new(self.limits);
        self.documents.iter().filter_map(|document| reader.document(document).transpose()).collect()
    }

    /// Has `write` serialise [`Self::objects`], which takes half the time without a tree between.
    pub fn write_objects<T>(&self, write: impl FnOnce(&Objects<'_>) -> T) -> Result<T> {
        Objects::write(&self.documents, self.limits, write)
    }

    pub fn hook_objects(&self) -> Result<Vec<Hook>> {
        let mut reader = ObjectReader::new(self.limits);
        let mut hook = |document: &Document| {
            let parts = reader.document(document)?.zip(document.schedule.clone());
            Ok(parts.map(|(object, schedule)| Hook::new(object, schedule)))
        };
        self.hooks.iter().filter_map(|document| hook(document).transpose()).collect()
    }

    pub fn crd_objects(&self) -> Result<Vec<Object>> {
        let mut reader = ObjectReader::new(self.limits);
        let files = self.crds.iter().map(|file| reader.file(&file.path, &file.data));
        Ok(files.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

pub fn checksum(manifest: &[u8]) -> String {
    let mut checksum = b"sha256:".to_vec();
    charthouse_value::format::write_hex(&mut checksum, &Sha256::digest(manifest));
    String::from_utf8_lossy(&checksum).into_owned()
}

fn notes(pass: &Pass<'_>, chart: &str, with_subcharts: bool) -> String {
    let is_own = |path: &str| path.strip_prefix(chart) == Some("/templates/NOTES.txt");
    let own = pass.files.iter().filter(|file| is_own(file.path));
    let others = pass.files.iter().filter(|file| with_subcharts && file.is_notes() && !is_own(file.path));
    own.chain(others).fold(String::new(), |mut notes, file| {
        notes.extend((!notes.is_empty()).then_some('\n'));
        notes + &String::from_utf8_lossy(&pass.text[file.range.clone()])
    })
}

pub(crate) fn collect_crds(heap: &Heap, node: &Node<'_>, folder: &str, crds: &mut Vec<File>) -> Outcome<()> {
    for file in node.chart.crds() {
        // Aliases share the data here, but not in a caller that copies it out.
        heap.account(size_of::<File>() + folder.len() + file.path.len() + file.data.len());
        heap.spend(1)?;
        crds.push(File { path: format!("{folder}/{}", file.path), data: file.data.clone() });
    }
    let mut children = node.children.iter();
    children.try_for_each(|child| collect_crds(heap, child, &child.folder_below(folder), crds))
}
