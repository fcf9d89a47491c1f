//! Standard output.

use std::io::{self, Write};

use charthouse::{Error, ErrorCode, Result};

/// A reader that has seen enough, as `head` has, is no failure.
pub fn print(bytes: &[u8]) -> Result<()> {
    match write(bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorCode::Io, format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn write(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut json =
        serde_json::to_vec_pretty(value).map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))?;
    json.push(b'\n');
    print(&json)
}
