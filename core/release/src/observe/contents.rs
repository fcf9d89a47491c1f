//! What a CRD or a namespace holds.

use std::sync::Arc;

use charthouse_model::release::ObjectRef;
use charthouse_model::{ErrorCode, Result};

use crate::cluster::{Client, Meta, Resource, Selector, Target, resources_of};
use crate::plan::deletion::{Contents, Member};
use crate::retention::kind_holds_data;
use crate::tasks::concurrently;
use crate::view::KubeObject;

pub(super) async fn of(client: &Client, container: &Target) -> Result<Contents> {
    let contents = match container.key() {
        key if key.is_crd() => resources(client, container).await,
        key if key.is_namespace() => objects(client, &key.name).await,
        _ => return Ok(Contents::Nothing),
    };
    match contents {
        // Its conversion webhook may have gone with the release, and the user may lack the rights.
        Err(error) if !matches!(error.code, ErrorCode::Unreachable | ErrorCode::Cancelled) => {
            Ok(Contents::Unknown(error.message))
        }
        contents => contents,
    }
}

async fn resources(client: &Client, crd: &Target) -> Result<Contents> {
    let Some(live) = client.get(crd).await? else { return Ok(Contents::Nothing) };
    // The stored version needs no conversion.
    let Some(resource) = resources_of(&live).into_iter().next() else {
        return Ok(Contents::Unknown("it serves no version".into()));
    };
    let kind = [resource.group(), &resource.kind].map(str::to_owned);
    let is_established = live.condition("Established", "True").is_some();
    let members = match members(client, resource, "").await {
        Err(error) if error.code == ErrorCode::NotFound && !is_established => Vec::new(),
        members => members?,
    };
    Ok(Contents::Resources(kind, members))
}

async fn objects(client: &Client, namespace: &str) -> Result<Contents> {
    let mut kinds = client.rediscover().await?.namespaced();
    kinds.retain(|resource| resource.kind != "Event");
    let lists: Vec<_> = kinds.iter().map(|resource| members(client, resource.clone(), namespace)).collect();
    let mut all = Vec::new();
    for (resource, list) in kinds.iter().zip(concurrently(lists).await) {
        match list {
            // Some kinds, such as Binding, can only be created.
            Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::Rejected) => {}
            Err(error) if error.code == ErrorCode::Forbidden && !kind_holds_data(resource.group(), &resource.kind) => {}
            list => all.extend(list?),
        }
    }
    all.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(Contents::Objects(all))
}

async fn members(client: &Client, resource: Arc<Resource>, namespace: &str) -> Result<Vec<Member>> {
    let member = |meta: Meta| Member {
        id: ObjectRef::new(&resource.api_version, &resource.kind, &meta.namespace, &meta.name),
        meta,
    };
    Ok(client.list(&resource, namespace, &Selector::metadata()).await?.items.iter().map(Meta::of).map(member).collect())
}
