//! The diff between two charts: of their renders, and of what they do with the values.

use std::collections::BTreeMap;

use charthouse_chart::{Basis, Chart, Environment, KeyCache, ObjectReader, Pattern, no_such_template, render};
use charthouse_model::{Diff, DiffRequest, DiffSide, Host, Limits, Object, RenderRequest, Result};
use serde::{Deserialize, Serialize};

use crate::diff::{Comparison, parse_manifest};
use crate::values_report::{self, Subject, Usage};

/// What a diff needs of one render. It serialises, as the two charts may be in two calls of the C ABI.
#[derive(Serialize, Deserialize)]
pub struct Side {
    manifest: String,
    /// The texts of `crds/`, by their sources.
    crds: BTreeMap<String, String>,
    /// The files that gave any output, shown or not, as `show_only` names them.
    files: Vec<String>,
    /// Only of the old side, and only if the new one may be another chart.
    usage: Option<Usage>,
    /// Only of the old side: what the new one needs to imitate the same hashes.
    hashed_passwords: Vec<String>,
}

impl Side {
    /// The old side. `has_successor` says that the new side may be another chart, which costs a traced render.
    pub fn old(chart: &Chart, request: &DiffRequest, host: &dyn Host, has_successor: bool) -> Result<Self> {
        let keys = KeyCache::imitating();
        let environment = Environment { host, keys: Some(&keys) };
        let side = Self::render(chart, request.old_side(), environment);
        let mut side = side.map_err(|error| DiffSide::Old.blame(error))?;
        if has_successor {
            // With the new side's values too, so that only the charts differ.
            let mut render = request.old_side();
            render.values.extend(request.new_values.iter().cloned());
            side.usage = Usage::of(&Subject::new(chart, render, &Basis::default(), environment));
        }
        side.hashed_passwords = keys.hashed_passwords();
        Ok(side)
    }

    /// Compares this old side with a render of `chart`.
    pub fn diff(&self, chart: &Chart, request: &DiffRequest, host: &dyn Host) -> Result<Diff> {
        let keys = KeyCache::imitating_after(self.hashed_passwords.clone());
        let environment = Environment { host, keys: Some(&keys) };
        let new = Self::render(chart, request.new_side(), environment).map_err(|error| DiffSide::New.blame(error))?;
        let files = || self.files.iter().chain(&new.files).map(String::as_str);
        for text in &request.render.show_only {
            let pattern = Pattern::new(text);
            if !files().any(|file| pattern.matches(file)) {
                return Err(no_such_template(text, files()));
            }
        }
        let comparison = request.of_manifests();
        let [before, old_crds] = self.objects(&new, comparison.limits).map_err(|error| DiffSide::Old.blame(error))?;
        let [after, new_crds] = new.objects(self, comparison.limits).map_err(|error| DiffSide::New.blame(error))?;
        let mut diff = Comparison::without_cluster([&before, &after], [&old_crds, &new_crds], &comparison.namespace)
            .diff(&comparison)?;
        if let Some(usage) = &self.usage {
            let report =
                values_report::compare(usage, &Subject::new(chart, request.new_side(), &Basis::default(), environment));
            values_report::add_to_diff(&mut diff, report);
        }
        Ok(diff)
    }

    /// `show_only` is applied here, as a render would refuse a file that only the other side has.
    fn render(chart: &Chart, mut request: RenderRequest, environment: Environment<'_>) -> Result<Self> {
        let patterns: Vec<Pattern> = request.show_only.drain(..).map(|text| Pattern::new(&text)).collect();
        let mut output = render(chart, &request, environment)?;
        let mut files = Vec::new();
        if !patterns.is_empty() {
            let mut is_shown = |source: &str| {
                let file = source.split_once('/').map_or(source, |(_, file)| file);
                files.push(file.to_owned());
                patterns.iter().any(|pattern| pattern.matches(file))
            };
            output.documents.retain(|document| is_shown(&document.source));
            output.hooks.retain(|document| is_shown(&document.source));
            output.crds.retain(|file| is_shown(&file.path));
            output.write_manifest(&request)?;
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut crds = BTreeMap::new();
        for file in &output.crds {
            crds.insert(file.path.clone(), text(&file.data));
        }
        Ok(Self { manifest: text(&output.manifest), crds, files, usage: None, hashed_passwords: Vec::new() })
    }

    /// Those of the manifest, and those of `crds/`. Files of `crds/` are large and seldom change, so those that
    /// `other` has too are not parsed.
    fn objects(&self, other: &Self, limits: Limits) -> Result<[Vec<Object>; 2]> {
        let mut reader = ObjectReader::new(limits);
        let mut crds = Vec::new();
        for (source, text) in self.crds.iter().filter(|&(source, text)| other.crds.get(source) != Some(text)) {
            crds.extend(reader.file(source, text.as_bytes())?);
        }
        Ok([parse_manifest("the manifest", self.manifest.as_bytes(), limits)?, crds])
    }
}
