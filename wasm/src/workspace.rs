//! The folders and programs that `package/src/workspace.ts` provides in Node.

use charthouse::{Error, ErrorCode, FolderEntry, Result, Workspace};
use wasm_bindgen::prelude::*;

use crate::host::{JsHost, describe};

#[wasm_bindgen]
extern "C" {
    pub type JsWorkspace;

    #[wasm_bindgen(method, catch)]
    fn list(this: &JsWorkspace, folder: &str) -> Result<Vec<String>, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn read(this: &JsWorkspace, path: &str) -> Result<Option<Vec<u8>>, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn write(this: &JsWorkspace, path: &str, text: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    fn run(this: &JsWorkspace, program: &str, arguments: Vec<String>, input: &[u8]) -> Result<Vec<u8>, JsValue>;
}

impl JsHost {
    /// `verb` and `subject` say what has failed, if the call does.
    fn ask<T>(&self, verb: &str, subject: &str, call: impl FnOnce(JsWorkspace) -> Result<T, JsValue>) -> Result<T> {
        let code = if verb == "run" { ErrorCode::PostRendererFailed } else { ErrorCode::Io };
        let outcome = self.folders().ok_or_else(|| "only Node has files".into()).and_then(call);
        outcome.map_err(|cause| Error::new(code, format!("cannot {verb} {subject}: {}", describe(&cause))))
    }
}

impl Workspace for JsHost {
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        let names = self.ask("read", folder, |workspace| workspace.list(folder))?;
        Ok(names.iter().map(|name| FolderEntry::new(name.trim_end_matches('/'), name.ends_with('/'))).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.ask("read", path, |workspace| workspace.read(path))
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        self.ask("write", path, |workspace| workspace.write(path, text))
    }

    fn run(&self, program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
        self.ask("run", program, |workspace| workspace.run(program, arguments, input))
    }
}
