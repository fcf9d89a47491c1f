//! The CustomResourceDefinitions that the search checks against. They run to megabytes, so they are read once and
//! stripped of their prose, and each lint gets only those that it needs.

use charthouse_chart::{Chart, parse_objects};
use charthouse_model::Limits;
use memchr::memmem;
use serde_json::Value as Json;

use crate::lint::sources::Text;

const KIND: &str = "CustomResourceDefinition";

#[derive(Default)]
pub struct KnownCrds(Vec<KnownCrd>);

struct KnownCrd {
    group: String,
    kind: String,
    json: Vec<u8>,
    /// Whether a template writes it, so that a render of the whole chart has it anyway.
    is_rendered: bool,
}

fn strip_descriptions(value: &mut Json) {
    let mut pending = vec![value];
    while let Some(next) = pending.pop() {
        match next {
            Json::Array(items) => pending.extend(items),
            Json::Object(entries) => {
                entries.retain(|key, value| key != "description" || !value.is_string());
                let is_data = |key: &str| matches!(key, "enum" | "default");
                pending.extend(entries.iter_mut().filter(|(key, _)| !is_data(key)).map(|(_, value)| value));
            }
            _ => {}
        }
    }
}

impl KnownCrds {
    /// Plain lint has reported a file that cannot be read.
    pub fn add(&mut self, text: &[u8], is_rendered: bool, limits: Limits) {
        if memmem::find(text, KIND.as_bytes()).is_none() {
            return;
        }
        for mut crd in parse_objects("", text, limits).into_iter().flatten().map(|object| object.content) {
            let text = |pointer| crd.pointer(pointer).and_then(Json::as_str).map(str::to_owned);
            if let (true, Some(group), Some(kind)) =
                (crd["kind"] == KIND, text("/spec/group"), text("/spec/names/kind"))
            {
                strip_descriptions(&mut crd);
                self.0.push(KnownCrd { group, kind, json: crd.to_string().into_bytes(), is_rendered });
            }
        }
    }

    pub fn add_files(&mut self, chart: &Chart, limits: Limits) {
        chart.crds().for_each(|file| self.add(&file.data, false, limits));
        chart.subcharts.iter().for_each(|subchart| self.add_files(subchart, limits));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn needed_by(&self, output: &[u8], is_partial: bool) -> Vec<Text> {
        let is_kind = |kind: &str| {
            let before =
                |at: usize| output[..at].trim_ascii_end().strip_suffix(b"\"").unwrap_or(output[..at].trim_ascii_end());
            let is_whole = |at: usize| output.get(at + kind.len()).is_none_or(|next| !next.is_ascii_alphanumeric());
            memmem::find_iter(output, kind).any(|at| is_whole(at) && before(at).trim_ascii_end().ends_with(b":"))
        };
        let needed = self.0.iter().filter(|crd| {
            (is_partial || !crd.is_rendered)
                && memmem::find(output, crd.group.as_bytes()).is_some()
                && is_kind(&crd.kind)
        });
        needed.map(|crd| Text { name: crd.kind.clone(), json: crd.json.clone() }).collect()
    }
}
