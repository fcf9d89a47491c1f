//! PEM and base64, with the leniency of Go's readers.

use base64::Engine;
use base64::alphabet;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use pem::{EncodeConfig, LineEnding, Pem};

pub const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

/// Go skips line breaks.
pub fn decode_base64(text: &[u8]) -> Option<Vec<u8>> {
    BASE64.decode(Vec::from_iter(text.iter().copied().filter(|byte| !b"\r\n".contains(byte)))).ok()
}

pub fn encode(label: &str, der: Vec<u8>) -> Vec<u8> {
    pem::encode_config(&Pem::new(label, der), EncodeConfig::new().set_line_ending(LineEnding::LF)).into_bytes()
}

/// The first sound block. Go skips blank lines and headers, and sees a boundary only if it has a line to itself.
pub fn decode(text: &[u8]) -> Option<Pem> {
    let text = String::from_utf8_lossy(text);
    let is_kept = |line: &&str| match line.matches("-----").count() {
        0 => !line.is_empty() && !line.contains(':'),
        count => count == 2 && line.starts_with("-----") && line.ends_with("-----"),
    };
    let lines: Vec<&str> = text.lines().map(str::trim_ascii_end).filter(is_kept).collect();
    lines.chunk_by(|_, next| !next.starts_with("-----BEGIN ")).find_map(|block| pem::parse(block.join("\n")).ok())
}
