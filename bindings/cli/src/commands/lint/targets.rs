//! The charts that lint's arguments stand for: a chart, a folder of charts, or a file of a chart.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(Default)]
pub struct Targets {
    /// Each once, as it is to be loaded.
    pub charts: Vec<String>,
    /// The files that no chart holds.
    pub strays: Vec<String>,
}

impl Targets {
    pub fn find(arguments: impl Iterator<Item = String>) -> Self {
        let mut targets = Self::default();
        let mut seen = HashSet::new();
        for argument in arguments {
            let charts = match charts_of(Path::new(&argument)) {
                Some(folders) => folders.iter().map(|folder| folder.to_string_lossy().into_owned()).collect(),
                None => vec![argument.clone()],
            };
            targets.strays.extend(charts.is_empty().then_some(argument));
            let identity = |chart: &String| fs::canonicalize(chart).unwrap_or_else(|_| chart.into());
            targets.charts.extend(charts.into_iter().filter(|chart| seen.insert(identity(chart))));
        }
        targets
    }
}

fn is_chart(folder: &Path) -> bool {
    folder.join("Chart.yaml").exists()
}

/// None where loading has to say what the argument is.
fn charts_of(path: &Path) -> Option<Vec<PathBuf>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() && !is_chart(path) => {
            let below = Some(charts_below(path)).filter(|charts| !charts.is_empty());
            below.or_else(|| Some(vec![chart_around(path)?]))
        }
        Ok(metadata) if metadata.is_file() && !is_archive(path) => Some(Vec::from_iter(chart_around(path.parent()?))),
        // A list of changed files has those that were deleted, too.
        Err(_) if path.extension().is_some() && !is_archive(path) => {
            let folder = path.ancestors().skip(1).find(|folder| folder.is_dir())?;
            Some(vec![chart_around(folder)?])
        }
        _ => None,
    }
}

fn is_archive(path: &Path) -> bool {
    let mut start = [0; 2];
    path.extension()
        .is_some_and(|extension| ["tgz", "gz", "tar"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
        || (File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == GZIP)
}

/// The outermost ones, in order. A link is followed only if it leads straight to a chart.
fn charts_below(root: &Path) -> Vec<PathBuf> {
    let mut charts = Vec::new();
    let mut unread = vec![root.to_owned()];
    while let Some(folder) = unread.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
                continue;
            }
            if is_chart(&entry.path()) {
                charts.push(entry.path());
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                unread.push(entry.path());
            }
        }
    }
    charts.sort();
    charts
}

/// The chart that holds a folder. A subchart is linted through its parent, whose helpers and values it may need.
fn chart_around(folder: &Path) -> Option<PathBuf> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let absolute = fs::canonicalize(folder).ok()?;
    let above: Vec<&Path> = absolute.ancestors().collect();
    let mut steps = above.iter().position(|folder| is_chart(folder))?;
    while above.get(steps + 2).is_some_and(|parent| is_chart(parent) && above[steps + 1].ends_with("charts")) {
        steps += 2;
    }
    // It is named as the argument names it, unless a link is in the way.
    let mut named = folder.to_owned();
    for _ in 0..steps {
        if named.file_name().is_none() || !named.pop() {
            named.push("..");
        }
    }
    let named = if named.as_os_str().is_empty() { ".".into() } else { named };
    Some(if fs::canonicalize(&named).is_ok_and(|real| real == above[steps]) { named } else { above[steps].to_owned() })
}
