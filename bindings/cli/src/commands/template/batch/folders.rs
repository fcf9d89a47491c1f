//! Keeps the releases of a batch apart within `--output-dir`.

use std::path::{Path, PathBuf};

use charthouse::{Error, ErrorCode, Rendered, Result};

use super::release::Release;
use crate::flags::usage;

/// The folder of each release, if there is a `root`. It fails before anything is written if two would share files.
pub fn assign(root: Option<&str>, releases: &[Release], default_namespace: &str) -> Result<Vec<Option<String>>> {
    let Some(root) = root else { return Ok(vec![None; releases.len()]) };
    let mut folders = Vec::new();
    let mut claims = Vec::new();
    for release in releases {
        let within = folder_of(release, default_namespace)?;
        // macOS and Windows take names that differ only in case for the same.
        claims.extend(within.iter().map(|within| (PathBuf::from(within.to_lowercase()), release)));
        folders.push(within.map(|within| Path::new(root).join(within).display().to_string()));
    }
    // Paths sort by their parts, so a folder stands right before the first that is in it.
    claims.sort_by(|(one, _), (other, _)| one.cmp(other));
    match claims.array_windows().find(|[(outer, _), (inner, _)]| inner.starts_with(outer)) {
        Some([(folder, one), (_, other)]) => Err(usage(format!(
            "{one} and {other} would both write to {}: list them in --releases with an outputDir each",
            Path::new(root).join(folder).display()
        ))),
        None => Ok(folders),
    }
}

/// None for a chart that did not load, and so writes nothing.
fn folder_of(release: &Release, default_namespace: &str) -> Result<Option<String>> {
    let Some(name) = &release.name else { return Ok(None) };
    let namespace = release.namespace.as_deref().unwrap_or(default_namespace);
    let folder = release.folder.as_deref().map(|folder| folder.trim_end_matches('/').to_owned());
    let folder = folder.unwrap_or_else(|| format!("{namespace}/{name}"));
    if !leads_down(&folder) {
        return Err(usage(format!("{release}: its folder {folder:?} must be a plain path within --output-dir")));
    }
    Ok(Some(folder))
}

/// A chart chooses the paths of its documents, and must not reach the folder of another release.
pub fn check_stays_within(rendered: &Rendered) -> Result<()> {
    match rendered.documents().find(|document| document.source.split('/').any(|name| name == "..")) {
        Some(document) => {
            Err(Error::new(ErrorCode::InvalidChart, format!("{} leads out of the release's folder", document.source)))
        }
        None => Ok(()),
    }
}

fn leads_down(path: &str) -> bool {
    path.split('/').all(|name| !matches!(name, "" | "." | "..")) && charthouse_os::check_relative_path(path).is_ok()
}
