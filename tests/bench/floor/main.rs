//! Starts, inflates the archive that it is given, and ends.

use std::io::{self, Read};
use std::{env, fs};

fn main() -> io::Result<()> {
    let archive = fs::read(env::args_os().nth(1).ok_or(io::Error::other("usage: floor ARCHIVE"))?)?;
    // A gzip file ends with the size of its content.
    let size = archive.last_chunk().map_or(0, |&size| u32::from_le_bytes(size));
    flate2::bufread::GzDecoder::new(&archive[..]).read_exact(&mut vec![0; size as usize])
}
