//! What an operation means to delete, in which order, and by which rules.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use charthouse_chart::install_rank;
use charthouse_model::release::Cascade;

use crate::cluster::Key;
use crate::plan::{Earlier, Owner};

/// The objects that one run created, with their UIDs where the server's answer came.
pub(crate) type Created = HashMap<Key, Option<String>>;

/// What the decisions of one operation depend on, beside each object.
#[derive(Clone)]
pub(crate) struct Rules {
    pub owner: Owner,
    /// The namespace of the release's records.
    pub home: String,
    /// The objects of the new manifest.
    pub staying: HashSet<Key>,
    /// The hooks and the files of `crds/` of the chart. A kind without namespaces is listed in the release's.
    pub shipped: HashSet<Key>,
    /// Set in an undo: what the run that failed created.
    pub undoing: Option<Created>,
    pub is_uninstall: bool,
    /// Whether the release's records outlast the operation.
    pub keeps_records: bool,
    pub cascade: Cascade,
    /// Deletes a CRD or a namespace whatever it holds.
    pub force: bool,
}

impl Rules {
    pub fn new(owner: Owner, force: bool) -> Self {
        Self {
            home: owner.namespace.clone(),
            owner,
            staying: HashSet::new(),
            shipped: HashSet::new(),
            undoing: None,
            is_uninstall: false,
            keeps_records: true,
            cascade: Cascade::Background,
            force,
        }
    }
}

/// The objects that an operation has no more use for, in the order in which they go.
#[derive(Clone)]
pub(crate) struct Removal {
    pub objects: Vec<Earlier>,
    pub rules: Rules,
}

impl Removal {
    pub fn new(mut objects: Vec<Earlier>, rules: Rules) -> Self {
        if rules.is_uninstall {
            objects
                .sort_by_cached_key(|object| (uninstall_rank(&object.target.id.kind), object.target.id.kind.clone()));
        }
        objects.sort_by_cached_key(wave);
        Self { objects, rules }
    }

    /// CRDs and then namespaces go last, as what they still hold by then decides on them.
    pub fn waves(&self) -> impl Iterator<Item = &[Earlier]> {
        self.objects.chunk_by(|one, other| wave(one) == wave(other))
    }
}

fn wave(object: &Earlier) -> (bool, bool) {
    let key = object.target.key();
    (key.is_namespace(), key.is_crd())
}

/// The order of installing, reversed; but Services go right after IngressClasses, and unknown kinds stay last.
fn uninstall_rank(kind: &str) -> (bool, Reverse<usize>, bool) {
    let rank = install_rank(if kind == "Service" { "IngressClass" } else { kind });
    (rank == install_rank(""), Reverse(rank), kind == "Service")
}
