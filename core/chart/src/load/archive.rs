//! Unpacks a `.tgz` in memory.

use std::io::{Cursor, Read};

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, Result};
use flate2::bufread::GzDecoder;
use tar::{Archive, EntryType};

use super::{SizeBudget, paths};
use crate::chart::File;

const GZIP_MAGIC: &[u8] = b"\x1F\x8B";

/// Deflate cannot compress further than this.
const MAX_RATIO: usize = 1032;

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidArchive, format!("not a sound chart archive: {message}"))
}

/// The files under the archive's top folder.
pub fn unpack(compressed: &[u8], budget: &mut SizeBudget) -> Result<Vec<File>> {
    let tar = Bytes::from(inflate(compressed, budget)?);
    let mut archive = Archive::new(Cursor::new(&tar[..]));
    let damaged = |_| invalid("what is inside the gzip is not a tar file, or is damaged");
    let mut files = Vec::new();
    for entry in archive.entries_with_seek().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let (kind, name) = (entry.header().entry_type(), entry.path_bytes());
        let name = String::from_utf8_lossy(&name);
        if matches!(kind, EntryType::Directory | EntryType::XGlobalHeader | EntryType::XHeader) || name.ends_with('/') {
            continue;
        }
        if kind == EntryType::GNUSparse {
            return Err(invalid(format!("{name:?} is stored as a sparse file")));
        }
        let path = path_below_top(&name).map_err(|reason| {
            let reason = if paths::is_apple_double(&name) { paths::APPLE_DOUBLE_HELP } else { reason };
            invalid(format!("the path {name:?} {reason}"))
        })?;
        budget.admit(&name, entry.size())?;
        // A link has no content, so Helm sees an empty file.
        let (start, end) = (entry.raw_file_position(), entry.raw_file_position().saturating_add(entry.size()));
        if end > tar.len() as u64 {
            return Err(invalid(format!("it ends in the middle of {name:?}")));
        }
        files.push(File { path, data: tar.slice(start as usize..end as usize) });
    }
    if files.is_empty() { Err(invalid("it holds no file")) } else { Ok(files) }
}

fn path_below_top(name: &str) -> Result<String, &'static str> {
    // Archives made on Windows may separate folders with backslashes.
    let separator = if name.contains('\\') { '\\' } else { '/' };
    let below = name.split_once(separator).map_or("", |(_, below)| below);
    let path = paths::within_chart(&below.replace('\\', "/"))?;
    // Helm refuses any name that starts with two dots.
    if path.starts_with("..") { Err("leaves the chart") } else { Ok(path) }
}

fn inflate(mut compressed: &[u8], budget: &SizeBudget) -> Result<Vec<u8>> {
    if !compressed.starts_with(GZIP_MAGIC) {
        return Err(invalid(format!("it is not gzip data{}", guess_content(compressed))));
    }
    let longest = budget.longest_tar();
    let stated = compressed.last_chunk().map_or(0, |&trailer| u32::from_le_bytes(trailer) as usize);
    // One byte more, to see the end without growing.
    let (mut tar, mut filled) = (vec![0; stated.min(longest).min(compressed.len().saturating_mul(MAX_RATIO)) + 1], 0);
    while compressed.starts_with(GZIP_MAGIC) {
        let mut member = GzDecoder::new(compressed);
        loop {
            if filled > longest {
                return Err(budget.exceeded().into());
            } else if filled == tar.len() {
                tar.resize(filled.saturating_mul(2).max(64 << 10).min(longest.saturating_add(1)), 0);
            }
            match member.read(&mut tar[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                    return Err(invalid("it is cut short"));
                }
                Err(error) => return Err(invalid(error)),
            }
        }
        compressed = member.into_inner();
    }
    tar.truncate(filled);
    Ok(tar)
}

fn guess_content(bytes: &[u8]) -> &'static str {
    match bytes.trim_ascii_start() {
        [] => " (it is empty)",
        [b'P', b'K', 3, 4, ..] => " (it is a zip file)",
        [b'<', ..] => " (it looks like a web page)",
        _ if bytes.get(257..262) == Some(b"ustar") => " (it is a tar file that is not compressed)",
        _ if str::from_utf8(bytes).is_ok() => " (it is text)",
        _ => "",
    }
}
