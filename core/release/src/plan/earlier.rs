//! What earlier revisions may have left in the cluster.

use std::collections::HashMap;

use charthouse_model::release::Status;
use serde_json::Value;

use crate::cluster::Target;
use crate::store::{Head, Origin};

#[derive(Clone)]
pub(crate) struct Earlier {
    /// Its address, with no content.
    pub target: Target,
    /// What those revisions wanted it to be, oldest first.
    pub contents: Vec<Value>,
    /// The latest revision that names it.
    pub revision: u32,
    /// When that revision began, by the server's clock.
    pub named_at: Option<String>,
    pub origin: Origin,
    /// Whether the deployed revision names it.
    pub is_deployed: bool,
    /// Whether the revision that Helm would compare with names it. Helm leaves the objects of all others behind.
    pub is_in_base: bool,
}

/// Each object of `revisions`, which are oldest first, once.
pub(crate) fn earlier_objects(revisions: Vec<(&Head, Vec<Target>)>, base: Option<u32>) -> Vec<Earlier> {
    let mut all = Vec::new();
    let mut places = HashMap::new();
    for (head, targets) in revisions {
        let journal = head.journal();
        let status = head.status();
        let revision = head.revision();
        // An object with only a `generateName` cannot be found again.
        for mut target in targets.into_iter().filter(|target| !target.id.name.is_empty()) {
            let content = target.content.take();
            let recorded = journal.as_ref().and_then(|journal| journal.origin(target.position));
            let owners = std::mem::take(&mut target.owners);
            let place = *places.entry(target.key()).or_insert_with(|| {
                let contents = Vec::new();
                let origin = Origin::Unknown;
                all.push(Earlier {
                    target,
                    contents,
                    revision,
                    named_at: None,
                    origin,
                    is_deployed: false,
                    is_in_base: false,
                });
                all.len() - 1
            });
            let earlier = &mut all[place];
            earlier.origin = match (status, recorded, earlier.origin) {
                (Status::Deployed | Status::Superseded, ..) => Origin::Released,
                (_, Some(origin), _) => origin,
                // Helm may have adopted what an earlier revision only meant to create.
                (_, None, Origin::Created) => Origin::Unknown,
                (_, None, origin) => origin,
            };
            earlier.is_deployed |= status == Status::Deployed;
            earlier.is_in_base |= base == Some(revision);
            earlier.target.owners.extend(owners);
            earlier.revision = revision;
            earlier.named_at.clone_from(&head.creation_timestamp);
            earlier.contents.retain(|older| *older != content);
            earlier.contents.push(content);
        }
    }
    all
}
