//! The text that `helm template` prints.

use charthouse_model::{Error, ErrorCode, RenderRequest, Result, nearest};
use charthouse_value::Heap;

use super::{Document, Output};
use crate::pattern::Pattern;
use crate::rules::{split_documents, trim_end};

const SOURCE_COMMENT: &str = "# Source: ";

impl Output {
    pub fn write_manifest(&mut self, request: &RenderRequest) -> Result<()> {
        let crds = self.crds.iter().filter(|_| request.include_crds).map(|file| (&*file.path, &*file.data));
        let (objects, hooks) = (crds.chain(self.documents.iter().map(part)), self.hooks.iter().map(part));
        let size =
            objects.clone().chain(hooks.clone()).map(|(source, text)| source.len() + text.len() + 16).sum::<usize>()
                + 1;
        // Aliases repeat a subchart's `crds/`, which no template has had to write.
        if size as u64 > request.limits.output_size {
            Heap::new(request.limits).check_length(size)?;
        }
        let mut manifest = Vec::with_capacity(size);
        objects.for_each(|(source, text)| append(&mut manifest, source, text));
        // Helm trims what comes before the hooks.
        manifest.truncate(trim_end(&manifest).len());
        manifest.push(b'\n');
        hooks.for_each(|(source, text)| append(&mut manifest, source, text));
        self.manifest = manifest;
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
        self.manifest = shown;
        let patterns: Vec<Pattern> = patterns.iter().map(|text| Pattern::new(text)).collect();
        let is_shown = |source: &str| {
            source.split_once('/').is_some_and(|(_, path)| patterns.iter().any(|pattern| pattern.matches(path)))
        };
        self.documents.retain(|document| is_shown(&document.source));
        self.hooks.retain(|document| is_shown(&document.source));
        self.crds.retain(|file| is_shown(&file.path));
        // A slice would keep all the rendered text alive, unseen by Go's collector, which goes by the manifest.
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

fn append(manifest: &mut Vec<u8>, source: &str, text: &[u8]) {
    for piece in [b"---\n", SOURCE_COMMENT.as_bytes(), source.as_bytes(), b"\n", text, b"\n"] {
        manifest.extend_from_slice(piece);
    }
}

/// The path in a document's first `# Source:` comment, without the chart's name.
fn commented_source(document: &[u8]) -> Option<String> {
    let comment = &document[memchr::memmem::find(document, SOURCE_COMMENT.as_bytes())?..];
    let path = &comment[memchr::memchr(b'/', comment)? + 1..];
    Some(String::from_utf8_lossy(path.split(|&byte| byte == b'\n').next()?).into_owned())
}
