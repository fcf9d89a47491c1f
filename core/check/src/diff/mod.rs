//! What differs between two sets of objects, by object and field.

pub mod align;
mod comparison;
mod crds;
mod effects;
mod field_pattern;
pub(crate) mod fields;
mod filter;
mod long_lines;
mod manifest;
mod notes;
pub(crate) mod pairs;
mod renames;
mod report;
mod secrets;
mod side;
mod unified;

use charthouse_model::{Diff, ManifestDiffRequest, Object, Result};

use self::align::Aligner;
pub use self::comparison::{Comparison, Kept};
pub use self::crds::CrdPair;
pub use self::effects::holds_data;
pub use self::manifest::parse_manifest;
pub(crate) use self::notes::printable;
use self::pairs::Pair;
pub use self::pairs::is_hook;
use self::report::Report;
pub use self::side::Side;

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
    let (options, compared) = (&request.options, settled.unwrap_or(new));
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
