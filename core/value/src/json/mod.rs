//! JSON as Go's `encoding/json` reads and writes it.

mod reader;
mod writer;

pub use reader::{Document, fault_offset, read, read_document, read_exactly, read_prefix};
pub use writer::{Style, write, write_base64};
