//! The owner references that a request adds to a release's objects.
//!
//! The cluster deletes an object whose owners it cannot find, so each owner is checked first, and none is written into
//! the stored manifest, from which Helm could apply it when it is gone.

use charthouse_model::release::OwnerReference;
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use serde_json::{Value, json};

use crate::cluster::{Client, Meta, PatchKind, Target, WriteOptions};
use crate::failure::{invalid_request, prefixed};
use crate::json::items;
use crate::retention::{RESOURCE_POLICY, is_keep, kind_holds_data};
use crate::store::Head;
use crate::view::KubeObject;

const ANNOTATION: &str = "charthouse/owners";

/// Each has its UID, and a namespace only if its kind has one.
#[derive(PartialEq)]
pub(crate) struct Owners(Vec<OwnerReference>);

impl Owners {
    /// Fails unless each exists. `namespace` is the release's.
    pub async fn find(client: &Client, references: &[OwnerReference], namespace: &str) -> Result<Self> {
        let mut owners = Vec::new();
        for reference in references {
            let context = format!("the owner {} {:?}", reference.kind, reference.name);
            owners.push(find(client, reference, namespace).await.map_err(|error| prefixed(context, error))?);
        }
        Ok(Self(owners))
    }

    /// Without those that have gone since they were found.
    pub async fn surviving(self, client: &Client) -> Result<Self> {
        let mut owners = Vec::new();
        for owner in self.0 {
            match find(client, &owner, "").await {
                Err(error) if error.code == ErrorCode::NotFound => {
                    let message = format!("the owner {} {:?} is left out: {}", owner.kind, owner.name, error.message);
                    client.warn(Diagnostic::warning("owner_gone", message));
                }
                found => owners.push(found?),
            }
        }
        Ok(Self(owners))
    }

    pub fn of(head: &Head) -> Self {
        Self(head.annotation(ANNOTATION).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default())
    }

    pub fn store_in(&self, head: &mut Head) {
        if !self.0.is_empty() {
            head.annotations.insert(ANNOTATION.into(), json!(self.0).to_string());
        }
    }

    pub fn mark(&self, target: &mut Target) {
        let key = target.key();
        let metadata = &mut target.content["metadata"];
        // A CRD or a namespace would take along what is not the release's.
        if key.is_crd() || key.is_namespace() || metadata["annotations"][RESOURCE_POLICY].is_string() {
            return;
        }
        // To the cluster, an owner in another namespace is one that has gone.
        for owner in self.0.iter().filter(|owner| owner.namespace.as_ref().is_none_or(|own| *own == key.namespace)) {
            let uid = owner.uid.clone().unwrap_or_default();
            let mut references = items(&metadata["ownerReferences"]).to_vec();
            if references.iter().any(|reference| reference["uid"] == uid) {
                continue;
            }
            let mut reference =
                json!({"apiVersion": owner.api_version, "kind": owner.kind, "name": owner.name, "uid": uid});
            for (flag, is_set) in [("controller", owner.controller), ("blockOwnerDeletion", owner.block_owner_deletion)]
            {
                if is_set {
                    reference[flag] = true.into();
                }
            }
            references.push(reference);
            metadata["ownerReferences"] = references.into();
            target.owners.push(uid);
        }
    }

    /// An uninstall leaves a hook's data alone, and its own hooks run while the owner is being deleted.
    pub fn mark_hook(&self, target: &mut Target, event: &str) {
        if !event.ends_with("-delete") && !kind_holds_data(target.resource.group(), &target.id.kind) {
            self.mark(target);
        }
    }
}

async fn find(client: &Client, reference: &OwnerReference, namespace: &str) -> Result<OwnerReference> {
    let OwnerReference { api_version, kind, name, .. } = reference;
    if [api_version, kind, name].iter().any(|part| part.is_empty()) {
        return Err(invalid_request("it needs an API version, a kind and a name"));
    }
    let absent = |why: &str| Error::new(ErrorCode::NotFound, why);
    let resource = client.resource(api_version, kind).await?;
    let resource = resource.ok_or_else(|| absent(&format!("the cluster does not serve its kind in {api_version}")))?;
    let namespace = reference.namespace.as_deref().filter(|own| !own.is_empty()).unwrap_or(namespace);
    let target = Target::new(&resource, namespace, name);
    let given = reference.uid.clone().filter(|uid| !uid.is_empty());
    let uid = match (client.get(&target).await, given) {
        // A tenant's account may have no right to the resource that asks for its release.
        (Err(error), Some(given)) if error.code == ErrorCode::Forbidden => given,
        (live, given) => {
            let live = Meta::of(&live?.ok_or_else(|| absent(&format!("there is no {}", target.id)))?);
            if given.is_some_and(|given| given != live.uid) {
                return Err(absent(&format!("{} has another UID", target.id)));
            }
            live.uid
        }
    };
    let mut found = reference.clone();
    found.namespace = resource.namespaced.then(|| namespace.to_owned());
    found.uid = Some(uid);
    Ok(found)
}

/// The target without the added owners, if someone has marked the `live` object as one to keep.
pub(crate) fn unless_kept(mut target: Target, live: &Value) -> Target {
    if !target.owners.is_empty()
        && live.annotation(RESOURCE_POLICY).is_some_and(is_keep)
        && let Some(metadata) = target.content["metadata"].as_object_mut()
        && let Some(Value::Array(mut references)) = metadata.remove("ownerReferences")
    {
        references.retain(|reference| !target.owners.iter().any(|uid| reference["uid"] == *uid));
        metadata.extend((!references.is_empty()).then(|| ("ownerReferences".to_owned(), references.into())));
    }
    target
}

/// Takes the added owners off an object that the release leaves behind, so that it does not go with them.
pub(crate) async fn disown(client: &Client, target: &Target, live: &Meta) -> Result<()> {
    let added = live.owner_references.iter().enumerate().filter(|(_, owner)| target.owners.contains(&owner.uid));
    let mut patch = Vec::new();
    for (index, owner) in added.rev() {
        let path = format!("/metadata/ownerReferences/{index}");
        patch.push(json!({"op": "test", "path": format!("{path}/uid"), "value": owner.uid}));
        patch.push(json!({"op": "remove", "path": path}));
    }
    if patch.is_empty() {
        return Ok(());
    }
    client.patch(target, PatchKind::Json, &patch.into(), WriteOptions::default()).await.map(drop)
}
