//! Kubeconfig files, read as Helm reads them. kube's own reader takes an empty string for a value, quotes credentials
//! in its errors, and panics on UTF-16 that is cut short.

use std::path::{Path, PathBuf};
use std::{env, fs};

use charthouse_model::release::Kubeconfig;
use charthouse_model::{Error, ErrorCode, Limits, Result};
use charthouse_value::{Heap, yaml};
use serde_json::{Value, json};

use super::{items, text};

/// The lists of a file, and the key under which each entry has its settings.
const SECTIONS: [(&str, &str); 3] = [("clusters", "cluster"), ("users", "user"), ("contexts", "context")];
const FILE_NAMES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/// One context, with the settings of its cluster and its user. Those that are empty are left out.
#[derive(Default)]
pub(super) struct Context {
    pub cluster: Value,
    pub user: Value,
    pub namespace: Option<String>,
}

/// Several files, of which the first to set something wins.
#[derive(Default)]
pub(super) struct Files {
    contents: Vec<Value>,
    names: Vec<String>,
}

impl Files {
    pub fn load(source: &Kubeconfig) -> Result<Self> {
        let mut files = Self::default();
        match source {
            Kubeconfig::Text(text) => files.add("the kubeconfig", text.as_bytes(), Path::new(""))?,
            Kubeconfig::Path(path) => files.read(Path::new(path))?,
            Kubeconfig::InCluster => {}
            // As kubectl does, skips those that do not exist.
            _ => default_paths().iter().filter(|path| path.exists()).try_for_each(|path| files.read(path))?,
        }
        Ok(files)
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let name = format!("the kubeconfig {}", path.display());
        let unreadable = |error| invalid(format!("cannot read {name}: {error}"));
        let absolute = std::path::absolute(path).map_err(unreadable)?;
        self.add(&name, &fs::read(path).map_err(unreadable)?, absolute.parent().unwrap_or(&absolute))
    }

    fn add(&mut self, name: &str, bytes: &[u8], folder: &Path) -> Result<()> {
        let mut content = parse(bytes).map_err(|why| invalid(format!("cannot use {name}: {why}")))?;
        for (list, key) in SECTIONS {
            let entries = content.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
            entries.filter_map(|entry| entry.get_mut(key)).for_each(|settings| tidy(settings, folder));
        }
        self.contents.push(content);
        self.names.push(name.to_owned());
        Ok(())
    }

    /// The context of this name, or else the current one. None if there is neither.
    pub fn context(&self, name: Option<&str>) -> Result<Option<Context>> {
        let current = self.contents.iter().map(|content| text(&content["current-context"]));
        let Some(name) = name.into_iter().chain(current).find(|name| !name.is_empty()) else { return Ok(None) };
        let missing = |what: String| invalid(format!("{what} does not exist in {}", self.describe()));
        let context = self.find("contexts", "context", name).ok_or_else(|| missing(format!("context {name:?}")))?;
        let [cluster, user] = ["cluster", "user"].map(|key| text(&context[key]));
        let settings = |list, key, name: &str| match self.find(list, key, name) {
            Some(settings) if settings.is_object() => Ok(settings.clone()),
            // Helm goes on without credentials, which may still come from a flag or not be needed.
            None if key == "cluster" && !name.is_empty() => Err(missing(format!("cluster {name:?}"))),
            _ => Ok(json!({})),
        };
        Ok(Some(Context {
            cluster: settings("clusters", "cluster", cluster)?,
            user: settings("users", "user", user)?,
            namespace: context["namespace"].as_str().map(str::to_owned),
        }))
    }

    /// Why these files lead to no cluster, when no context is chosen.
    pub fn lack(&self) -> Error {
        invalid(match &self.contents[..] {
            [] => "no kubeconfig: set KUBECONFIG to a file that exists, or create ~/.kube/config".to_owned(),
            contents if contents.iter().all(Value::is_null) => format!("{} is empty", self.describe()),
            _ => format!("{} sets no current-context, and no context was chosen", self.describe()),
        })
    }

    fn describe(&self) -> String {
        if self.names.is_empty() { "any kubeconfig, as none was found".to_owned() } else { self.names.join(" or ") }
    }

    fn find(&self, list: &str, key: &str, name: &str) -> Option<&Value> {
        let mut entries = self.contents.iter().flat_map(|content| items(&content[list]));
        entries.find(|entry| entry["name"] == name).map(|entry| &entry[key])
    }
}

fn default_paths() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty()) {
        Some(paths) => env::split_paths(&paths).collect(),
        None => env::home_dir().map(|home| home.join(".kube").join("config")).into_iter().collect(),
    }
}

/// The reason for a refusal quotes nothing, as the text holds credentials.
fn parse(bytes: &[u8]) -> Result<Value, String> {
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
    match SECTIONS.iter().find(|(list, _)| !content[list].is_array() && !content[list].is_null()) {
        Some((list, _)) => Err(format!("{list} must be a list")),
        None => Ok(content),
    }
}

/// Go takes an empty value for none and skips line breaks in base64. Paths are relative to the file.
fn tidy(settings: &mut Value, folder: &Path) {
    let Some(fields) = settings.as_object_mut() else { return };
    fields.retain(|_, value| !value.is_null() && value != "");
    for (name, value) in fields {
        let resolved = |path: &str| Value::from(folder.join(path).to_string_lossy());
        match value {
            Value::String(data) if name.ends_with("-data") => data.retain(|letter| !letter.is_ascii_whitespace()),
            Value::String(path) if FILE_NAMES.contains(&name.as_str()) => *value = resolved(path),
            Value::Object(exec) if name == "exec" => {
                if let Some(command) = exec.get_mut("command").filter(|name| text(name).contains(['/', '\\'])) {
                    *command = resolved(text(command));
                }
            }
            _ => {}
        }
    }
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidKubeconfig, message)
}
