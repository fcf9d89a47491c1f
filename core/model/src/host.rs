use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, ErrorCode, Result};

/// What a render needs from the world outside. The core itself has no clock, entropy, file or network.
pub trait Host {
    /// The current time, in nanoseconds since 1970 UTC.
    fn now(&self) -> i128;

    /// Fills `bytes` from a cryptographically secure source.
    fn fill_random(&self, bytes: &mut [u8]) -> Result<()>;

    /// Answers the `lookup` function: one object, or a list with `items` when the name is empty. The default finds
    /// nothing, as `helm template` does.
    fn lookup(&self, _query: &LookupQuery<'_>) -> Result<Option<serde_json::Value>> {
        Ok(None)
    }

    /// The content of a path that [`Values::File`](crate::Values::File) or [`Values::SetFile`](crate::Values::SetFile)
    /// names. Only the request can name one, never a chart.
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        Err(Error::new(ErrorCode::Io, format!("cannot read {path}: this host has no files")))
    }

    /// The paths of the files below a folder, from that folder and with `/` between names. `None` if it is no folder.
    /// Lint asks this, for a folder of CustomResourceDefinitions and for a chart's `ci/`.
    fn list_folder(&self, _path: &str) -> Option<Vec<String>> {
        None
    }

    /// A file that lint reads beside the chart in `folder`: its settings, a file that those name, or values in `ci/`.
    /// The chart chooses `path`, so a host must refuse one that leads where the chart may not read. `None` if it is no
    /// file; lint then has only the files of the chart as it was loaded.
    fn read_chart_file(&self, _folder: &str, _path: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// The addresses of a host name, for `getHostByName`. Asked only when the request enables DNS.
    fn resolve_name(&self, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// The TZif data of an IANA time zone, such as `Europe/Paris`.
    fn time_zone(&self, _name: &str) -> Option<Vec<u8>> {
        None
    }

    /// The TZif data of the local time zone. Without it, local time is UTC.
    fn local_time_zone(&self) -> Option<Vec<u8>> {
        None
    }

    /// The JSON text that a remote `$ref` in a schema names, or `None` where this host does not fetch it.
    fn fetch_schema(&self, _url: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// As [`Self::fetch_schema`], for a `$ref` in a chart's own schema rather than in one of the caller's. Helm
    /// refuses these, and a host does the same by giving `None`.
    fn fetch_chart_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.fetch_schema(url)
    }

    /// Calls `work` on one or more threads at once, and returns when all have ended. The search for a key's primes is
    /// shared so, and gives the same key on any number of threads.
    fn share_work(&self, work: &(dyn Fn() + Sync)) {
        work();
    }

    /// As [`Self::share_work`], for a batch of renders: on every core, but on at most `most_threads`. By default
    /// `share_work` starts the threads, and those beyond the bound return at once.
    fn share_batch(&self, most_threads: usize, work: &(dyn Fn() + Sync)) {
        let started = AtomicUsize::new(0);
        self.share_work(&|| {
            if started.fetch_add(1, Ordering::Relaxed) < most_threads {
                work();
            }
        });
    }

    /// This host, if its threads may all use it. Unit tests and batches of renders then run in parallel.
    fn shared(&self) -> Option<&(dyn Host + Sync)> {
        None
    }

    /// The folders and programs that unit tests use.
    fn workspace(&self) -> Option<&dyn Workspace> {
        None
    }
}

/// What unit tests need beyond a render: suites, values files and snapshots in folders, and post-renderers.
pub trait Workspace {
    /// The entries of a folder, in any order; none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>>;

    /// The content of a file, or `None` if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// Replaces or creates a snapshot file and its folder, whole or not at all.
    fn write(&self, path: &str, text: &str) -> Result<()>;

    /// Feeds `input` to a post-renderer, and gives its output.
    fn run(&self, program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>>;
}

/// A name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct FolderEntry {
    /// Without the folder's path.
    pub name: String,
    /// Whether it is a folder, and no link to one.
    pub is_folder: bool,
}

impl FolderEntry {
    /// A file, a link or a folder.
    pub fn new(name: impl Into<String>, is_folder: bool) -> Self {
        Self { name: name.into(), is_folder }
    }
}

/// The arguments of a template's `lookup` call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LookupQuery<'a> {
    /// Such as `apps/v1`.
    pub api_version: &'a str,
    /// Such as `Deployment`.
    pub kind: &'a str,
    /// Empty for all namespaces, or for a kind that has none.
    pub namespace: &'a str,
    /// Empty to list.
    pub name: &'a str,
}

impl<'a> LookupQuery<'a> {
    /// A query in the order of `lookup`'s arguments.
    pub fn new(api_version: &'a str, kind: &'a str, namespace: &'a str, name: &'a str) -> Self {
        Self { api_version, kind, namespace, name }
    }
}
