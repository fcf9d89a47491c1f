//! Helm as a small, fast library.
