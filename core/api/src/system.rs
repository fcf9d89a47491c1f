//! The host that an operating system provides.

use std::net::ToSocketAddrs;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use crate::{Error, ErrorCode, Host, Result, SystemWorkspace, Workspace, threads};

const MOST_THREADS: usize = 4;

/// The system's clock, entropy, files, threads, resolver and time zones. It has no cluster, and fetches no URL unless
/// `Sources::host` made it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SystemHost {
    #[cfg(feature = "native-unpinned")]
    pub(crate) sources: Option<crate::source::Sources>,
}

pub(crate) fn io_error(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::Io, format!("cannot read {}: {error}", path.display()))
}

impl Host for SystemHost {
    fn now(&self) -> i128 {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i128)
    }

    /// Asks the kernel each time, so a forked child shares no state with its parent.
    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        getrandom::fill(bytes).map_err(|error| Error::new(ErrorCode::Io, format!("the system has no entropy: {error}")))
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        #[cfg(feature = "native-unpinned")]
        if let Some(sources) = self.sources.as_ref().filter(|sources| sources.0.has_getter_for(path)) {
            return sources.0.fetch_blocking(path);
        }
        if !["http://", "https://"].iter().any(|scheme| path.starts_with(scheme)) {
            return fs::read(path).map_err(|error| io_error(path.as_ref(), &error));
        }
        let refusal =
            || Error::new(ErrorCode::InvalidRequest, "a file is named by its URL, but fetching is not allowed");
        self.fetch_schema(path)?.ok_or_else(refusal)
    }

    #[cfg(feature = "native-unpinned")]
    fn fetch_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.sources.as_ref().map(|sources| sources.0.fetch_blocking(url)).transpose()
    }

    fn share_work(&self, work: &(dyn Fn() + Sync)) {
        threads::share(MOST_THREADS, work);
    }

    fn share_batch(&self, most_threads: usize, work: &(dyn Fn() + Sync)) {
        threads::share_batch(most_threads, work);
    }

    fn list_folder(&self, path: &str) -> Option<Vec<String>> {
        crate::folder::beside::list(path.as_ref())
    }

    fn read_chart_file(&self, folder: &str, path: &str) -> Result<Option<Vec<u8>>> {
        crate::folder::beside::read(folder.as_ref(), path)
    }

    fn shared(&self) -> Option<&(dyn Host + Sync)> {
        Some(self)
    }

    fn workspace(&self) -> Option<&dyn Workspace> {
        Some(&SystemWorkspace)
    }

    fn resolve_name(&self, name: &str) -> Vec<String> {
        (name, 0).to_socket_addrs().into_iter().flatten().map(|address| address.ip().to_string()).collect()
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        charthouse_os::time_zone(name)
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        charthouse_os::local_time_zone()
    }
}
