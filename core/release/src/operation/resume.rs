//! Rendering the revision that finishes an interrupted install.

use std::collections::HashSet;

use charthouse_chart::Output;
use charthouse_model::{Diagnostic, Object, Result};

use super::context::Operation;
use super::draft::Draft;
use super::order::Past;
use crate::cluster::{Key, Meta};
use crate::manifest::key_of;
use crate::observe::{self, Depth};
use crate::plan::Earlier;
use crate::plan::course::Command;
use crate::plan::hooks::has_same_inputs;
use crate::render::{Fingerprint, add_install_only};
use crate::store::Origin;

/// What earlier attempts mean for the new revision. The default is that of a release that has none.
#[derive(Default)]
pub(super) struct Resumption {
    /// The chart or the values have changed since they created objects, so the hooks of an upgrade run too.
    pub is_also_upgrade: bool,
    /// The objects that they created and the chart writes only on install.
    pub left_alone: HashSet<Key>,
}

pub(super) async fn render_resumed(
    operation: &Operation,
    command: Command,
    past: &Past,
    earlier: &[Earlier],
    draft: &mut Draft,
) -> Result<(Output, Resumption)> {
    let message = format!("revision {} finishes an install that was interrupted", past.next_revision);
    operation.client.warn(Diagnostic::warning("resumed", message));
    let own = earlier.iter().filter(|object| object.origin != Origin::Adopted).map(|object| &object.target);
    let mut existing = observe::live_objects(&operation.client, own, Depth::Metadata).await?;
    existing.retain(|_, live| operation.owner().owns(&Meta::of(live)));
    let same = past.latest().filter(|latest| has_same_inputs(latest, &draft.record));
    let mut resumption = Resumption {
        is_also_upgrade: !existing.is_empty() && same.is_none() && matches!(command, Command::Upgrade { .. }),
        left_alone: HashSet::new(),
    };
    // Names that hold the revision stay as they were.
    if let Some(fingerprint) = same.and_then(Fingerprint::of) {
        draft.renderer.request.revision = fingerprint.revision;
    }

    let install = draft.renderer.render().await;
    // On install, a chart may generate the password that on upgrade it looks up.
    let may_differ = resumption.is_also_upgrade || draft.renderer.host.has_varied() || install.is_err();
    if existing.is_empty() || !may_differ {
        return Ok((install?, resumption));
    }
    let mut upgrader = draft.renderer.clone();
    upgrader.request.is_upgrade = true;
    // A chart may refuse to upgrade what is only half there.
    let Ok(mut upgrade) = upgrader.render().await else { return Ok((install?, resumption)) };
    draft.renderer = upgrader;
    if let Ok(install) = install {
        let key = |object: &Object| key_of(&object.content, &operation.store.namespace);
        let exists = |object: &Object| {
            existing.contains_key(&key(object))
                || existing.contains_key(&Key { namespace: String::new(), ..key(object) })
        };
        resumption.left_alone = add_install_only(&mut upgrade, install, exists)?.iter().map(key).collect();
    }
    Ok((upgrade, resumption))
}
