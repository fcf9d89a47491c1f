//! The engine of the npm package: passes calls from `package/src/engine.ts` on to the bridge.
//!
//! A refusal is thrown as a string, the JSON of its error. Anything else that is thrown means that the instance is
//! broken, and the package starts another.
#![cfg(target_arch = "wasm32")]

mod host;
mod render;
mod secrets;
mod workspace;

use charthouse::{Chart, Error};
use charthouse_bridge::{self as bridge, Reply, to_json};
use wasm_bindgen::prelude::*;

use self::host::JsHost;
use self::render::Render;

type Thrown<T> = Result<T, String>;

fn throw(error: Error) -> String {
    to_json(&error)
}

#[wasm_bindgen(start)]
fn start() {
    // Only the place: a panic's message may quote values.
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(&panic.location().map_or_else(String::new, |place| format!("panic at {place}")))
    }));
}

/// What the module with Jinja is linked to.
#[wasm_bindgen(js_name = instanceExports)]
pub fn instance_exports() -> JsValue {
    wasm_bindgen::exports()
}

/// Calls a method that needs no chart.
#[wasm_bindgen]
pub fn call(method: &str, request: &[u8], data: &[u8]) -> Thrown<JsValue> {
    bridge::call(method, request, data).map(to_js).map_err(throw)
}

/// The text of JSON, or a [`Render`].
fn to_js(reply: Reply) -> JsValue {
    match reply {
        Reply::Json(json) => json.into(),
        Reply::Rendered(rendered) => Render::new(rendered).into(),
    }
}

#[wasm_bindgen]
pub struct LoadedChart(Chart);

#[wasm_bindgen]
impl LoadedChart {
    #[wasm_bindgen(js_name = fromArchive)]
    pub fn from_archive(options: &[u8], archive: &[u8]) -> Thrown<Self> {
        bridge::from_archive(options, archive).map(Self).map_err(throw)
    }

    #[wasm_bindgen(js_name = fromFiles)]
    pub fn from_files(index: &[u8], contents: &[u8]) -> Thrown<Self> {
        bridge::from_files(index, contents).map(Self).map_err(throw)
    }

    pub fn call(&self, method: &str, request: &[u8], host: &JsHost) -> Thrown<JsValue> {
        bridge::call_chart(&self.0, method, request, host).map(to_js).map_err(throw)
    }
}

/// Tells the reader of a folder what to leave unread, and when to stop.
#[wasm_bindgen]
pub struct FolderRules {
    rules: charthouse_chart::IgnoreRules,
    budget: charthouse_chart::SizeBudget,
}

#[wasm_bindgen]
impl FolderRules {
    #[wasm_bindgen(constructor)]
    pub fn new(helmignore: &[u8], limits: &[u8]) -> Thrown<Self> {
        let rules = charthouse_chart::IgnoreRules::new(helmignore).map_err(throw)?;
        Ok(Self { rules, budget: charthouse_chart::SizeBudget::new(bridge::read_request(limits).map_err(throw)?) })
    }

    /// Whether the chart holds this entry.
    pub fn admit(&mut self, path: &str, is_folder: bool, size: f64) -> Thrown<bool> {
        if self.rules.ignores(path, is_folder).map_err(throw)? {
            return Ok(false);
        }
        self.budget.admit(path, size as u64).map(|()| true).map_err(throw)
    }
}
