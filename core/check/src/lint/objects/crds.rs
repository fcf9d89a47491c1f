//! The CustomResourceDefinitions of a chart and of the caller.

use std::cell::OnceCell;
use std::ops::Range;

use charthouse_chart::{Chart, Node};
use charthouse_model::{Diagnostic, Result};
use charthouse_value::yaml::{Head, YamlError, locate, read_head, read_object};
use charthouse_value::{Heap, Value};
use memchr::memmem;

use super::apis;
use super::flaw::Walk;
use super::lookup::{get, text};
use super::object::{Fate, Object};
use crate::lint::basics::{Given, Run};
use crate::lint::findings::Findings;
use crate::lint::kubernetes::{Kubernetes, group_of};

const KIND: &str = "CustomResourceDefinition";

/// Definitions run to megabytes, so one in `crds/` is parsed in full only if an object may need it.
pub struct Definitions<'r> {
    heap: &'r Heap,
    /// The caller's first.
    all: Vec<Definition<'r>>,
}

struct Definition<'r> {
    /// Such as `widgets.example.com`.
    name: String,
    text: &'r [u8],
    content: OnceCell<Value<'r>>,
}

impl<'r> Definitions<'r> {
    /// Also reports what is wrong with the files of `crds/`.
    pub fn collect(
        run: Run<'r, '_>,
        given: &'r Given,
        objects: &[Object<'_, 'r>],
        kubernetes: &Kubernetes<'_>,
        findings: &mut Findings,
    ) -> Result<Self> {
        let mut definitions = Self { heap: run.heap, all: Vec::new() };
        for crd in &given.crds {
            definitions.add(read_object(run.heap, &crd.json).map_err(|error| error.fault)?);
        }
        let rendered = objects.iter().filter(|object| object.kind == KIND && object.document.fate != Fate::Dropped);
        rendered.for_each(|object| definitions.add(object.content));
        // `helm lint` reads the files of all subcharts, but only if the chart has some itself.
        let is_linted_by_helm = run.root.dialect.lints_all_manifests
            && run.root.chart.files.iter().any(|file| file.path.starts_with("crds/"));
        let mut reader = CrdReader { definitions, kubernetes, is_linted_by_helm, findings };
        if !given.has_all_crds {
            reader.read_chart(run.root.chart, Some(run.root), run.root.name);
        }
        run.heap.spend(1)?;
        Ok(reader.definitions)
    }

    fn add(&mut self, content: Value<'r>) {
        let name = format!("{}.{}", text(content, "spec.names.plural"), text(content, "spec.group"));
        self.all.push(Definition { name, text: b"", content: content.into() });
    }

    pub fn find(&self, api_version: &str, kind: &str) -> Option<Value<'r>> {
        self.heap.charge(self.all.iter().map(|crd| 8 + crd.name.len() / 16).sum());
        let group = group_of(api_version);
        let stem = kind.to_lowercase();
        let in_group = self.all.iter().filter(|crd| crd.name.split_once('.').is_some_and(|name| name.1 == group));
        let likely = in_group.clone().filter(|crd| crd.name.starts_with(stem.trim_end_matches('y')));
        let content =
            |crd: &Definition<'r>| *crd.content.get_or_init(|| read_object(self.heap, crd.text).unwrap_or(Value::Nil));
        likely.chain(in_group).map(content).find(|&crd| get(crd, "spec.names.kind").as_str() == Some(kind.as_bytes()))
    }
}

struct CrdReader<'f, 'r, 'b> {
    definitions: Definitions<'r>,
    kubernetes: &'f Kubernetes<'b>,
    is_linted_by_helm: bool,
    findings: &'f mut Findings,
}

impl<'r> CrdReader<'_, 'r, '_> {
    /// A chart that is switched off has no node.
    fn read_chart<'a: 'r>(&mut self, chart: &'r Chart, node: Option<&Node<'a>>, folder: &str) {
        let heap = self.definitions.heap;
        for file in chart.crds() {
            let path = format!("{folder}/{}", file.path);
            for range in documents(&file.data).into_iter().take_while(|_| heap.affords(20)) {
                self.read_document(&path, &file.data, range, node.is_some());
            }
        }
        for subchart in chart.subcharts.iter().take_while(|_| heap.affords(node.map_or(0, |it| it.children.len() / 8)))
        {
            let child = node.and_then(|node| node.children.iter().find(|child| std::ptr::eq(child.chart, subchart)));
            if child.is_some() || self.is_linted_by_helm {
                let name = child.map_or(&subchart.metadata.name[..], |child| child.name);
                self.read_chart(subchart, child, &format!("{folder}/charts/{name}"));
            }
        }
    }

    fn read_document(&mut self, path: &str, file: &'r [u8], range: Range<usize>, is_installed: bool) {
        let heap = self.definitions.heap;
        let start = range.start;
        let text = &file[range];
        let at_key = |key| start + locate(heap, text, &[key]).unwrap_or_default();
        let Head { api_version, kind, name, .. } = match read_head(heap, text) {
            Ok(head) => head,
            Err(YamlError { fault, offset, .. }) => {
                let error = Diagnostic::error("invalid_crd", format!("invalid YAML: {fault}"));
                let error = error.with_help("the files of crds/ are not templates");
                return self.findings.add(error, |error| error.at(path, file, start + offset));
            }
        };
        if kind != KIND || !api_version.starts_with("apiextensions.k8s.io") {
            if !read_object(heap, text).is_ok_and(Value::is_nil) {
                let message = "crds/ is for CustomResourceDefinitions of apiextensions.k8s.io";
                let new = if self.is_linted_by_helm { Diagnostic::error } else { Diagnostic::warning };
                self.findings.add(new("invalid_crd", message), |finding| finding.at_masked(path, file, at_key("kind")));
            }
        } else if is_installed {
            let mut walk = Walk::new(heap);
            apis::check(&api_version, KIND, false, self.kubernetes, &mut walk);
            for mut diagnostic in walk.flaws.into_iter().map(|flaw| flaw.diagnostic) {
                diagnostic.message = format!("{KIND} {name}: {}", diagnostic.message);
                self.findings.add(diagnostic, |finding| finding.at(path, file, at_key("apiVersion")));
            }
            self.definitions.all.push(Definition { name, text, content: OnceCell::new() });
        }
    }
}

/// Kubernetes' clients cut a file at each line that starts with `---`.
fn documents(file: &[u8]) -> Vec<Range<usize>> {
    let starts: Vec<usize> = [0].into_iter().chain(memmem::find_iter(file, b"\n---").map(|at| at + 1)).collect();
    let ends = starts.iter().skip(1).copied().chain([file.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}
