//! Decides which files of a chart an update writes and deletes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use charthouse_model::source::Archive;
use charthouse_model::{Dependency, Error, ErrorCode, Result};

use super::journal::{Change, Journal};
use super::lock::Lock;
use crate::reader::ChartReader;
use crate::reporter::Reporter;
use crate::{archive, files};

/// The dependencies of a chart, once all have arrived.
pub struct Filling {
    pub folder: PathBuf,
    pub archives: Vec<Archive>,
    pub dependencies: Vec<Dependency>,
    /// The lock as it was when the versions were chosen.
    pub followed: Option<Lock>,
    /// None if the versions are the lock's.
    pub new: Option<Lock>,
}

impl Filling {
    /// Gives the paths of the archives that it deleted. It blocks.
    pub fn store(self, reader: &ChartReader, reporter: &Reporter) -> Result<Vec<String>> {
        let journal = Journal::open(&self.folder)?;
        let charts = self.folder.join("charts");
        let old = Lock::read(&self.folder)?;
        let mut change = Change::default();
        match &self.new {
            None if old != self.followed => {
                let message = format!("the lock of {} changed while it was followed", self.folder.display());
                return Err(Error::new(ErrorCode::Conflict, message));
            }
            // A lock that says the same stays, so that its time does not change.
            Some(new) if old.as_ref() != Some(new) => change.lock = Some((new.file_name, new.text()?)),
            _ => {}
        }

        let (fetched, vendored) = self.names(old.as_ref());
        change.archives.extend(self.archives.into_iter().map(|it| (archive::file_name(&it.metadata), it.bytes)));
        for path in files::list(&charts)?.into_iter().filter(|path| files::is_archive(path)) {
            let file_name = files::name_of(&path);
            // Helm does not load the last two kinds as subcharts.
            if change.archives.contains_key(&file_name) || file_name.starts_with(['_', '.']) {
                continue;
            }
            match reader.load(&path).map(|chart| chart.metadata.name) {
                Ok(name) if vendored.contains(&name) => {}
                Ok(name) if fetched.contains(&name) => change.obsolete.push(file_name),
                Ok(_) => reporter.warn(
                    "undeclared_archive",
                    format!("{} is no declared dependency, so it stays and is rendered with the chart", path.display()),
                ),
                Err(_) => {}
            }
        }
        change.archives.retain(|name, bytes| !files::holds(&charts.join(name), bytes));
        journal.commit(&change)?;
        Ok(change.obsolete.iter().map(|name| charts.join(name).display().to_string()).collect())
    }

    /// The names of the charts that this or the last update fetched, and of those that are kept by hand.
    fn names(&self, old: Option<&Lock>) -> (BTreeSet<String>, BTreeSet<String>) {
        let is_vendored = |dependency: &&Dependency| dependency.repository.is_empty();
        let all = self.dependencies.iter().chain(old.into_iter().flat_map(|lock| &lock.dependencies));
        let declared = all.filter(|it| !is_vendored(it)).map(|it| it.name.clone());
        let fetched = declared.chain(self.archives.iter().map(|it| it.metadata.name.clone()));
        (fetched.collect(), self.dependencies.iter().filter(is_vendored).map(|it| it.name.clone()).collect())
    }
}
