//! Documents, and the objects in them.

use std::cell::Cell;

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, HookSchedule, Limits, Object, Result};
use charthouse_value::yaml::{Head, YamlError, read_object};
use charthouse_value::{Allowance, Plain, Value};
use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::Value as Json;

use crate::values::{value_at, yaml_error};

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
        self.document_as(document, &mut |parsed| parsed.into_object())
    }

    fn document_as<T>(&mut self, document: &Document, finish: &mut dyn FnMut(Parsed<'_>) -> T) -> Result<Option<T>> {
        // A manifest has a line break after each document, which a block scalar may keep. A hook is stored by itself.
        let adds_break = document.schedule.is_none() || !document.text.ends_with(b"\n");
        let text = [&document.text[..], if adds_break { b"\n" } else { b"" }].concat();
        self.parse(&document.source, &text, 0..text.len(), finish)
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
        let mut parse = |range| self.parse(source, text, range, &mut |parsed| parsed.into_object());
        ranges.into_iter().filter_map(|range| parse(range).transpose()).collect()
    }

    /// Counts memory that the caller is about to add to the objects.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        let heap = self.0.heap();
        heap.reserve::<u8>(bytes)?;
        self.0.settle(&heap, bytes);
        Ok(())
    }

    fn parse<T>(
        &mut self,
        source: &str,
        file: &[u8],
        range: std::ops::Range<usize>,
        finish: &mut dyn FnMut(Parsed<'_>) -> T,
    ) -> Result<Option<T>> {
        let (heap, start) = (self.0.heap(), range.start);
        let value = read_object(&heap, &file[range]).map_err(|error| {
            let error = YamlError {
                offset: start + error.offset,
                context_offset: error.context_offset.map(|at| start + at),
                ..error
            };
            yaml_error(error, ErrorCode::InvalidManifest, source.to_owned(), file)
        })?;
        let (before, content) = (heap.usage().0, value.to_plain(&heap)?);
        self.0.settle(&heap, (heap.usage().0 - before) as usize + size_of::<Object>() + source.len());
        if !matches!(value, Value::Map(_)) {
            let message = "a document must be a map";
            let refusal = || {
                Error::located(ErrorCode::InvalidManifest, message, |diagnostic| {
                    diagnostic.at_masked(source, file, start)
                })
            };
            return if matches!(value, Value::Nil) { Ok(None) } else { Err(refusal()) };
        }
        let text =
            |path: &[&str]| match value_at(value, path).filter(|it| !matches!(it, Value::Map(_) | Value::List(_))) {
                Some(scalar) => scalar.to_json(&heap).map(|json| match json {
                    Json::String(text) => text,
                    Json::Null => String::new(),
                    other => other.to_string(),
                }),
                None => Ok(String::new()),
            };
        Ok(Some(finish(Parsed {
            source,
            api_version: text(&["apiVersion"])?,
            kind: text(&["kind"])?,
            name: text(&["metadata", "name"])?,
            namespace: text(&["metadata", "namespace"])?,
            content,
        })))
    }
}

/// Serialises as a list of [`Object`]s, each of which is parsed only while it is written.
pub struct Objects<'d> {
    documents: &'d [Document],
    limits: Limits,
    /// It ends the list early, as a serialiser's own errors could not hold it.
    failure: Cell<Option<Error>>,
}

impl<'d> Objects<'d> {
    pub(super) fn write<T>(documents: &'d [Document], limits: Limits, write: impl FnOnce(&Self) -> T) -> Result<T> {
        let objects = Self { documents, limits, failure: Cell::new(None) };
        let written = write(&objects);
        objects.failure.into_inner().map_or(Ok(written), Err)
    }
}

impl Serialize for Objects<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut reader, mut list) = (ObjectReader::new(self.limits), serializer.serialize_seq(None)?);
        for document in self.documents {
            match reader.document_as(document, &mut |parsed| list.serialize_element(&parsed)) {
                Ok(written) => written.unwrap_or(Ok(()))?,
                Err(failure) => {
                    self.failure.set(Some(failure));
                    break;
                }
            }
        }
        list.end()
    }
}

/// An [`Object`] whose content is still in the arena. It has the same JSON.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Parsed<'a> {
    source: &'a str,
    api_version: String,
    kind: String,
    name: String,
    namespace: String,
    content: Plain<'a>,
}

impl Parsed<'_> {
    fn into_object(self) -> Object {
        let mut object = Object::default();
        object.source = self.source.to_owned();
        object.api_version = self.api_version;
        object.kind = self.kind;
        object.name = self.name;
        object.namespace = self.namespace;
        object.content = self.content.to_json();
        object
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_json_of_a_document_is_that_of_its_object() {
        let text = "{kind: 5, metadata: {name: [a], namespace: no}, z: [1.0, 1e30, ~, \"\\t\", !!binary /w==], a: {}}";
        let (source, head) = ("a.yaml".to_owned(), Head::default());
        let document = Document { source, text: text.into(), offset: 0, head, schedule: None };
        let mut reader = ObjectReader::new(Limits::default());
        let object = reader.document(&document).unwrap().unwrap();
        assert_eq!([&object.kind, &object.name, &object.namespace], ["5", "", "false"]);
        let json = Objects::write(&[document.clone(), document], Limits::default(), serde_json::to_string);
        let json = json.unwrap().unwrap();
        assert_eq!(json, serde_json::to_string(&[&object, &object]).unwrap());
    }
}
