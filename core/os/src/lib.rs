//! What differs between Linux, macOS and Windows. Each answer is the one that Helm gets from Go there.

mod filter;
mod home;
mod names;
mod zones;

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub use self::filter::run_filter;
pub use self::home::{default_kubeconfig, home};
pub use self::names::{check_relative_path, with_slashes};
pub use self::zones::{local_time_zone, time_zone};

/// Rust tries only `.exe` on Windows. Go tries each ending of `PATHEXT`, and so finds `gcloud.cmd` for `gcloud`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    #[cfg(windows)]
    if let Ok(found) = which::which(&program) {
        return Command::new(found);
    }
    Command::new(program)
}

/// What to open and lock, in order to take turns at a file or a folder. On Windows a lock shuts out readers too, and a
/// folder has none, so there it is an empty file among the user's temporary ones.
pub fn lockable(path: &Path) -> io::Result<PathBuf> {
    if !cfg!(windows) {
        return Ok(path.to_owned());
    }
    let mut hasher = DefaultHasher::new();
    path.canonicalize()?.hash(&mut hasher);
    let stand_in = env::temp_dir().join(format!("charthouse-{:016x}.lock", hasher.finish()));
    fs::File::options().append(true).create(true).open(&stand_in).map(|_| stand_in)
}
