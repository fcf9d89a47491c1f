//! Where Helm keeps its files.

use std::env;
use std::path::PathBuf;

use charthouse_model::source::SourceOptions;

/// Helm's folders and files, after the options and the environment have had their say.
pub struct Folders {
    pub cache_home: PathBuf,
    pub config_home: PathBuf,
    pub data_home: PathBuf,
    pub repository_config: PathBuf,
    pub repository_cache: PathBuf,
    pub registry_config: PathBuf,
    pub content_cache: PathBuf,
}

impl Folders {
    pub fn new(options: &SourceOptions) -> Self {
        let [cache, config, data] = platform_folders();
        let helm_home = |kind: &str, platform: PathBuf| {
            let shared = || variable(&format!("XDG_{kind}_HOME")).unwrap_or(platform).join("helm");
            variable(&format!("HELM_{kind}_HOME")).unwrap_or_else(shared)
        };
        let cache_home = helm_home("CACHE", cache);
        let config_home = helm_home("CONFIG", config);
        let choose = |given: &Option<String>, name, default| {
            given.as_ref().map(PathBuf::from).or_else(|| variable(name)).unwrap_or(default)
        };
        let SourceOptions { repository_config, repository_cache, registry_config, content_cache, .. } = options;
        Self {
            repository_config: choose(
                repository_config,
                "HELM_REPOSITORY_CONFIG",
                config_home.join("repositories.yaml"),
            ),
            repository_cache: choose(repository_cache, "HELM_REPOSITORY_CACHE", cache_home.join("repository")),
            registry_config: choose(
                registry_config,
                "HELM_REGISTRY_CONFIG",
                config_home.join("registry").join("config.json"),
            ),
            content_cache: choose(content_cache, "HELM_CONTENT_CACHE", cache_home.join("content")),
            data_home: helm_home("DATA", data),
            cache_home,
            config_home,
        }
    }
}

/// On Windows, Docker knows no home but the profile.
pub fn docker_config() -> PathBuf {
    variable("DOCKER_CONFIG").unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".docker")).join("config.json")
}

/// As in Helm, the keybox of GnuPG 2 counts only if the older file is not there.
pub fn default_keyring() -> PathBuf {
    let folder = variable("GNUPGHOME").unwrap_or_else(|| home().join(".gnupg"));
    let older = folder.join("pubring.gpg");
    let keybox = folder.join("pubring.kbx");
    if older.try_exists().is_ok_and(|exists| !exists) && keybox.exists() { keybox } else { older }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> PathBuf {
    charthouse_os::home().unwrap_or_default()
}

/// For caches, settings and data.
fn platform_folders() -> [PathBuf; 3] {
    if cfg!(windows) {
        ["TEMP", "APPDATA", "APPDATA"].map(|name| variable(name).unwrap_or_default())
    } else if cfg!(target_os = "macos") {
        ["Library/Caches", "Library/Preferences", "Library"].map(|folder| home().join(folder))
    } else {
        [".cache", ".config", ".local/share"].map(|folder| home().join(folder))
    }
}
