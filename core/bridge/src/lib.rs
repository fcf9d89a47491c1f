//! The API as named methods that take and give JSON. The C ABI and wasm both pass their calls on to this crate, so a
//! method added here reaches every language.
//!
//! An empty request stands for `{}`. Work that walks values recurses, up to [`Limits::MAX_VALUE_DEPTH`] levels.
//!
//! [`Limits::MAX_VALUE_DEPTH`]: charthouse::Limits::MAX_VALUE_DEPTH

// WebAssembly has one thread, so the npm package loops over `render`.
#[cfg(not(target_family = "wasm"))]
mod batch;
mod diff;
mod json;
mod load;
mod reply;

use charthouse::{Chart, Error, ErrorCode, Host, Rendered, Result};
use serde::{Deserialize, Serialize};

#[cfg(not(target_family = "wasm"))]
pub use self::batch::render_many;
pub use self::json::{read_request, to_json};
pub use self::load::{from_archive, from_files};
pub use self::reply::Reply;

/// Calls a method that needs no chart. `data` holds bytes that would be costly or lossy in JSON.
pub fn call(method: &str, request: &[u8], data: &[u8]) -> Result<Reply> {
    match method {
        "version" => answer(request, || {
            Ok(serde_json::json!({ "version": charthouse::VERSION, "helmVersion": charthouse::HELM_VERSION }))
        }),
        "parseObjects" => {
            let ParseObjects { source } = read_request(request)?;
            reply(&charthouse::parse_objects(&source, data)?)
        }
        "diffManifests" => reply(&diff::manifests(read_request(request)?)?),
        _ => Err(unknown_method("the library", method)),
    }
}

/// Calls a method of a chart.
pub fn call_chart(chart: &Chart, method: &str, request: &[u8], host: &dyn Host) -> Result<Reply> {
    match method {
        "render" => chart.render_with(&read_request(request)?, host).map(Reply::Rendered),
        #[cfg(not(target_family = "wasm"))]
        "renderMany" => render_many(chart, request, host, charthouse::BatchControl::new()),
        "renderFiles" => reply(&chart.render_files_with(&read_request(request)?, host)?),
        "diff" => reply(&diff::chart(chart, read_request(request)?, host)?),
        "diffBase" => reply(&diff::base(chart, &read_request(request)?, host)?),
        "lint" => reply(&chart.lint_with(&read_request(request)?, host)?),
        "unitTest" => unit_test(chart, request, host),
        "sourceMap" => reply(&chart.source_map_with(&read_request(request)?, host)?),
        #[cfg(not(target_family = "wasm"))]
        "pickledSourceTable" => Ok(Reply::pickle(&chart.source_table(&read_request(request)?, host)?)),
        "metadata" => answer(request, || Ok(chart.metadata())),
        "defaultValues" => answer(request, || chart.default_values()),
        "defaultValuesYaml" => answer(request, || Ok(chart.default_values_yaml())),
        "schema" => answer(request, || Ok(chart.schema())),
        "readme" => answer(request, || Ok(chart.readme())),
        _ => Err(unknown_method("a chart", method)),
    }
}

// The wasm build moves what only this reaches into a module of its own, so it must stay a function.
#[inline(never)]
fn unit_test(chart: &Chart, request: &[u8], host: &dyn Host) -> Result<Reply> {
    reply(&chart.unit_test_with(&read_request(request)?, host)?)
}

/// Calls a method of a render.
pub fn call_rendered(rendered: &Rendered, method: &str, request: &[u8]) -> Result<Reply> {
    match method {
        "objects" => {
            let NoOptions {} = read_request(request)?;
            rendered.write_objects(|objects| Reply::Json(to_json(objects)))
        }
        #[cfg(not(target_family = "wasm"))]
        "pickledObjects" => rendered.write_objects(|objects| Reply::pickle(objects)),
        "hooks" => answer(request, || rendered.hooks()),
        "crds" => answer(request, || rendered.crds()),
        "checksum" => answer(request, || Ok(rendered.checksum())),
        "notes" => answer(request, || Ok(rendered.notes())),
        "warnings" => answer(request, || Ok(rendered.warnings())),
        _ => Err(unknown_method("a render", method)),
    }
}

/// The error for a method that `owner`, such as "a chart", lacks.
pub fn unknown_method(owner: &str, method: &str) -> Error {
    Error::new(ErrorCode::InvalidRequest, format!("{owner} has no method {method:?}"))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ParseObjects {
    source: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoOptions {}

/// Answers a method that takes no options. It refuses any, so that it can gain some later.
fn answer<T: Serialize>(request: &[u8], method: impl FnOnce() -> Result<T>) -> Result<Reply> {
    let NoOptions {} = read_request(request)?;
    reply(&method()?)
}

fn reply(value: &impl Serialize) -> Result<Reply> {
    Ok(Reply::Json(to_json(value)))
}
