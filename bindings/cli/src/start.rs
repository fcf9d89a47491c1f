//! The entry point of the command with glibc. Rust's own parses `/proc/self/maps` to name a stack overflow, which
//! takes a twentieth of a small render.

#![expect(unsafe_code, reason = "glibc has no safe interface for these settings")]

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::process::ExitCode;

const PANICKED: u8 = 101;
/// The heap grows in steps of this size and never shrinks, so no page is faulted in twice.
const HEAP_STEP: c_int = 2 << 20;

#[cfg(static_glibc)]
unsafe extern "C" {
    fn __nss_configure_lookup(database: *const std::ffi::c_char, services: *const std::ffi::c_char) -> c_int;
}

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: No other thread runs yet, and the calls take plain numbers and static strings.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::mallopt(libc::M_TOP_PAD, HEAP_STEP);
        libc::mallopt(libc::M_MMAP_THRESHOLD, HEAP_STEP);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 * HEAP_STEP);
        // Other services would load the system's glibc beside ours. Helm's own builds know only these too.
        #[cfg(static_glibc)]
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            __nss_configure_lookup(database.as_ptr(), services.as_ptr());
        }
    }
    fill_standard_streams();
    let code = std::panic::catch_unwind(crate::commands::execute).unwrap_or(PANICKED.into());
    let _ = io::stdout().flush();
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).map_or(1, c_int::from)
}

/// Or a socket could take the place of a closed stream, and be sent the progress.
fn fill_standard_streams() {
    while let Ok(null) = File::options().read(true).write(true).open("/dev/null")
        && null.as_raw_fd() <= libc::STDERR_FILENO
    {
        // SAFETY: The descriptor is open. It is to stay so in the programs that the command runs.
        unsafe { libc::fcntl(null.into_raw_fd(), libc::F_SETFD, 0) };
    }
}
