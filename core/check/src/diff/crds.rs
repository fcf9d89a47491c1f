//! The objects of `crds/`, which an upgrade treats unlike all others.

use charthouse_model::Object;

use super::pairs;

/// One object of `crds/`. A pair whose sides are equal is left out of the diff.
#[derive(Clone, Copy)]
pub struct CrdPair<'o> {
    /// As the old chart or the cluster has it. None if it is new.
    pub old: Option<&'o Object>,
    /// None if the new chart has dropped it.
    pub new: Option<&'o Object>,
    /// Whether the upgrade writes it.
    pub applied: bool,
}

impl<'o> CrdPair<'o> {
    /// As a plain upgrade treats them: it creates a new one, and neither changes nor deletes one.
    pub fn all(old: &'o [Object], new: &'o [Object], namespace: &'o str) -> Vec<Self> {
        let pairs = pairs::pair(old, new, namespace).into_iter();
        pairs.map(|pair| Self { old: pair.old, new: pair.new, applied: pair.old.is_none() }).collect()
    }

    pub(super) fn differs(&self) -> bool {
        self.old.map(|old| &old.content) != self.new.map(|new| &new.content)
    }
}

/// The objects whose source is a file of `crds/`, and the others.
pub(super) fn set_apart(objects: Vec<Object>) -> (Vec<Object>, Vec<Object>) {
    objects.into_iter().partition(|object| {
        // A source is `CHART/charts/SUBCHART/crds/FILE`, with any number of subcharts.
        object.source.split('/').skip(1).step_by(2).find(|&folder| folder != "charts") == Some("crds")
    })
}
