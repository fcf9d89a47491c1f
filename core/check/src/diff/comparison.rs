//! All that one diff is made from.

use charthouse_model::{Diff, ManifestDiffRequest, Object, Result, SparedObject};

use super::align::Aligner;
use super::manifest::parse_manifest;
use super::pairs::{self, Pair};
use super::report::Report;
use super::{CrdPair, crds, notes, renames};

/// What to compare. Fill the fields that apply, take the rest from `Default`, and call [`Self::diff`].
#[derive(Default)]
pub struct Comparison<'o> {
    /// The objects and hooks before. One that `new` lacks is removed, so leave out those of `kept`.
    pub old: &'o [Object],
    /// The objects and hooks after.
    pub new: &'o [Object],
    /// What tells regenerated values from changes, as for [`diff_objects`].
    pub settled: Option<&'o [Object]>,
    /// The objects of `crds/`.
    pub crds: Vec<CrdPair<'o>>,
    /// Whether a pair of `crds` that is not applied is a change all the same, as between two charts. Otherwise it
    /// goes into [`Diff::unapplied`].
    pub counts_unapplied: bool,
    /// What leaves the release but is not deleted.
    pub kept: Vec<Kept<'o>>,
}

/// An object that an upgrade drops but spares.
pub struct Kept<'o> {
    pub object: &'o Object,
    /// What follows `# Kept KIND NAME: `.
    pub reason: String,
}

impl<'o> Comparison<'o> {
    /// Of two renders: the old and the new objects, and the old and the new objects of `crds/`.
    pub(crate) fn without_cluster(objects: [&'o [Object]; 2], crds: [&'o [Object]; 2], namespace: &'o str) -> Self {
        let crds = CrdPair::all(crds[0], crds[1], namespace);
        Self { old: objects[0], new: objects[1], crds, counts_unapplied: true, ..Self::default() }
    }

    /// The objects of `crds/` come last, as they are long and seldom what a reader looks for.
    pub fn diff(&self, request: &ManifestDiffRequest) -> Result<Diff> {
        let mut diff = diff_objects(self.old, self.new, self.settled, request)?;
        let aligner = &Aligner::default();
        let mut report = Report::new(request, aligner)?;
        report.size = diff.unified.len();
        for kept in self.kept.iter().filter(|kept| report.filter.admits(kept.object)) {
            let spared = kept.describe();
            diff.unified += &notes::kept(&spared);
            diff.kept.push(spared);
        }
        for pair in self.crds.iter().filter(|pair| pair.differs()) {
            let Some(change) = report.crd(pair)? else { continue };
            diff.unified += &change.unified;
            let list = if pair.applied || self.counts_unapplied { &mut diff.changes } else { &mut diff.unapplied };
            list.push(change);
        }
        diff.filtered += report.filtered;
        Ok(diff)
    }
}

impl Kept<'_> {
    fn describe(&self) -> SparedObject {
        let mut spared = SparedObject::default();
        spared.api_version.clone_from(&self.object.api_version);
        spared.kind.clone_from(&self.object.kind);
        spared.name.clone_from(&self.object.name);
        spared.namespace.clone_from(&self.object.namespace);
        spared.reason.clone_from(&self.reason);
        spared
    }
}

/// Compares two manifests.
pub fn diff_manifests(old: &[u8], new: &[u8], request: &ManifestDiffRequest) -> Result<Diff> {
    let (old_crds, old) = crds::set_apart(parse_manifest("the old manifest", old, request.limits)?);
    let (new_crds, new) = crds::set_apart(parse_manifest("the new manifest", new, request.limits)?);
    Comparison::without_cluster([&old, &new], [&old_crds, &new_crds], &request.namespace).diff(request)
}

/// Compares two sets of objects. `settled` is what [`settle`](crate::randomness::settle) made of `new`: where the two
/// differ, a value is set apart as regenerated.
pub fn diff_objects(
    old: &[Object],
    new: &[Object],
    settled: Option<&[Object]>,
    request: &ManifestDiffRequest,
) -> Result<Diff> {
    let aligner = &Aligner::default();
    let mut report = Report::new(request, aligner)?;
    let mut diff = Diff::default();
    let options = &request.options;
    let compared = settled.unwrap_or(new);
    let mut pairs = match options.pair_by_source {
        true => pairs::pair_by_source(old, compared),
        false => pairs::pair(old, compared, &request.namespace),
    };
    pairs.retain(|pair| !pair.old.iter().chain(&pair.new).all(|object| pairs::is_excluded_hook(object, options)));
    renames::join(&mut pairs, options.rename_percent);
    for Pair { old, new } in pairs {
        if old.map(|old| &old.content) != new.map(|new| &new.content) {
            diff.changes.extend(report.change(old, new)?);
        }
    }
    for (settled, new) in settled.unwrap_or_default().iter().zip(new) {
        if settled.content != new.content && !pairs::is_excluded_hook(new, options) {
            diff.regenerated.extend(report.regenerated(settled, new)?);
        }
    }
    diff.filtered = report.filtered;
    diff.unified = notes::compose(&diff, &request.options);
    Ok(diff)
}
