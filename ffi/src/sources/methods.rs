//! The methods of sources, by name.

use std::sync::Arc;

use charthouse::source::{Archive, Control, Sources};
use charthouse::{Chart, Result};
use charthouse_bridge::{read_request, to_json, unknown_method};
use serde::{Deserialize, Serialize};

use crate::boundary::invalid;
use crate::chart::CharthouseChart;
use crate::operation::Work;
use crate::result::Content;

pub fn prepare(sources: Sources, method: &str, request: &[u8], chart: Option<Chart>, control: Control) -> Result<Work> {
    macro_rules! work {
        ($method:ident, $reply:expr) => {{
            let request = read_request(request)?;
            Box::pin(async move { sources.$method(&request, &control).await.map($reply) })
        }};
        // Rust takes one argument, which is the request's only field.
        ($method:ident($field:ident: $kind:ty)) => {{
            #[derive(Default, Deserialize)]
            #[serde(default, deny_unknown_fields)]
            struct Request {
                $field: $kind,
            }
            let Request { $field } = read_request(request)?;
            Box::pin(async move { sources.$method(&$field, &control).await.map(json) })
        }};
    }
    Ok(match method {
        "load" => work!(load, Content::from),
        "pull" => work!(pull, archive),
        "push" => work!(push, json),
        "package" => work!(package, archive),
        "verify" => work!(verify, archive),
        "writeIndex" => work!(write_index, json),
        "search" => work!(search, json),
        "addRepository" => work!(add_repository, json),
        "removeRepository" => work!(remove_repository(name: String)),
        "updateRepositories" => work!(update_repositories(names: Vec<String>)),
        "listRepositories" => {
            let NoOptions {} = read_request(request)?;
            Box::pin(async move { sources.list_repositories().map(json) })
        }
        "login" => work!(login, json),
        "logout" => work!(logout(host: String)),
        "updateDependencies" => work!(update_dependencies, json),
        "buildDependencies" => work!(build_dependencies, json),
        "listDependencies" => work!(list_dependencies(path: String)),
        "allowFetching" => {
            let NoOptions {} = read_request(request)?;
            let chart = chart.ok_or_else(|| invalid(format!("{method} needs a chart")))?;
            Box::pin(async move { Ok(Content::Chart(CharthouseChart { chart, host: sources.host() })) })
        }
        _ => return Err(unknown_method("a set of sources", method)),
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoOptions {}

fn json(reply: impl Serialize) -> Content {
    Content::Text(to_json(&reply))
}

fn archive(archive: Archive) -> Content {
    Content::Archive { json: to_json(&archive), bytes: Arc::new(archive.bytes) }
}
