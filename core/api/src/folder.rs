//! Reads a chart from the file system.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use charthouse_chart::{Chart, File, IgnoreRules, SizeBudget};

use crate::system::io_error;
use crate::{Error, ErrorCode, LoadOptions, Result};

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
    let ignore_file = root.join(".helmignore");
    let rules = if ignore_file.is_file() {
        read_at_most(&ignore_file, 0, options.limits.file_size).map_err(|error| io_error(&ignore_file, &error))?
    } else {
        Vec::new()
    };
    let rules = IgnoreRules::new(&rules)?;
    let mut walk = Walk {
        rules,
        budget: SizeBudget::new(options.limits),
        files: Vec::new(),
        folders: vec![(root.to_owned(), String::new())],
    };
    while let Some((folder, prefix)) = walk.folders.pop() {
        for entry in fs::read_dir(&folder).map_err(|error| io_error(&folder, &error))? {
            walk.visit(&entry.map_err(|error| io_error(&folder, &error))?, &prefix)?;
        }
    }
    Ok(walk.files)
}

struct Walk {
    rules: IgnoreRules,
    budget: SizeBudget,
    files: Vec<File>,
    /// Those not read yet, each with its path in the chart and a final `/`.
    folders: Vec<(PathBuf, String)>,
}

impl Walk {
    fn visit(&mut self, entry: &fs::DirEntry, prefix: &str) -> Result<()> {
        let (location, path) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        let failed = |error| io_error(&location, &error);
        let is_link = entry.file_type().map_err(failed)?.is_symlink();
        // Helm follows a link wherever it leads, and fails on a broken one even if it is ignored.
        let metadata = if is_link { fs::metadata(&location) } else { entry.metadata() }.map_err(failed)?;
        let refusal = |what| Err(Error::new(ErrorCode::InvalidChart, format!("{} {what}", location.display())));
        if self.rules.ignores(&path, metadata.is_dir())? {
            Ok(())
        } else if metadata.is_dir() {
            if is_link && leads_back(&location).map_err(failed)? {
                return refusal("is a link to a folder that contains it");
            }
            self.budget.admit(&path, 0)?;
            self.folders.push((location, path + "/"));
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
}

/// Whether following a link would reach it again. Helm's ignore rules may end such a loop, so only a second round
/// counts.
fn leads_back(link: &Path) -> io::Result<bool> {
    let target = link.canonicalize()?;
    let above = link.ancestors().skip(1).filter(|folder| folder.is_symlink());
    Ok(above.filter_map(|folder| folder.canonicalize().ok()).any(|earlier| earlier == target))
}
