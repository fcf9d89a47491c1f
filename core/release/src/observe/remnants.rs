//! The hooks of operations that were interrupted.

use std::time::Duration;

use charthouse_model::Result;

use crate::cluster::{Client, Meta, Target};
use crate::failure::prefixed;
use crate::plan::hooks::{Ending, Remnant, has_same_inputs, traces};
use crate::store::Record;
use crate::{documents, manifest, wait};

/// What interrupted operations have left of their hooks. Both lists have one entry for each hook.
#[derive(Default)]
pub(crate) struct Remains {
    pub remnants: Vec<Remnant>,
    /// What is left of it in the cluster, with the UIDs.
    pub objects: Vec<Vec<(Target, String)>>,
}

/// Waits for the hooks of `attempts` that still run, so that none runs twice at once. `next` is the new operation's.
/// `has_applied` says that an attempt without a journal has got as far as its objects.
pub(crate) async fn remains(
    client: &Client,
    attempts: &[Record],
    next: &Record,
    has_applied: bool,
    timeout: Duration,
) -> Result<Remains> {
    let mut remains = Remains::default();
    for attempt in attempts {
        for trace in traces(attempt) {
            let hook = &attempt.hooks[trace.index];
            let documents = documents::parse(&hook.path, hook.manifest.as_bytes())?;
            let targets = manifest::resolve(client, documents, &attempt.namespace).await?.targets;
            let count = targets.len();
            let mut ending = Ending::Succeeded;
            let mut objects = Vec::new();
            for target in targets {
                let Some(live) = client.get(&target).await? else { continue };
                let meta = Meta::of(&live);
                // The name may have passed to an object that is no hook.
                if meta.annotation("helm.sh/hook").is_empty()
                    && !target.content["metadata"]["annotations"]["helm.sh/hook"].is_null()
                {
                    continue;
                }
                if !trace.has_succeeded && ending == Ending::Succeeded && target.runs() {
                    let rested = wait::until_hook_rests(client, &target, &live, timeout).await;
                    ending = rested.map_err(|error| prefixed("a hook of an interrupted revision still runs", error))?;
                }
                objects.push((target, meta.uid));
            }
            let is_present = count > 0 && objects.len() == count;
            // A record without a journal still shows its last pre-install hook as running after that has ended.
            let is_past = has_applied && trace.stage == "pre-install" && attempt.head.journal().is_none();
            if !trace.has_succeeded && !is_present && !is_past && ending == Ending::Succeeded {
                ending = Ending::Failed;
            }
            let has_same_inputs = has_same_inputs(attempt, next);
            remains.remnants.push(Remnant {
                hook: hook.clone(),
                stage: trace.stage,
                ending,
                is_present,
                has_same_inputs,
            });
            remains.objects.push(objects);
        }
    }
    Ok(remains)
}
