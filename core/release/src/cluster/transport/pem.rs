//! A certificate or a key of a kubeconfig, which has each in base64 or in a file.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::Result;

use super::kubeconfig_text::invalid;

pub(super) enum Pem {
    Text(Vec<u8>),
    File { field: &'static str, path: String },
}

impl Pem {
    /// `data` is the value of `FIELD-data`, and wins over the `path` in `FIELD`.
    pub fn of(field: &'static str, data: Option<&str>, path: Option<&str>) -> Result<Option<Self>> {
        if let Some(data) = data {
            let text = BASE64_STANDARD.decode(data.split_ascii_whitespace().collect::<String>());
            return Ok(Some(Self::Text(text.map_err(|_| invalid(format!("{field}-data is not base64")))?)));
        }
        let Some(path) = path else { return Ok(None) };
        let file = Self::File { field, path: path.to_owned() };
        // A pipe can be read only once.
        Ok(Some(if Path::new(path).is_file() { file } else { Self::Text(file.read()?) }))
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::File { field, path } => fs::read(path).map_err(|error| {
                // People paste a key into the field that takes its file's name.
                let shown =
                    if path.len() > 1024 || path.contains("LS0tLS1") || path.contains("-----") { "file" } else { path };
                invalid(format!("cannot read the {field} {shown}: {error}"))
            }),
        }
    }
}
