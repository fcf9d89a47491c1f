//! Documents, and the objects in them.

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, HookSchedule, Limits, Object, Result};
use charthouse_value::Allowance;
use charthouse_value::yaml::{Head, YamlError, read_object};
use serde_json::Value as Json;

use crate::values::yaml_error;

/// One YAML document of a template's output.
#[derive(Clone, Debug)]
pub struct Document {
    /// The template, as in its `# Source:` comment.
    pub source: String,
    pub text: Bytes,
    /// Where the document starts in the output of its pass, or of a post-renderer.
    pub(crate) offset: usize,
    pub head: Head,
    /// Only a hook has one.
    pub schedule: Option<HookSchedule>,
}

/// The objects in a file of YAML documents.
pub fn parse_objects(source: &str, text: &[u8], limits: Limits) -> Result<Vec<Object>> {
    ObjectReader::new(limits).file(source, text)
}

/// Parses objects, which share one set of limits: as JSON they can be a hundred times their text.
pub struct ObjectReader(Allowance);

impl ObjectReader {
    pub fn new(limits: Limits) -> Self {
        Self(Allowance::new(limits))
    }

    /// The object, unless the document is empty or holds only comments.
    pub fn document(&mut self, document: &Document) -> Result<Option<Object>> {
        // A manifest has a line break after each document, which a block scalar may keep. A hook is stored by itself.
        let adds_break = document.schedule.is_none() || !document.text.ends_with(b"\n");
        let text = [&document.text[..], if adds_break { b"\n" } else { b"" }].concat();
        self.parse(&document.source, &text, 0..text.len())
    }

    /// As Kubernetes' clients do, this cuts the file at each `---` line, and ends its last line.
    pub fn file(&mut self, source: &str, text: &[u8]) -> Result<Vec<Object>> {
        if text.last().is_some_and(|&last| last != b'\n') && charthouse_model::wide_encoding(text).is_none() {
            return self.file(source, &[text, b"\n"].concat());
        }
        let is_separator =
            |at: &usize| (*at == 0 || text[at - 1] == b'\n') && text.get(at + 3).is_none_or(u8::is_ascii_whitespace);
        let separators: Vec<usize> = memchr::memmem::find_iter(text, "---").filter(is_separator).collect();
        let ranges = [0]
            .iter()
            .chain(&separators)
            .zip(separators.iter().chain([&text.len()]).copied())
            .map(|(&start, end)| start..end)
            .collect::<Vec<_>>();
        ranges.into_iter().filter_map(|range| self.parse(source, text, range).transpose()).collect()
    }

    /// Counts memory that the caller is about to add to the objects.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        let heap = self.0.heap();
        heap.reserve::<u8>(bytes)?;
        self.0.settle(&heap, bytes);
        Ok(())
    }

    fn parse(&mut self, source: &str, file: &[u8], range: std::ops::Range<usize>) -> Result<Option<Object>> {
        let (heap, start) = (self.0.heap(), range.start);
        let value = read_object(&heap, &file[range]).map_err(|error| {
            let error = YamlError {
                offset: start + error.offset,
                context_offset: error.context_offset.map(|at| start + at),
                ..error
            };
            yaml_error(error, ErrorCode::InvalidManifest, source.to_owned(), file)
        })?;
        let (before, content) = (heap.usage().0, value.to_json(&heap)?);
        self.0.settle(&heap, (heap.usage().0 - before) as usize + size_of::<Object>() + source.len());
        if !content.is_object() {
            let message = "a document must be a map";
            let refusal = || {
                Error::located(ErrorCode::InvalidManifest, message, |diagnostic| {
                    diagnostic.at_masked(source, file, start)
                })
            };
            return if content.is_null() { Ok(None) } else { Err(refusal()) };
        }
        let text = |field: &Json| match field {
            Json::String(text) => text.clone(),
            Json::Number(_) | Json::Bool(_) => field.to_string(),
            _ => String::new(),
        };
        let mut object = Object::default();
        object.source = source.to_owned();
        object.api_version = text(&content["apiVersion"]);
        object.kind = text(&content["kind"]);
        object.name = text(&content["metadata"]["name"]);
        object.namespace = text(&content["metadata"]["namespace"]);
        object.content = content;
        Ok(Some(object))
    }
}
