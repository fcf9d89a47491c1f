//! Describes the objects that differ, one at a time.

use std::borrow::Cow;

use charthouse_model::{DiffAction, FieldDiff, ManifestDiffRequest, Object, ObjectDiff, Result};
use charthouse_value::{Allowance, Heap};
use serde_json::Value as Json;

use super::align::Aligner;
use super::filter::Filter;
use super::secrets::{Mask, decoded};
use super::unified::Writer;
use super::{CrdPair, effects, fields, notes, pairs};
use crate::path::Step;

/// The labels in which a chart names its version.
const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "chart", "app.kubernetes.io/version"];

/// The old and the new content of an object, as they may be shown.
type Shown<'o> = [Option<Cow<'o, Json>>; 2];

/// Its methods give None for an object that the filters leave out.
pub struct Report<'r> {
    request: &'r ManifestDiffRequest,
    aligner: &'r Aligner,
    writer: Writer<'r>,
    pub filter: Filter,
    /// The bytes written so far: many fields below one long key would repeat it without end.
    pub size: usize,
    /// How many changed objects the filters have left out.
    pub filtered: u32,
}

impl<'r> Report<'r> {
    pub fn new(request: &'r ManifestDiffRequest, aligner: &'r Aligner) -> Result<Self> {
        let writer = Writer::new(aligner, Allowance::new(request.limits), &request.options)?;
        Ok(Self { request, aligner, writer, filter: Filter::new(&request.options)?, size: 0, filtered: 0 })
    }

    pub fn change(&mut self, old: Option<&Object>, new: Option<&Object>) -> Result<Option<ObjectDiff>> {
        let described = self.describe(old, new)?;
        self.with_text(described)
    }

    pub fn crd(&mut self, pair: &CrdPair<'_>) -> Result<Option<ObjectDiff>> {
        let mut described = self.describe(pair.old, pair.new)?;
        if let Some((change, _)) = &mut described {
            change.in_crds = true;
            change.unapplied = !pair.applied;
            change.holds_data &= pair.applied;
            // The line of folded objects could not say whether this one is applied.
            change.only_version_labels = false;
        }
        self.with_text(described)
    }

    pub fn regenerated(&mut self, old: &Object, new: &Object) -> Result<Option<ObjectDiff>> {
        let Some((mut change, _)) = self.describe(Some(old), Some(new))? else { return Ok(None) };
        change.unified = notes::regenerated(&change, self.request.options.summary);
        Ok(Some(change))
    }

    fn with_text(&mut self, described: Option<(ObjectDiff, Shown<'_>)>) -> Result<Option<ObjectDiff>> {
        let Some((mut change, [before, after])) = described else {
            self.filtered += 1;
            return Ok(None);
        };
        change.unified = notes::change(&change, self.request.options.summary);
        if !self.request.options.summary && !change.suppressed {
            change.unified += &self.writer.hunks(&change, before.as_deref(), after.as_deref())?;
        }
        self.count(change.unified.len())?;
        Ok(Some(change))
    }

    /// All but the text, and the two sides as they may be shown.
    fn describe<'o>(
        &mut self,
        old: Option<&'o Object>,
        new: Option<&'o Object>,
    ) -> Result<Option<(ObjectDiff, Shown<'o>)>> {
        let Some(object) = new.or(old).filter(|object| self.filter.admits(object)) else { return Ok(None) };
        let mut change = ObjectDiff::default();
        change.action = action(old.is_some(), new.is_some());
        change.source.clone_from(&object.source);
        change.api_version.clone_from(&object.api_version);
        change.kind.clone_from(&object.kind);
        change.name.clone_from(&object.name);
        change.namespace.clone_from(&object.namespace);
        change.hook = pairs::is_hook(object);
        let ManifestDiffRequest { options, namespace, .. } = self.request;
        let is_elsewhere = |old: &&Object| pairs::address(old, namespace) != pairs::address(object, namespace);
        let renamed = old.filter(|old| !options.pair_by_source && is_elsewhere(old));
        change.renamed_from = renamed.map(|old| old.name.clone());
        change.holds_data = old.filter(|_| new.is_none()).or(renamed).is_some_and(effects::loses_data);
        let mask = if options.show_secrets || options.decode_secrets { Mask::default() } else { Mask::of([old, new]) };
        let sides = [(old, new, "(hidden, old)"), (new, old, "(hidden, new)")]
            .map(|(side, other, changed)| Some(mask.apply(&side?.content, other.map(|other| &other.content), changed)));
        let sides = sides.map(|side| side.map(|side| if options.decode_secrets { decoded(side) } else { side }));
        let Some(sides) = self.select(sides) else { return Ok(None) };
        if let (Some(old), Some(new), [Some(before), Some(after)]) = (old, new, &sides) {
            let mut is_folded = true;
            fields::compare(self.aligner, before, after, &mut |path, before, after| {
                let mut field = FieldDiff::default();
                field.path = fields::spell(path);
                field.action = action(before.is_some(), after.is_some());
                field.old = before.cloned().unwrap_or_default();
                field.new = after.cloned().unwrap_or_default();
                field.masked = mask.covers(path);
                // A hook is made anew each time, and to Kubernetes a null is no field at all.
                if !change.hook && renamed.is_none() && field.old != field.new {
                    field.immutable = effects::is_immutable(old, path, &field);
                    change.restarts_pods |= effects::restarts_pods(new, path);
                }
                is_folded &= is_version_label(path) && field.action == DiffAction::Modified && !field.immutable;
                self.count(field.path.len())?;
                change.fields.push(field);
                Ok(())
            })?;
            change.only_version_labels = is_folded && !change.fields.is_empty();
        }
        if self.filter.suppresses(&change.kind) {
            change.suppressed = true;
            change.fields.clear();
        }
        Ok(Some((change, sides)))
    }

    /// None if no selected field differs. An object that comes or goes is shown whole.
    fn select<'o>(&self, [before, after]: Shown<'o>) -> Option<Shown<'o>> {
        if !self.filter.has_fields() {
            return Some([before, after]);
        }
        let selected = self.filter.select(self.aligner, [before.as_deref(), after.as_deref()]);
        if selected.as_ref() == before.as_deref() {
            return None;
        }
        let after =
            if before.is_some() && after.is_some() { Some(Cow::Owned(selected.unwrap_or_default())) } else { after };
        Some([before, after])
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.size = self.size.saturating_add(bytes);
        if self.size as u64 > self.request.limits.output_size {
            Heap::new(self.request.limits).check_length(self.size)?;
        }
        Ok(())
    }
}

/// Of an object, or of a template in it.
fn is_version_label(path: &[Step<'_>]) -> bool {
    matches!(path, [.., Step::Key("metadata"), Step::Key("labels"), Step::Key(label)] if VERSION_LABELS.contains(label))
}

fn action(has_old: bool, has_new: bool) -> DiffAction {
    match (has_old, has_new) {
        (false, _) => DiffAction::Added,
        (_, false) => DiffAction::Removed,
        _ => DiffAction::Modified,
    }
}
