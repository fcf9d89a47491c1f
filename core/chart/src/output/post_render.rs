//! The text that a post-renderer reads, and the documents in what it prints.

use std::collections::HashMap;

use bytes::Bytes;
use charthouse_model::{ErrorCode, RenderRequest, Result};
use charthouse_value::Heap;
use charthouse_value::yaml::read_head;

use super::{Document, ObjectReader, Output};
use crate::rules::split_documents;
use crate::values::yaml_error;

impl Output {
    /// What a post-renderer reads.
    pub fn post_renderer_input(&mut self) -> Result<String> {
        let withheld = if self.dialect.post_renders_hooks { Vec::new() } else { std::mem::take(&mut self.hooks) };
        let written = self.write_manifest(&RenderRequest::default());
        self.hooks.extend(withheld);
        written.map(|()| String::from_utf8_lossy(&self.manifest).into_owned())
    }

    /// Whether a post-renderer is given any document.
    pub fn has_post_renderer_input(&self) -> bool {
        !self.documents.is_empty() || (self.dialect.post_renders_hooks && !self.hooks.is_empty())
    }

    /// Replaces what a post-renderer was given with the documents in `text`.
    /// Each keeps the source of its namesake, if it has one.
    pub fn replace_documents(&mut self, text: String) -> Result<()> {
        let mut reader = ObjectReader::new(self.limits);
        let mut identity = |document: &Document| reader.document(document).ok()?.map(|it| (it.kind, it.name));
        let given_hooks = if self.dialect.post_renders_hooks { self.hooks.len() } else { 0 };
        let earlier = self.documents.drain(..).chain(self.hooks.drain(..given_hooks));
        let sources: HashMap<_, _> = earlier.filter_map(|old| Some((identity(&old)?, old.source))).collect();
        let (text, heap, request) = (Bytes::from(text), Heap::new(self.limits), RenderRequest::default());
        for (number, range) in split_documents(&text, self.dialect).into_iter().enumerate() {
            let offset = range.start;
            let (commented, text) = without_source(text.slice(range));
            let head = read_head(&heap, &text).map_err(|error| {
                yaml_error(error, ErrorCode::PostRendererFailed, format!("post-rendered document {number}"), &text)
            })?;
            let mut document = Document { source: String::new(), text, offset, head, schedule: None };
            let known = commented.or_else(|| sources.get(&identity(&document)?).cloned());
            document.source = known.unwrap_or_else(|| format!("generated-by-postrender-{number}.yaml"));
            self.add(document, &request);
        }
        self.sort();
        self.write_manifest(&request)
    }
}

fn without_source(text: Bytes) -> (Option<String>, Bytes) {
    let Some(rest) = text.strip_prefix(b"# Source: ") else { return (None, text) };
    let mut lines = rest.splitn(2, |&byte| byte == b'\n');
    let source = lines.next().map(|line| String::from_utf8_lossy(line).trim().to_owned());
    (source, text.slice(text.len() - lines.next().map_or(0, <[u8]>::len)..))
}
