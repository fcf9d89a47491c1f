//! The methods of a cluster, by name.

use std::pin::Pin;

use charthouse::release::{Cluster, Control};
use charthouse::{Chart, Result};
use charthouse_bridge::{read_request, to_json, unknown_method};

use crate::boundary::invalid;

/// Work that gives JSON.
pub type Work = Pin<Box<dyn Future<Output = Result<String>> + Send>>;

pub fn prepare(cluster: Cluster, method: &str, request: &[u8], chart: Option<Chart>, control: Control) -> Result<Work> {
    macro_rules! work {
        ($method:ident $(, $chart:ident)?) => {{
            $(let $chart = $chart.ok_or_else(|| invalid(format!("{method} needs a chart")))?;)?
            let request = read_request(request)?;
            Box::pin(async move { Ok(to_json(&cluster.$method($(&$chart,)? &request, &control).await?)) })
        }};
    }
    Ok(match method {
        "install" => work!(install, chart),
        "upgrade" => work!(upgrade, chart),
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
        "namespace" => Box::pin(async move { Ok(to_json(&cluster.namespace())) }),
        _ => return Err(unknown_method("a cluster", method)),
    })
}
