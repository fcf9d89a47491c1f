//! The text that `helm template` prints.

use std::ops::Range;

use charthouse_model::{Error, ErrorCode, RenderRequest, Result, nearest};
use charthouse_value::Heap;

use super::{Document, Output};
use crate::pattern::Pattern;
use crate::rules::{split_documents, trim_end};

const SOURCE_COMMENT: &str = "# Source: ";

impl Output {
    pub fn write_manifest(&mut self, request: &RenderRequest) -> Result<()> {
        let crds = self.crds.iter().filter(|_| request.include_crds).map(|file| (&*file.path, &*file.data));
        let (objects, hooks) = (self.documents.iter().map(part), self.hooks.iter().map(part));
        let parts = crds.clone().chain(objects.clone()).chain(hooks.clone());
        let size = parts.map(|(source, text)| source.len() + text.len() + 16).sum::<usize>() + 1;
        // Aliases repeat a subchart's `crds/`, which no template has had to write.
        if size as u64 > request.limits.output_size {
            Heap::new(request.limits).check_length(size)?;
        }
        let mut manifest = Vec::with_capacity(size);
        crds.for_each(|part| _ = append(&mut manifest, part));
        let mut places: Vec<_> = objects.map(|part| Some(append(&mut manifest, part))).collect();
        // Helm trims what comes before the hooks.
        manifest.truncate(trim_end(&manifest).len());
        if let Some(last) = places.last_mut() {
            last.take_if(|range| range.end > manifest.len());
        }
        manifest.push(b'\n');
        places.extend(hooks.map(|part| Some(append(&mut manifest, part))));
        self.manifest = manifest.into();
        // This frees the templates' own text, which would double the memory of a render that is kept.
        for (document, place) in self.documents.iter_mut().chain(&mut self.hooks).zip(places) {
            document.text = place.map_or_else(|| document.text.to_vec().into(), |range| self.manifest.slice(range));
        }
        if request.show_only.is_empty() { Ok(()) } else { self.show_only(&request.show_only) }
    }

    /// Helm cuts the finished text into documents again, and goes by their `# Source:` comments.
    fn show_only(&mut self, patterns: &[String]) -> Result<()> {
        let documents = split_documents(&self.manifest, self.dialect).into_iter().map(|range| &self.manifest[range]);
        let named: Vec<(String, &[u8])> = documents.filter_map(|text| Some((commented_source(text)?, text))).collect();
        let mut shown = Vec::new();
        for text in patterns {
            let (pattern, before) = (Pattern::new(text), shown.len());
            for (_, document) in named.iter().filter(|(path, _)| pattern.matches(path)) {
                shown.extend([b"---\n", *document, b"\n"].concat());
            }
            if shown.len() == before {
                return Err(no_such_template(text, named.iter().map(|(path, _)| path.as_str())));
            }
        }
        self.manifest = shown.into();
        let patterns: Vec<Pattern> = patterns.iter().map(|text| Pattern::new(text)).collect();
        let is_shown = |source: &str| {
            source.split_once('/').is_some_and(|(_, path)| patterns.iter().any(|pattern| pattern.matches(path)))
        };
        self.documents.retain(|document| is_shown(&document.source));
        self.hooks.retain(|document| is_shown(&document.source));
        self.crds.retain(|file| is_shown(&file.path));
        // A slice would keep the whole manifest alive, unseen by Go's collector, which goes by what is shown.
        for document in self.documents.iter_mut().chain(&mut self.hooks) {
            document.text = document.text.to_vec().into();
        }
        Ok(())
    }
}

/// The error for a pattern of `show_only` that matches none of the files.
pub fn no_such_template<'f>(pattern: &str, files: impl Iterator<Item = &'f str>) -> Error {
    let near = nearest(pattern, files);
    let advice = near.map_or_else(|| ", or it renders nothing".to_owned(), |near| format!("; did you mean {near}?"));
    Error::new(ErrorCode::InvalidRequest, format!("could not find template {pattern} in chart{advice}"))
}

fn part(document: &Document) -> (&str, &[u8]) {
    (&document.source, &document.text)
}

/// Returns where the text is.
fn append(manifest: &mut Vec<u8>, (source, text): (&str, &[u8])) -> Range<usize> {
    for piece in [b"---\n", SOURCE_COMMENT.as_bytes(), source.as_bytes(), b"\n", text, b"\n"] {
        manifest.extend_from_slice(piece);
    }
    let end = manifest.len() - 1;
    end - text.len()..end
}

/// The path in a document's first `# Source:` comment, without the chart's name.
fn commented_source(document: &[u8]) -> Option<String> {
    let comment = &document[memchr::memmem::find(document, SOURCE_COMMENT.as_bytes())?..];
    let path = &comment[memchr::memchr(b'/', comment)? + 1..];
    Some(String::from_utf8_lossy(path.split(|&byte| byte == b'\n').next()?).into_owned())
}
