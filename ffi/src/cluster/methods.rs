//! The methods of a cluster, by name.

use charthouse::release::{Cluster, Control};
use charthouse::{Chart, RenderRequest, Result};
use charthouse_bridge::{read_request, to_json, unknown_method};
use serde::Deserialize;

use crate::boundary::invalid;
use crate::operation::Work;
use crate::result::Outcome;

pub fn prepare(cluster: Cluster, method: &str, request: &[u8], chart: Option<Chart>, control: Control) -> Result<Work> {
    let needed = |chart: Option<Chart>| chart.ok_or_else(|| invalid(format!("{method} needs a chart")));
    macro_rules! work {
        ($method:ident $(, $chart:ident)?) => {{
            $(let $chart = needed($chart)?;)?
            let request = read_request(request)?;
            Box::pin(async move { Ok(Outcome::Text(to_json(&cluster.$method($(&$chart,)? &request, &control).await?))) })
        }};
    }
    Ok(match method {
        "install" => work!(install, chart),
        "upgrade" => work!(upgrade, chart),
        "diffUpgrade" => work!(diff_upgrade, chart),
        "diffRevision" => work!(diff_revision),
        "render" => {
            let (chart, request) = (needed(chart)?, render_request(request, cluster.namespace())?);
            Box::pin(async move { cluster.render(&chart, &request, &control).await.map(Outcome::from) })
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
        "namespace" => Box::pin(async move { Ok(Outcome::Text(to_json(&cluster.namespace()))) }),
        "refreshedTokens" => Box::pin(async move { Ok(Outcome::Text(to_json(&cluster.refreshed_tokens()))) }),
        _ => return Err(unknown_method("a cluster", method)),
    })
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
