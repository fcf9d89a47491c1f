//! Where a link in a chart's folder may lead.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::read_at_most;
use crate::{Error, ErrorCode, Result};

const GIT: &str = ".git";
const LONGEST_GIT_FILE: u64 = 8 << 10;

/// The chart's folder and the Git work tree that holds it, without Git's own files. No path here has a link in it.
pub struct Bounds {
    chart: PathBuf,
    work_tree: Option<PathBuf>,
    /// Git's folder, which need not be named `.git`.
    repository: Option<PathBuf>,
}

impl Bounds {
    pub fn of(chart: &Path) -> io::Result<Self> {
        let chart = chart.canonicalize()?;
        let work_tree = chart.ancestors().find(|folder| folder.join(GIT).exists()).map(Path::to_owned);
        // A work tree may lie within its repository.
        let repository = work_tree.as_deref().and_then(repository_of).filter(|folder| !chart.starts_with(folder));
        Ok(Self { chart, work_tree, repository })
    }

    /// `target` is where `link` leads in the end.
    pub fn check(&self, link: &Path, target: &Path) -> Result<()> {
        let within = [Some(&self.chart), self.work_tree.as_ref()].into_iter().flatten();
        let place = match within.filter_map(|folder| target.strip_prefix(folder).ok()).next() {
            Some(inner) if inner.iter().any(|name| name.eq_ignore_ascii_case(GIT)) || self.is_gits(target) => {
                "among Git's own files"
            }
            Some(_) => return Ok(()),
            None if self.work_tree.is_some() => "outside the Git work tree that holds the chart",
            None => "outside the chart's folder",
        };
        let (link, target) = (link.display(), target.display());
        let advice = "to follow it, pass --allow-outside-links (allowOutsideLinks)";
        Err(Error::new(ErrorCode::InvalidChart, format!("{link} is a link to {target}, which is {place}; {advice}")))
    }

    /// Whether the entry of a folder that a link leads to is Git's, such as the `.git` of a submodule.
    pub fn hides(&self, entry: &Path) -> bool {
        entry.file_name().is_some_and(|name| name.eq_ignore_ascii_case(GIT))
            || entry.canonicalize().is_ok_and(|real| self.is_gits(&real) && !entry.is_symlink())
    }

    fn is_gits(&self, path: &Path) -> bool {
        self.repository.as_ref().is_some_and(|folder| path.starts_with(folder))
    }
}

/// In a submodule or a second work tree, `.git` is a file that names the folder.
fn repository_of(work_tree: &Path) -> Option<PathBuf> {
    let git = work_tree.join(GIT);
    if !fs::metadata(&git).ok()?.is_file() {
        return git.canonicalize().ok();
    }
    let text = String::from_utf8(read_at_most(&git, 0, LONGEST_GIT_FILE).ok()?).ok()?;
    work_tree.join(text.strip_prefix("gitdir:")?.trim()).canonicalize().ok()
}
