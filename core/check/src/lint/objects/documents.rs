//! Reads the output of templates as documents.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use charthouse_chart::{Role, reserve_role, role};
use charthouse_model::{Diagnostic, Result};
use charthouse_value::yaml::{Outline, read_object};
use memchr::memmem;

use super::blame;
use super::lookup::{entries, get, items, text};
use super::object::{Document, Fate};
use crate::lint::basics::Run;
use crate::lint::completeness::{Completeness, completeness};
use crate::lint::findings::Findings;

/// How many calls above an `apiVersion` may hold the question that decides it.
const CALLS_SEARCHED: usize = 8;

pub fn read<'r>(run: Run<'r, '_>, findings: &mut Findings) -> Result<Vec<Document<'r>>> {
    let mut documents = Vec::new();
    let own_folder = format!("{}/templates/", run.root.name);
    for file in run.pass.files.iter().filter(|file| !file.is_notes()) {
        let extension = file.path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let is_any_yaml = run.root.dialect.lints_all_manifests && matches!(&extension[..], "yaml" | "yml");
        let is_linted_by_helm = file.path.starts_with(&own_folder) && (is_any_yaml || file.path.ends_with(".yaml"));
        let output = file.range.clone();
        let has_selector = OnceCell::new();
        let mut reader = DocumentReader { run, source: file.path, output, has_selector, is_linted_by_helm, findings };
        let completeness = completeness(run, file.path);
        if is_linted_by_helm {
            reader.check_first_line();
        }
        for range in run.documents(file.range.clone()) {
            match reader.read(range, completeness) {
                Ok(document) => documents.extend(document),
                Err(_) if completeness == Completeness::ReadFromNil => {}
                Err(error) => reader.findings.extend(error.into_diagnostics()),
            }
            run.heap.spend(1)?;
        }
    }
    Ok(documents)
}

/// Reads the output of one template.
struct DocumentReader<'f, 'r, 'a> {
    run: Run<'r, 'a>,
    source: &'r str,
    output: Range<usize>,
    /// Whether `matchLabels` or `matchExpressions` is anywhere in the output.
    has_selector: OnceCell<bool>,
    is_linted_by_helm: bool,
    findings: &'f mut Findings,
}

impl<'r> DocumentReader<'_, 'r, '_> {
    fn read(&mut self, range: Range<usize>, completeness: Completeness) -> Result<Option<Document<'r>>> {
        let run = self.run;
        let source = self.source;
        let head = run.head(source, range.clone())?;
        if self.is_linted_by_helm {
            self.check_start(&range)?;
        }
        let text = &run.pass.text[range.clone()];
        let content = read_object(run.heap, text).map_err(|error| run.blame(source, range.clone(), error))?;
        if content.is_nil() {
            return Ok(None);
        }
        let outline = Outline::of_document(run.heap, text);
        let at = |path: &[&str]| outline.find(path).map_or(range.start, |spot| range.start + spot.value);
        reserve_role(run.heap, &head)?;
        let fate = match role(&head) {
            Role::Object => Fate::Installed,
            Role::Hook(_) => Fate::Hook,
            Role::UnknownHook(event) => {
                let message = format!("{event:?} is not a hook event, so the document is left out");
                self.report(
                    Diagnostic::warning("unknown_hook", message),
                    at(&["metadata", "annotations", "helm.sh/hook"]),
                );
                Fate::Dropped
            }
        };
        let asks_for_api_versions = self.asks_for_api_versions(at(&["apiVersion"]));
        let is_linted_by_helm = self.is_linted_by_helm;
        let has_unvouched_numbers = Cell::new(false);
        let document = Document {
            source,
            range,
            text,
            content,
            outline,
            fate,
            completeness,
            is_linted_by_helm,
            asks_for_api_versions,
            has_unvouched_numbers,
        };
        self.check_keys(&document);
        self.check_as_helm(&document);
        Ok(Some(document))
    }

    fn report(&mut self, diagnostic: Diagnostic, offset: usize) {
        self.findings.add(diagnostic, |diagnostic| blame::at_output(self.run, self.source, offset, diagnostic));
    }

    fn asks_for_api_versions(&self, offset: usize) -> bool {
        let Some(trail) = self.run.trace.origin_of(offset) else { return false };
        let mut places = trail.calls.iter().take(CALLS_SEARCHED).map(|call| call.0).chain([trail.place]);
        // The question stands a few lines before what it decides.
        places.any(|place| {
            memmem::find(&place.source[place.offset.saturating_sub(400)..place.offset], b".APIVersions").is_some()
        })
    }

    fn check_first_line(&mut self) {
        let output = &self.run.pass.text[self.output.clone()];
        let first = output.len() - output.trim_ascii_start().len();
        if first < output.len() && output[..first].ends_with(b" ") | output[..first].ends_with(b"\t") {
            let warning = Diagnostic::warning("leading_indent", "the first line that this file renders is indented");
            self.report(warning, self.output.start + first);
        }
    }

    /// An install trims the start of each document, but `helm lint` and other tools read it as it is.
    fn check_start(&mut self, document: &Range<usize>) -> Result<()> {
        let run = self.run;
        let before = &self.run.pass.text[self.output.start..document.start];
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        if line.starts_with(b"---") && run.pass.text[document.start] != b'#' {
            let error = Diagnostic::error("invalid_manifest", "only a comment may follow `---` on its line");
            self.report(error.with_help("a `-}}` or `{{-` may have taken the line break"), document.start);
        } else if !line.is_empty() && line.trim_ascii().is_empty() {
            run.head(self.source, document.start - line.len()..document.end)?;
        }
        Ok(())
    }

    fn check_keys(&mut self, document: &Document<'_>) {
        let run = self.run;
        let start = document.range.start;
        for key in document.outline.repeated_keys() {
            let message =
                format!("`{}` is set twice in one map; Helm keeps the last, and stricter tools refuse it", key.name);
            self.findings.add(Diagnostic::warning("duplicate_key", message), |diagnostic| {
                let mut diagnostic = blame::at_output(run, document.source, start + key.offset, diagnostic);
                diagnostic.related.extend(blame::related(run, start + key.earlier, "it is first set here"));
                diagnostic.related.extend(blame::as_rendered(run, document, key.offset));
                diagnostic
            });
        }
    }

    /// Two things that `helm lint` refuses whatever the API version.
    fn check_as_helm(&mut self, document: &Document<'_>) {
        let content = document.content;
        let start = document.range.start;
        let at = |path: &[&str]| document.outline.find(path).map_or(start, |spot| start + spot.key);
        let kind = text(content, "kind");
        for (index, item) in items(content, "items").enumerate().filter(|_| kind == "List") {
            if entries(get(item, "metadata.annotations")).any(|(key, _)| key == "helm.sh/resource-policy") {
                let error =
                    Diagnostic::error("ignored_annotation", "Helm ignores helm.sh/resource-policy within a List");
                self.report(
                    error,
                    at(&["items", &index.to_string(), "metadata", "annotations", "helm.sh/resource-policy"]),
                );
            }
        }
        let output = &self.run.pass.text[self.output.clone()];
        let is_in_output = |word: &&str| memmem::find(output, word.as_bytes()).is_some();
        // With apps/v1, the schema's own rules say so.
        if self.is_linted_by_helm
            && matches!(kind, "Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet")
            && (text(content, "apiVersion") != "apps/v1" || document.completeness != Completeness::Complete)
            && !self.has_selector.get_or_init(|| ["matchLabels", "matchExpressions"].iter().any(is_in_output))
        {
            let name = text(content, "metadata.name");
            let message = format!("{kind} {name}: `spec.selector` needs matchLabels or matchExpressions");
            self.report(Diagnostic::error("missing_field", message), at(&["spec"]));
        }
    }
}
