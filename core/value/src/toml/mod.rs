//! TOML as BurntSushi/toml 1.6.0 reads and writes it.
//!
//! `fromToml` and `toToml` hand their error texts to the chart, so these are that library's. Times belong to the
//! template crate, which passes in a function for them.

mod cursor;
mod numbers;
mod reader;
mod strings;
mod writer;

pub use reader::{ReadTime, read};
pub use writer::{WriteTime, write};

fn is_bare_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
