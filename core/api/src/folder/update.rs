//! What a reader sees of a `dependency update` that is running, or was killed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use charthouse_chart::journal::{self, Entry};

/// How far updates of a chart have got. While this stays equal, the chart's dependencies are the same.
#[derive(PartialEq)]
pub struct Progress {
    chart: PathBuf,
    charts: Option<Stamp>,
    /// The names in the journal, if there is one.
    journal: Option<Vec<String>>,
}

impl Progress {
    pub fn of(chart: &Path) -> Self {
        let charts = stamp(&chart.join("charts"));
        let journal = charts.and_then(|_| names_in(&chart.join("charts").join(journal::FOLDER)));
        Self { chart: chart.to_owned(), charts, journal }
    }

    pub fn is_current(&self) -> bool {
        Self::of(&self.chart) == *self
    }

    /// The paths in the chart that a ready journal replaces, each with the file that stands for it, if one does.
    pub fn replacements(&self) -> Vec<(String, Option<PathBuf>)> {
        let Some(names) = &self.journal else { return Vec::new() };
        let folder = self.chart.join("charts").join(journal::FOLDER);
        let ready = modified(&folder.join(journal::READY));
        if !journal::is_in_force(ready, |lock| modified(&self.chart.join(lock))) {
            return Vec::new();
        }
        let replacement = |entry| match entry {
            Entry::Lock(name) => (name.to_owned(), Some(folder.join(name))),
            Entry::Archive(name) => (format!("charts/{name}"), Some(folder.join(name))),
            Entry::Obsolete(name) => (format!("charts/{name}"), None),
        };
        names.iter().filter_map(|name| Entry::named(name)).map(replacement).collect()
    }
}

/// When a folder last changed, and which it is: an update exchanges two.
type Stamp = (Option<SystemTime>, u64);

fn stamp(folder: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(folder).ok()?;
    #[cfg(unix)]
    let identity = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let identity = 0;
    Some((metadata.modified().ok(), identity))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// None unless it is a folder, and not a link to one.
fn names_in(folder: &Path) -> Option<Vec<String>> {
    let entries = fs::symlink_metadata(folder).ok()?.is_dir().then(|| fs::read_dir(folder))?.ok()?;
    Some(entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect())
}
