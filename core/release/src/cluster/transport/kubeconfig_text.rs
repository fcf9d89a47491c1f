//! The text of one kubeconfig: where it comes from, and its YAML.

use std::path::PathBuf;

use charthouse_model::{Error, ErrorCode, Limits, Result};
use charthouse_value::{Heap, yaml};
use serde_json::Value;

#[derive(Clone)]
pub(crate) enum KubeconfigOrigin {
    /// An absolute path.
    File(PathBuf),
    Pipe,
    Text(String),
}

/// The reason for a refusal quotes nothing, as the text holds credentials.
pub(super) fn parse(bytes: &[u8]) -> Result<Value, String> {
    let content = match serde_json::from_slice(bytes) {
        Ok(content) => content,
        Err(_) => {
            let heap = Heap::new(Limits::default());
            let value = yaml::read_object(&heap, bytes).map_err(|error| match bytes.contains(&0) {
                true => format!("{}; save it as UTF-8", error.fault),
                false => {
                    let line = 1 + bytes.iter().take(error.offset).filter(|&&byte| byte == b'\n').count();
                    format!("line {line}: {}", error.fault)
                }
            })?;
            value.to_json(&heap).map_err(|fault| fault.to_string())?
        }
    };
    if !content.is_object() && !content.is_null() {
        return Err("it is not a YAML map; is it still encoded in base64?".to_owned());
    }
    if content["kind"].as_str().is_some_and(|kind| !matches!(kind, "" | "Config")) {
        return Err("its kind is not Config".to_owned());
    }
    match ["clusters", "users", "contexts"].iter().find(|list| !content[list].is_array() && !content[list].is_null()) {
        Some(list) => Err(format!("{list} must be a list")),
        None => Ok(content),
    }
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidKubeconfig, message)
}
