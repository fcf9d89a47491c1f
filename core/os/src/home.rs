//! The user's home folder, as Kubernetes' client finds it.

use std::env;
use std::path::{Path, PathBuf};

pub fn home() -> Option<PathBuf> {
    if !cfg!(windows) {
        return env::home_dir();
    }
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let on_drive = variable("HOMEDRIVE").zip(variable("HOMEPATH")).map(|(mut drive, path)| {
        drive.push(path);
        drive
    });
    let [home, on_drive, profile] = [variable("HOME"), on_drive, variable("USERPROFILE")].map(|it| it.map(Into::into));
    choose(home, on_drive, profile)
}

pub fn default_kubeconfig() -> Option<PathBuf> {
    home().map(|home| kubeconfig_in(&home))
}

fn kubeconfig_in(home: &Path) -> PathBuf {
    home.join(".kube").join("config")
}

/// Windows has three candidates. One with a kubeconfig wins; among the others the profile comes before the drive.
fn choose(home: Option<PathBuf>, on_drive: Option<PathBuf>, profile: Option<PathBuf>) -> Option<PathBuf> {
    let configured = [&home, &on_drive, &profile].into_iter().flatten().find(|folder| kubeconfig_in(folder).exists());
    let unfitness = |folder: &&PathBuf| match folder.metadata() {
        Ok(found) if found.is_dir() && !found.permissions().readonly() => 0,
        Ok(_) => 1,
        Err(_) => 2,
    };
    configured.or_else(|| [&home, &profile, &on_drive].into_iter().flatten().min_by_key(unfitness)).cloned()
}
