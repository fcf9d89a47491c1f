//! One render of a diff between two charts.

use std::collections::BTreeMap;

use charthouse_chart::{ObjectReader, Output};
use charthouse_model::{Diff, Limits, ManifestDiffRequest, Object, Result};
use serde::{Deserialize, Serialize};

use super::{Comparison, parse_manifest};

/// What a diff needs of one render. It serialises, as the two charts may be in two calls of the C ABI.
#[derive(Serialize, Deserialize)]
pub struct Side {
    manifest: String,
    /// The texts of `crds/`, by their sources.
    crds: BTreeMap<String, String>,
}

impl Side {
    /// Of a render whose manifest leaves `crds/` out.
    pub fn new(output: &Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut crds = BTreeMap::new();
        for file in &output.crds {
            crds.insert(file.path.clone(), text(&file.data));
        }
        Self { manifest: text(&output.manifest), crds }
    }

    /// Files of `crds/` are large and seldom change, so those that `other` has too are not parsed.
    fn crds_unlike(&self, other: &Self, limits: Limits) -> Result<Vec<Object>> {
        let mut reader = ObjectReader::new(limits);
        let mut objects = Vec::new();
        for (source, text) in self.crds.iter().filter(|&(source, text)| other.crds.get(source) != Some(text)) {
            objects.extend(reader.file(source, text.as_bytes())?);
        }
        Ok(objects)
    }
}

/// Compares two renders.
pub fn diff_sides(old: &Side, new: &Side, request: &ManifestDiffRequest) -> Result<Diff> {
    let limits = request.limits;
    let before = parse_manifest("the old manifest", old.manifest.as_bytes(), limits)?;
    let after = parse_manifest("the new manifest", new.manifest.as_bytes(), limits)?;
    let crds = [&old.crds_unlike(new, limits)?[..], &new.crds_unlike(old, limits)?[..]];
    Comparison::without_cluster([&before, &after], crds, &request.namespace).diff(request)
}
