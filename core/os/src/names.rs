//! The paths that a chart or an archive chooses, on this system's disk.

use std::io;
use std::path::MAIN_SEPARATOR;

pub fn with_slashes(path: &str) -> String {
    path.replace(MAIN_SEPARATOR, "/")
}

/// Fails if this system would take a path with `/` between its names for another place than it seems to name.
pub fn check_relative_path(path: &str) -> io::Result<()> {
    match path.split('/').find(|name| cfg!(windows) && is_special_on_windows(name)) {
        Some(name) => {
            Err(io::Error::new(io::ErrorKind::InvalidFilename, format!("Windows cannot name a file {name:?}")))
        }
        None => Ok(()),
    }
}

/// A colon names a drive or a hidden stream, a last dot or space is dropped, and some names are devices in any folder.
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = matches!(stem.as_bytes(), [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']);
    let is_device = is_port || ["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"].contains(&stem.as_str());
    is_device || name.contains([':', '\\']) || name != "." && name.ends_with(['.', ' '])
}

#[cfg(test)]
mod tests {
    use super::is_special_on_windows;

    #[test]
    fn drives_streams_and_devices_are_special() {
        for name in ["C:x", "a.yaml:b", r"..\x", "..", ".. ", "a.", "nul", "Aux.yaml", "con .txt", "com1", "LPT9.a.b"] {
            assert!(is_special_on_windows(name), "{name}");
        }
        for name in ["", ".", ".helmignore", "config.yaml", "com10", "a b", "null", "é"] {
            assert!(!is_special_on_windows(name), "{name}");
        }
    }
}
