//! The system as the command offers it to a render.

use std::io::{self, Read};
use std::sync::OnceLock;

use charthouse::{Error, ErrorCode, Host, Result, SystemHost};
use clap::ArgMatches;

/// The system's host, for which the path `-` is standard input. As Helm does, it fetches URLs.
pub struct CommandHost {
    system: SystemHost,
    /// Kept, as `--debug` renders twice and a batch many times.
    input: OnceLock<io::Result<Vec<u8>>>,
}

impl CommandHost {
    pub fn new(arguments: &ArgMatches) -> Self {
        // Only an argument can name a file, and a getter takes a copy of them all.
        Self::with(arguments, std::env::args_os().any(|word| word.to_string_lossy().contains("://")))
    }

    /// For requests that a file gives, which may name the URL of a plugin although no argument does.
    pub fn with_plugins(arguments: &ArgMatches) -> Self {
        Self::with(arguments, true)
    }

    #[cfg(feature = "native")]
    fn with(arguments: &ArgMatches, has_plugins: bool) -> Self {
        let sources = charthouse::source::Sources::new(&crate::flags::requests::source_options(arguments));
        let sources = if has_plugins { sources.with_getter(crate::plugin::run::getter(arguments)) } else { sources };
        Self { system: sources.host(), input: OnceLock::new() }
    }

    #[cfg(not(feature = "native"))]
    fn with(_: &ArgMatches, _: bool) -> Self {
        Self { system: SystemHost::default(), input: OnceLock::new() }
    }
}

impl Host for CommandHost {
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        if path.trim() != "-" {
            return self.system.read_file(path);
        }
        let input = self.input.get_or_init(|| {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map(|_| bytes)
        });
        input
            .as_ref()
            .cloned()
            .map_err(|error| Error::new(ErrorCode::Io, format!("cannot read standard input: {error}")))
    }

    fn fetch_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.system.fetch_schema(url)
    }

    /// As in Helm, a chart's schema cannot make the command send a request.
    fn fetch_chart_schema(&self, _: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn now(&self) -> i128 {
        self.system.now()
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.system.fill_random(bytes)
    }

    fn share_work(&self, work: &(dyn Fn() + Sync)) {
        self.system.share_work(work);
    }

    fn share_batch(&self, most_threads: usize, work: &(dyn Fn() + Sync)) {
        self.system.share_batch(most_threads, work);
    }

    fn shared(&self) -> Option<&(dyn Host + Sync)> {
        Some(self)
    }

    fn list_folder(&self, path: &str) -> Option<Vec<String>> {
        self.system.list_folder(path)
    }

    fn read_chart_file(&self, folder: &str, path: &str) -> Result<Option<Vec<u8>>> {
        self.system.read_chart_file(folder, path)
    }

    fn resolve_name(&self, name: &str) -> Vec<String> {
        self.system.resolve_name(name)
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        self.system.time_zone(name)
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        self.system.local_time_zone()
    }
}
