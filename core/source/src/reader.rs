//! Reads charts from folders and archives, within the caller's limits.

use std::fmt::Display;
use std::path::Path;

use bytes::Bytes;
use charthouse_chart::Chart;
use charthouse_model::source::SourceOptions;
use charthouse_model::{Limits, LoadOptions, Result};
use charthouse_net::blocking;

use crate::{files, invalid};

/// Reads a chart's folder or archive.
pub type Loader = fn(&Path, &LoadOptions) -> Result<Chart>;

#[derive(Clone)]
pub struct ChartReader {
    loader: Loader,
    options: LoadOptions,
    largest_archive: u64,
}

impl ChartReader {
    pub fn new(given: &SourceOptions, loader: Loader) -> Self {
        let mut options = LoadOptions::default();
        options.limits = given.limits;
        options.allow_outside_links = given.allow_outside_links;
        Self { loader, options, largest_archive: given.max_download_size }
    }

    pub fn limits(&self) -> Limits {
        self.options.limits
    }

    pub fn load(&self, path: &Path) -> Result<Chart> {
        (self.loader)(path, &self.options)
    }

    pub fn load_folder(&self, path: &Path) -> Result<Chart> {
        if path.is_file() {
            return Err(invalid(format!("{} is not the folder of an unpacked chart", path.display())));
        }
        self.load(path)
    }

    pub fn read_archive(&self, path: &Path) -> Result<Vec<u8>> {
        files::read_at_most(path, self.largest_archive)
    }

    /// `place` is where the archive came from.
    pub fn open(&self, archive: &[u8], place: impl Display) -> Result<Chart> {
        charthouse_chart::from_archive(archive, &self.options).map_err(|mut error| {
            error.message = format!("{place}: {}", error.message);
            error
        })
    }

    pub async fn open_in_background(&self, archive: &Bytes, place: String) -> Result<Chart> {
        let reader = self.clone();
        let archive = archive.clone();
        blocking(move || reader.open(&archive, place)).await
    }
}
