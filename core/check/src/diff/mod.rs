//! What differs between two sets of objects, by object and field.

pub(crate) mod align;
mod comparison;
mod crds;
mod effects;
pub(crate) mod fields;
mod manifest;
pub(crate) mod pairs;
mod secrets;
mod side;
mod unified;

use std::borrow::Cow;

use charthouse_model::{Diff, DiffAction, FieldDiff, ManifestDiffRequest, Object, ObjectDiff, Result};
use charthouse_value::{Allowance, Heap};

use self::align::Aligner;
pub use self::comparison::{Comparison, Kept};
pub use self::crds::CrdPair;
pub use self::manifest::parse_manifest;
use self::pairs::Pair;
pub use self::pairs::is_hook;
use self::secrets::Mask;
pub use self::side::{Side, diff_sides};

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
    let (mut diff, mut report) =
        (Diff::default(), Report { request, aligner, allowance: Allowance::new(request.limits), size: 0 });
    for Pair { old, new } in pairs::pair(old, settled.unwrap_or(new), &request.namespace) {
        if old.map(|old| &old.content) != new.map(|new| &new.content) {
            diff.changes.push(report.change(old, new)?);
        }
    }
    for (settled, new) in settled.unwrap_or_default().iter().zip(new) {
        if settled.content != new.content {
            diff.regenerated.push(report.regenerated(settled, new)?);
        }
    }
    diff.unified = diff.changes.iter().chain(&diff.regenerated).map(|object| object.unified.as_str()).collect();
    Ok(diff)
}

/// The old and the new content of an object, as they may be shown.
type Shown<'o> = [Option<Cow<'o, serde_json::Value>>; 2];

struct Report<'r> {
    request: &'r ManifestDiffRequest,
    aligner: &'r Aligner,
    allowance: Allowance,
    /// The bytes written so far: many fields below one long key would repeat it without end.
    size: usize,
}

impl Report<'_> {
    fn change(&mut self, old: Option<&Object>, new: Option<&Object>) -> Result<ObjectDiff> {
        let (change, sides) = self.describe(old, new)?;
        self.with_text(change, sides)
    }

    fn crd(&mut self, pair: &CrdPair<'_>) -> Result<ObjectDiff> {
        let (mut change, sides) = self.describe(pair.old, pair.new)?;
        change.in_crds = true;
        change.unapplied = !pair.applied;
        change.holds_data &= pair.applied;
        self.with_text(change, sides)
    }

    fn with_text(&mut self, mut change: ObjectDiff, [before, after]: Shown<'_>) -> Result<ObjectDiff> {
        change.unified = unified::change(
            self.aligner,
            &mut self.allowance,
            &change,
            before.as_deref(),
            after.as_deref(),
            self.request.options.context,
        )?;
        self.count(change.unified.len())?;
        Ok(change)
    }

    fn regenerated(&mut self, old: &Object, new: &Object) -> Result<ObjectDiff> {
        let (mut change, _) = self.describe(Some(old), Some(new))?;
        change.unified = unified::regenerated(&change);
        Ok(change)
    }

    /// All but the text, and the two sides as they may be shown.
    fn describe<'o>(&mut self, old: Option<&'o Object>, new: Option<&'o Object>) -> Result<(ObjectDiff, Shown<'o>)> {
        let mut change = ObjectDiff::default();
        change.action = action(old.is_some(), new.is_some());
        if let Some(object) = new.or(old) {
            change.source.clone_from(&object.source);
            change.api_version.clone_from(&object.api_version);
            change.kind.clone_from(&object.kind);
            change.name.clone_from(&object.name);
            change.namespace.clone_from(&object.namespace);
            change.hook = pairs::is_hook(object);
            change.holds_data = new.is_none() && effects::loses_data(object);
        }
        let mask = if self.request.options.show_secrets { Mask::default() } else { Mask::of([old, new]) };
        let sides = [(old, new, "(hidden, old)"), (new, old, "(hidden, new)")]
            .map(|(side, other, changed)| Some(mask.apply(&side?.content, other.map(|other| &other.content), changed)));
        if let (Some(old), Some(new), [Some(before), Some(after)]) = (old, new, &sides) {
            fields::compare(self.aligner, before, after, &mut |path, before, after| {
                let mut field = FieldDiff::default();
                field.path = fields::spell(path);
                field.action = action(before.is_some(), after.is_some());
                field.old = before.cloned().unwrap_or_default();
                field.new = after.cloned().unwrap_or_default();
                field.masked = mask.covers(path);
                // A hook is made anew each time, and to Kubernetes a null is no field at all.
                if !change.hook && field.old != field.new {
                    field.immutable = effects::is_immutable(old, path, &field);
                    change.restarts_pods |= effects::restarts_pods(new, path);
                }
                self.count(field.path.len())?;
                change.fields.push(field);
                Ok(())
            })?;
        }
        Ok((change, sides))
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.size = self.size.saturating_add(bytes);
        if self.size as u64 > self.request.limits.output_size {
            Heap::new(self.request.limits).check_length(self.size)?;
        }
        Ok(())
    }
}

fn action(has_old: bool, has_new: bool) -> DiffAction {
    match (has_old, has_new) {
        (false, _) => DiffAction::Added,
        (_, false) => DiffAction::Removed,
        _ => DiffAction::Modified,
    }
}
