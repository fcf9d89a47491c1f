//! Standard output.

use std::io::{self, Write};

use charthouse::{Error, ErrorCode, Result};

const LONGEST_INDENTED_JSON: usize = 64 << 20;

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
    print(&json(value)?)
}

/// What `-o json` prints in place of a result.
pub fn json_of_failure(error: &Error) -> Result<Vec<u8>> {
    json(&serde_json::json!({ "error": error }))
}

/// Indentation can make a deep value hundreds of times as long, so a very long one goes on one line.
pub fn json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut indented = Bounded(Vec::new());
    let mut json = match serde_json::to_writer_pretty(&mut indented, value) {
        Ok(()) => indented.0,
        Err(_) => serde_json::to_vec(value).map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))?,
    };
    json.push(b'\n');
    Ok(json)
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LONGEST_INDENTED_JSON {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
