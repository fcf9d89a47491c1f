//! Reads a chart from the file system.

pub mod beside;
mod links;
mod update;

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use charthouse_chart::{Chart, File, IgnoreRules, SizeBudget};

use self::links::Bounds;
use self::update::Progress;
use crate::system::io_error;
use crate::{Error, ErrorCode, LoadOptions, Result};

/// A folder is read again if an update of its dependencies came between.
const MOST_READINGS: usize = 1000;

pub fn load(path: &Path, options: &LoadOptions) -> Result<Chart> {
    let metadata = fs::metadata(path).map_err(|error| io_error(path, &error))?;
    if metadata.is_dir() {
        return charthouse_chart::from_files(read_folder(path, options)?, options);
    }
    // An archive within the limit is not much larger packed than unpacked.
    let longest = options.limits.chart_size.saturating_mul(2);
    let bytes = read_at_most(path, metadata.len().min(longest), longest).map_err(|error| io_error(path, &error))?;
    charthouse_chart::from_archive(&bytes, options).map_err(|mut error| {
        if error.diagnostics.is_empty() {
            error.message = format!("{}: {}", path.display(), error.message);
        }
        error
    })
}

fn read_at_most(path: &Path, expected: u64, longest: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(path)?, vec![0; expected as usize]);
    file.read_exact(&mut bytes)?;
    // A pipe states no size.
    file.take(longest - expected).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_folder(root: &Path, options: &LoadOptions) -> Result<Vec<File>> {
    // Say so before reading what may be a whole home folder.
    if options.metadata.is_none() && !root.join("Chart.yaml").exists() {
        return Err(Error::new(ErrorCode::InvalidChart, format!("{}: Chart.yaml is missing", root.display())));
    }
    for _ in 0..MOST_READINGS {
        let mut walk = Walk::new(root, options)?;
        let outcome = walk.run();
        if walk.updates.iter().all(Progress::is_current) {
            return outcome.map(|()| walk.files);
        }
    }
    Err(Error::new(ErrorCode::Io, format!("the dependencies of {} keep changing", root.display())))
}

struct Folder {
    location: PathBuf,
    /// Its path in the chart, with a final `/`.
    prefix: String,
    is_behind_link: bool,
}

struct Walk<'w> {
    root: &'w Path,
    options: &'w LoadOptions,
    rules: IgnoreRules,
    budget: SizeBudget,
    /// Found at the first link.
    bounds: Option<Bounds>,
    /// Of the chart and of each unpacked subchart, from before it was read.
    updates: Vec<Progress>,
    /// The paths for which an update's journal speaks.
    replaced: BTreeSet<String>,
    unread: Vec<Folder>,
    files: Vec<File>,
}

impl<'w> Walk<'w> {
    fn new(root: &'w Path, options: &'w LoadOptions) -> Result<Self> {
        let mut walk = Self {
            root,
            options,
            rules: IgnoreRules::new(b"")?,
            budget: SizeBudget::new(options.limits),
            bounds: None,
            updates: Vec::new(),
            replaced: BTreeSet::new(),
            unread: vec![Folder { location: root.to_owned(), prefix: String::new(), is_behind_link: false }],
            files: Vec::new(),
        };
        let path = root.join(".helmignore");
        if path.is_file() {
            if path.is_symlink() {
                walk.check_link(&path)?;
            }
            let text = read_at_most(&path, 0, options.limits.file_size).map_err(|error| io_error(&path, &error))?;
            walk.rules = IgnoreRules::new(&text)?;
        }
        Ok(walk)
    }

    fn run(&mut self) -> Result<()> {
        while let Some(folder) = self.unread.pop() {
            if folder.prefix.is_empty() || folder.prefix.rsplit('/').nth(2) == Some("charts") {
                self.read_journal(&folder)?;
            }
            let failed = |error| io_error(&folder.location, &error);
            for entry in fs::read_dir(&folder.location).map_err(failed)? {
                let entry = entry.map_err(failed)?;
                let path = format!("{}{}", folder.prefix, entry.file_name().to_string_lossy());
                if !self.replaced.contains(&path) {
                    self.visit(entry.path(), entry.metadata(), path, folder.is_behind_link)?;
                }
            }
        }
        Ok(())
    }

    fn read_journal(&mut self, chart: &Folder) -> Result<()> {
        let progress = Progress::of(&chart.location);
        let replacements = progress.replacements();
        self.updates.push(progress);
        for (path, location) in replacements {
            let path = format!("{}{path}", chart.prefix);
            self.replaced.insert(path.clone());
            if let Some(location) = location {
                // `charts` itself may be a link.
                self.check_link(&location)?;
                let metadata = fs::symlink_metadata(&location);
                self.visit(location, metadata, path, true)?;
            }
        }
        Ok(())
    }

    /// `own` is the metadata of the entry itself, which may be a link.
    fn visit(
        &mut self,
        location: PathBuf,
        own: io::Result<Metadata>,
        path: String,
        is_behind_link: bool,
    ) -> Result<()> {
        let failed = |error| io_error(&location, &error);
        let own = own.map_err(failed)?;
        let is_link = own.is_symlink();
        // Helm fails on a broken link even if it is ignored.
        let metadata = if is_link { fs::metadata(&location).map_err(failed)? } else { own };
        let is_hidden = is_behind_link && self.bounds.as_ref().is_some_and(|bounds| bounds.hides(&location));
        if is_hidden || self.rules.ignores(&path, metadata.is_dir())? {
            return Ok(());
        }
        if is_link {
            self.check_link(&location)?;
        }
        let refusal = |what| Err(Error::new(ErrorCode::InvalidChart, format!("{} {what}", location.display())));
        if metadata.is_dir() {
            if is_link && leads_back(&location).map_err(failed)? {
                return refusal("is a link to a folder that contains it");
            }
            self.budget.admit(&path, 0)?;
            self.unread.push(Folder { location, prefix: path + "/", is_behind_link: is_behind_link || is_link });
            Ok(())
        } else if metadata.is_file() {
            self.budget.admit(&path, metadata.len())?;
            let data = read_at_most(&location, metadata.len(), metadata.len()).map_err(failed)?;
            self.files.push(File { path, data: data.into() });
            Ok(())
        } else {
            refusal("is neither a file nor a folder")
        }
    }

    fn check_link(&mut self, link: &Path) -> Result<()> {
        if self.options.allow_outside_links {
            return Ok(());
        }
        let bounds = match &mut self.bounds {
            Some(bounds) => bounds,
            none => none.insert(Bounds::of(self.root).map_err(|error| io_error(self.root, &error))?),
        };
        bounds.check(link, &link.canonicalize().map_err(|error| io_error(link, &error))?)
    }
}

/// Whether following a link would reach it again. Helm's ignore rules may end such a loop, so only a second round
/// counts.
fn leads_back(link: &Path) -> io::Result<bool> {
    let target = link.canonicalize()?;
    let above = link.ancestors().skip(1).filter(|folder| folder.is_symlink());
    Ok(above.filter_map(|folder| folder.canonicalize().ok()).any(|earlier| earlier == target))
}
