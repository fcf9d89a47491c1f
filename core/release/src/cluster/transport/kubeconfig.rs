//! Kubeconfig files, read as Helm reads them, into kube's types.
//!
//! kube's own reader takes an empty string for a value, quotes credentials in its errors, panics on UTF-16 that is cut
//! short, and forgets which file a user came from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use charthouse_model::release::Kubeconfig;
use charthouse_model::{Error, Result};
use kube::config::{AuthInfo, Cluster};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::kubeconfig_text::{KubeconfigOrigin, invalid, parse};
use super::token_store::TokenStore;
use crate::json::{items, text};

/// One context, with the settings of its cluster and its user. Those that are empty are left out.
#[derive(Default)]
pub(crate) struct Context {
    pub cluster: Cluster,
    pub user: AuthInfo,
    pub namespace: Option<String>,
    /// Where the user is defined.
    pub token_store: Option<TokenStore>,
}

/// What a context says. kube's type refuses one without a cluster, which `--kube-apiserver` can stand in for.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Names {
    cluster: String,
    user: String,
    namespace: Option<String>,
}

pub(super) struct File {
    name: String,
    origin: KubeconfigOrigin,
    /// What its paths are relative to.
    folder: PathBuf,
    content: Value,
}

/// Several files, of which the first to set something wins.
#[derive(Default)]
pub(crate) struct KubeconfigFiles(Vec<File>);

impl File {
    fn read(path: &Path) -> Result<Self> {
        let name = format!("the kubeconfig {}", path.display());
        let unreadable = |error| invalid(format!("cannot read {name}: {error}"));
        let path = std::path::absolute(path).map_err(unreadable)?;
        let bytes = fs::read(&path).map_err(unreadable)?;
        let folder = path.parent().unwrap_or(&path).to_owned();
        Self::new(
            name,
            &bytes,
            if path.is_file() { KubeconfigOrigin::File(path) } else { KubeconfigOrigin::Pipe },
            folder,
        )
    }

    fn new(name: String, bytes: &[u8], origin: KubeconfigOrigin, folder: PathBuf) -> Result<Self> {
        let content = parse(bytes).map_err(|why| invalid(format!("cannot use {name}: {why}")))?;
        Ok(Self { name, origin, folder, content })
    }

    fn resolve<'p>(&self, paths: impl IntoIterator<Item = &'p mut Option<String>>) {
        for path in paths.into_iter().flatten() {
            *path = self.folder.join(&path).to_string_lossy().into_owned();
        }
    }
}

impl KubeconfigFiles {
    pub fn load(source: &Kubeconfig) -> Result<Self> {
        Ok(Self(match source {
            Kubeconfig::Text(text) => {
                vec![File::new(
                    "the kubeconfig".into(),
                    text.as_bytes(),
                    KubeconfigOrigin::Text(text.clone()),
                    PathBuf::new(),
                )?]
            }
            Kubeconfig::Path(path) => vec![File::read(Path::new(path))?],
            Kubeconfig::InCluster => Vec::new(),
            // As kubectl does, skips those that do not exist.
            _ => default_paths()
                .iter()
                .filter(|path| path.exists())
                .map(|path| File::read(path))
                .collect::<Result<_>>()?,
        }))
    }

    /// The context of this name, or else the current one. None if there is neither.
    pub fn context(&self, name: Option<&str>) -> Result<Option<Context>> {
        let current = self.0.iter().map(|file| text(&file.content["current-context"]));
        let Some(name) = name.into_iter().chain(current).find(|name| !name.is_empty()) else { return Ok(None) };
        let missing = |what: String| invalid(format!("{what} does not exist in {}", self.describe()));
        let (names, _) = self.find::<Names>("context", name)?.ok_or_else(|| missing(format!("context {name:?}")))?;
        let mut context = Context { namespace: names.namespace, ..Context::default() };
        if let Some((mut cluster, file)) = self.find::<Cluster>("cluster", &names.cluster)? {
            file.resolve([&mut cluster.certificate_authority]);
            context.cluster = cluster;
        } else if !names.cluster.is_empty() {
            return Err(missing(format!("cluster {:?}", names.cluster)));
        }
        // Helm goes on without credentials, which may still come from a flag or not be needed.
        if let Some((mut user, file)) = self.find::<AuthInfo>("user", &names.user)? {
            file.resolve([&mut user.client_certificate, &mut user.client_key, &mut user.token_file]);
            // A bare name is looked up in PATH.
            let command = user.exec.as_mut().map(|exec| &mut exec.command);
            file.resolve(command.filter(|command| command.as_ref().is_some_and(|name| name.contains(['/', '\\']))));
            context.user = user;
            context.token_store = Some(TokenStore { origin: file.origin.clone(), user: names.user });
        }
        Ok(Some(context))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Why these files lead to no cluster, when no context is chosen.
    pub fn lack(&self) -> Error {
        invalid(match &self.0[..] {
            [] => "no kubeconfig: set KUBECONFIG to a file that exists, or create ~/.kube/config".to_owned(),
            files if files.iter().all(|file| file.content.is_null()) => format!("{} is empty", self.describe()),
            _ => format!("{} sets no current-context, and no context was chosen", self.describe()),
        })
    }

    fn describe(&self) -> String {
        let names: Vec<&str> = self.0.iter().map(|file| file.name.as_str()).collect();
        if names.is_empty() { "any kubeconfig, as none was found".to_owned() } else { names.join(" or ") }
    }

    /// The settings of the first cluster, user or context of a name.
    fn find<T: DeserializeOwned>(&self, kind: &str, name: &str) -> Result<Option<(T, &File)>> {
        let list = format!("{kind}s");
        let mut entries =
            self.0.iter().flat_map(|file| items(&file.content[&list]).iter().map(move |entry| (entry, file)));
        let Some((entry, file)) = entries.find(|(entry, _)| entry["name"] == name) else { return Ok(None) };
        let mut settings = Value::Object(entry[kind].as_object().cloned().unwrap_or_default());
        drop_empty_fields(&mut settings);
        // The reader's own message would quote the value.
        let settings = serde_path_to_error::deserialize(settings).map_err(|error| {
            let place = format!("{} of the {kind} {name:?} in {}", error.path(), file.name);
            invalid(format!("{place} has the wrong type or an unknown value; quote text that looks like a number"))
        })?;
        Ok(Some((settings, file)))
    }
}

fn default_paths() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty()) {
        Some(paths) => env::split_paths(&paths).collect(),
        None => charthouse_os::default_kubeconfig().into_iter().collect(),
    }
}

/// Go takes an empty value for none. An extension is another program's, and stays as it is.
fn drop_empty_fields(settings: &mut Value) {
    match settings {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null() && value != "");
            fields.iter_mut().filter(|(name, _)| *name != "extensions").for_each(|(_, value)| drop_empty_fields(value));
        }
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fields),
        _ => {}
    }
}
