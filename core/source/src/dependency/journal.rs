//! Changes a chart's `charts/` and its lock wholly or not at all.
//!
//! All that is new is first written to a [journal](charthouse_chart::journal), so a full disk changes nothing. Our
//! readers lay a ready journal over the folder, and the next update finishes it. Helm does not, so where the file
//! system can exchange two folders, a finished copy of `charts/` stands in while the real one changes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use charthouse_chart::journal::{Entry, FOLDER, LOCKS, OBSOLETE, READY, is_in_force};
use charthouse_model::{Error, ErrorCode, Result};

use crate::files::{self, failure};
use crate::storage::wait_for_lock;

/// What an update changes, by the names of files.
#[derive(Default)]
pub struct Change {
    pub archives: BTreeMap<String, Vec<u8>>,
    pub obsolete: Vec<String>,
    pub lock: Option<(&'static str, Vec<u8>)>,
}

/// A chart's folder, which no other update changes while this lives.
pub struct Journal {
    chart: PathBuf,
    charts: PathBuf,
    /// Where the copy of `charts/` is made, and where the real one is while the copy stands in.
    aside: PathBuf,
    _turn: Option<File>,
}

impl Journal {
    /// Waits for its turn, and finishes or clears away an update that was killed. It blocks.
    pub fn open(chart: &Path) -> Result<Self> {
        // NFS cannot lock a folder. There updates do not take turns.
        let lock = charthouse_os::lockable(chart).and_then(File::open);
        let turn = match lock.map(|folder| wait_for_lock(&folder, chart).map(|()| folder)) {
            Ok(Err(error)) if error.code == ErrorCode::Timeout => return Err(error),
            outcome => outcome.ok().and_then(Result::ok),
        };
        let journal =
            Self { chart: chart.to_owned(), charts: chart.join("charts"), aside: chart.join(FOLDER), _turn: turn };
        if journal.is_ready() {
            journal.apply(&journal.charts)?;
        }
        journal.clear().map(|()| journal)
    }

    pub fn commit(&self, change: &Change) -> Result<()> {
        if change.archives.is_empty() && change.obsolete.is_empty() && change.lock.is_none() {
            return Ok(());
        }
        let had_charts = self.charts.exists();
        if let Err(error) = self.write(change) {
            let _ = self.clear();
            if !had_charts {
                let _ = fs::remove_dir(&self.charts);
            }
            return Err(error);
        }
        if self.make_copy(change).and_then(|()| exchange(&self.aside, &self.charts)).is_ok() {
            self.apply(&self.charts)?;
            // The real folder returns, with its owner and all that has it open. If it cannot, the copy is as good.
            let _ = self.apply(&self.aside).map(|()| exchange(&self.aside, &self.charts));
        } else {
            files::remove_folder_if_present(&self.aside)?;
            let ready = self.charts.join(FOLDER).join(READY);
            if let Err(error) = File::create_new(&ready) {
                let _ = self.clear();
                return Err(failure("write", &ready, &error));
            }
            self.apply(&self.charts)?;
        }
        self.clear()
    }

    fn is_ready(&self) -> bool {
        let modified = |path: PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let folder = self.charts.join(FOLDER);
        let ready = modified(folder.join(READY)).filter(|_| !folder.is_symlink());
        is_in_force(ready, |lock| modified(self.chart.join(lock)))
    }

    fn write(&self, change: &Change) -> Result<()> {
        let folder = self.charts.join(FOLDER);
        files::create_parent(&folder)?;
        fs::create_dir(&folder).map_err(|error| failure("write in", &self.charts, &error))?;
        // This also shows that the lock can be put in its place.
        match fs::create_dir(&self.aside) {
            Err(error) if change.lock.is_some() => return Err(failure("write in", &self.chart, &error)),
            _ => {}
        }
        for (name, bytes) in &change.archives {
            write_for(&self.charts.join(name), &folder.join(name), bytes)?;
        }
        for name in &change.obsolete {
            write_for(&self.charts.join(name), &folder.join(format!("{name}{OBSOLETE}")), b"")?;
        }
        let Some((name, text)) = &change.lock else { return Ok(()) };
        let target = self.chart.join(name);
        // Helm refuses this too.
        if target.is_symlink() {
            return Err(Error::new(ErrorCode::InvalidChart, format!("{} is a link", target.display())));
        }
        write_for(&target, &folder.join(name), text)
    }

    /// `charts/` as it is to be, of hard links, with a ready journal that holds only the lock.
    fn make_copy(&self, change: &Change) -> io::Result<()> {
        if self.charts.is_symlink() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let journal = self.charts.join(FOLDER);
        let copied_journal = self.aside.join(FOLDER);
        let goes = |name: &str| {
            name == FOLDER || change.archives.contains_key(name) || change.obsolete.iter().any(|other| other == name)
        };
        link_entries(&self.charts, &self.aside, &goes)?;
        change.archives.keys().try_for_each(|name| fs::hard_link(journal.join(name), self.aside.join(name)))?;
        fs::create_dir(&copied_journal)?;
        change.lock.iter().try_for_each(|(name, _)| fs::hard_link(journal.join(name), copied_journal.join(name)))?;
        File::create_new(copied_journal.join(READY)).map(drop)
    }

    /// Moves the entries of the journal in `charts` to their places, the lock last, and removes it.
    fn apply(&self, charts: &Path) -> Result<()> {
        let folder = charts.join(FOLDER);
        let mut paths = files::list(&folder)?;
        paths.sort_by_key(|path| LOCKS.contains(&files::name_of(path).as_str()));
        for path in paths {
            match Entry::named(&files::name_of(&path)) {
                Some(Entry::Archive(name)) => move_file(&path, &charts.join(name))?,
                Some(Entry::Lock(name)) if charts == self.charts => move_file(&path, &self.chart.join(name))?,
                Some(Entry::Obsolete(name)) => {
                    files::remove_if_present(&charts.join(name))?;
                    files::remove_if_present(&path)?;
                }
                _ => {}
            }
        }
        files::remove_folder_if_present(&folder)
    }

    fn clear(&self) -> Result<()> {
        files::remove_folder_if_present(&self.charts.join(FOLDER))?;
        files::remove_folder_if_present(&self.aside)
    }
}

/// Writes `draft`, with the permissions of the `target` that it is to replace.
fn write_for(target: &Path, draft: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = File::create_new(draft)?;
        if let Some(old) = target.symlink_metadata().ok().filter(fs::Metadata::is_file) {
            let _ = file.set_permissions(old.permissions());
        }
        file.write_all(bytes).and_then(|()| file.sync_all())
    };
    write().map_err(|error| failure("write", target, &error))
}

fn move_file(source: &Path, target: &Path) -> Result<()> {
    match fs::rename(source, target) {
        // `charts/` may be a mounted volume.
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && !source.is_symlink() => {
            let bytes = files::read(source)?;
            files::write(target, &bytes, files::Kind::Ordinary).and_then(|()| files::remove_if_present(source))
        }
        outcome => outcome.map_err(|error| failure("write", target, &error)),
    }
}

/// No hard link crosses a mount, so this fails where removing either tree would reach into another file system.
fn link_entries(source: &Path, target: &Path, is_left_out: &dyn Fn(&str) -> bool) -> io::Result<()> {
    let permissions = source.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    fs::set_permissions(target, permissions)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        let copy = target.join(entry.file_name());
        if entry.file_name().to_str().is_some_and(is_left_out) {
            continue;
        } else if entry.file_type()?.is_dir() {
            fs::create_dir(&copy)?;
            link_entries(&entry.path(), &copy, &|_| false)?;
        } else {
            fs::hard_link(entry.path(), copy)?;
        }
    }
    Ok(())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
