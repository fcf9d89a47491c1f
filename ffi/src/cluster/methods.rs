//! The methods of a cluster, by name.

use charthouse::release::{Cluster, Control, MemoryCluster};
use charthouse::{Chart, RenderRequest, Result};
use charthouse_bridge::{read_request, to_json, unknown_method};
use serde::{Deserialize, Serialize};

use crate::boundary::invalid;
use crate::operation::Work;
use crate::result::Content;

#[derive(Clone)]
pub enum AnyCluster {
    Real(Cluster),
    InMemory(MemoryCluster),
}

pub fn prepare(
    cluster: AnyCluster,
    method: &str,
    request: &[u8],
    chart: Option<Chart>,
    control: Control,
) -> Result<Work> {
    let cluster = match cluster {
        AnyCluster::Real(cluster) => cluster,
        AnyCluster::InMemory(memory) => match prepare_in_memory(&memory, method, request)? {
            Some(work) => return Ok(work),
            None => Cluster::clone(&memory),
        },
    };
    let needed = |chart: Option<Chart>| chart.ok_or_else(|| invalid(format!("{method} needs a chart")));
    macro_rules! work {
        ($method:ident $(, $chart:ident)?) => {{
            $(let $chart = needed($chart)?;)?
            let request = read_request(request)?;
            Box::pin(async move { Ok(Content::Text(to_json(&cluster.$method($(&$chart,)? &request, &control).await?))) })
        }};
    }
    Ok(match method {
        "install" => work!(install, chart),
        "upgrade" => work!(upgrade, chart),
        "diffUpgrade" => work!(diff_upgrade, chart),
        "diffRevision" => work!(diff_revision),
        "render" => {
            let chart = needed(chart)?;
            let request = render_request(request, cluster.namespace())?;
            Box::pin(async move { cluster.render(&chart, &request, &control).await.map(Content::from) })
        }
        "rollback" => work!(rollback),
        "uninstall" => work!(uninstall),
        "test" => work!(test),
        "get" => work!(get),
        "history" => work!(history),
        "list" => work!(list),
        "status" => work!(status),
        "wait" => work!(wait),
        "drift" => work!(drift),
        "watchDrift" => work!(watch_drift),
        "endpoints" => work!(endpoints),
        "namespace" => reply(&cluster.namespace()),
        "refreshedTokens" => reply(&cluster.refreshed_tokens()),
        "setToken" => reply(&cluster.set_token(&read_request::<NewToken>(request)?.token)?),
        _ => return Err(unknown_method("a cluster", method)),
    })
}

/// None for a method that every cluster has.
fn prepare_in_memory(memory: &MemoryCluster, method: &str, request: &[u8]) -> Result<Option<Work>> {
    Ok(Some(match method {
        "put" => reply(&memory.put(read_request(request)?)?),
        "objects" => reply(&memory.objects(&read_request(request)?)?),
        "remove" => reply(&memory.remove(&read_request(request)?)?),
        "fail" => reply(&memory.fail(&read_request(request)?)?),
        "mend" => {
            memory.mend();
            reply(&())
        }
        _ => return Ok(None),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewToken {
    token: String,
}

/// The work of a method that has its answer at once.
fn reply(answer: &impl Serialize) -> Work {
    Box::pin(std::future::ready(Ok(Content::Text(to_json(answer)))))
}

/// As in every request to a cluster, no namespace means the cluster's.
fn render_request(json: &[u8], default_namespace: &str) -> Result<RenderRequest> {
    #[derive(Deserialize)]
    struct Named {
        namespace: Option<String>,
    }
    let mut request: RenderRequest = read_request(json)?;
    request.namespace = read_request::<Named>(json)?.namespace.unwrap_or_else(|| default_namespace.to_owned());
    Ok(request)
}
