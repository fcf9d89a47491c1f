//! The host that `package/src/host.ts` provides.

use charthouse::{Error, ErrorCode, Host, Result, Workspace};
use wasm_bindgen::prelude::*;

use crate::workspace::JsWorkspace;

#[wasm_bindgen]
extern "C" {
    pub type JsHost;

    #[wasm_bindgen(method, js_name = now)]
    fn milliseconds(this: &JsHost) -> f64;

    #[wasm_bindgen(method, js_name = fillRandom)]
    fn random(this: &JsHost, bytes: &mut [u8]);

    #[wasm_bindgen(method, catch, js_name = readFile)]
    fn file(this: &JsHost, path: &str) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(method, js_name = listFolder)]
    fn names(this: &JsHost, path: &str) -> Option<String>;

    #[wasm_bindgen(method, catch, js_name = readChartFile)]
    fn chart_file(this: &JsHost, folder: &str, path: &str) -> Result<Option<Vec<u8>>, JsValue>;

    #[wasm_bindgen(method, js_name = timeZone)]
    fn zone(this: &JsHost, name: &str) -> Option<Vec<u8>>;

    #[wasm_bindgen(method, js_name = localTimeZone)]
    fn local_zone(this: &JsHost) -> Option<Vec<u8>>;

    #[wasm_bindgen(method)]
    fn schema(this: &JsHost, url: &str) -> Option<Vec<u8>>;

    #[wasm_bindgen(method, js_name = workspace)]
    pub fn folders(this: &JsHost) -> Option<JsWorkspace>;

    #[wasm_bindgen(js_name = String)]
    pub fn describe(value: &JsValue) -> String;
}

impl Host for JsHost {
    fn now(&self) -> i128 {
        i128::from(self.milliseconds() as i64) * 1_000_000
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.random(bytes);
        Ok(())
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        self.file(path).map_err(|cause| Error::new(ErrorCode::Io, format!("cannot read {path}: {}", describe(&cause))))
    }

    fn list_folder(&self, path: &str) -> Option<Vec<String>> {
        Some(self.names(path)?.split('\0').map(str::to_owned).collect())
    }

    fn read_chart_file(&self, folder: &str, path: &str) -> Result<Option<Vec<u8>>> {
        self.chart_file(folder, path).map_err(|cause| Error::new(ErrorCode::InvalidChart, describe(&cause)))
    }

    fn workspace(&self) -> Option<&dyn Workspace> {
        self.folders().map(|_| self as &dyn Workspace)
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        self.zone(name)
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        self.local_zone()
    }

    fn fetch_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.schema(url))
    }
}
