//! The system as the command offers it to a render.

use std::io::{self, Read};
use std::sync::OnceLock;

use charthouse::{Error, ErrorCode, Host, Result, SystemHost};

/// The system's host, for which the path `-` is standard input.
#[derive(Default)]
pub struct CommandHost {
    system: SystemHost,
    /// Kept, as `--debug` renders twice.
    input: OnceLock<io::Result<Vec<u8>>>,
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

    fn now(&self) -> i128 {
        self.system.now()
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.system.fill_random(bytes)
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
