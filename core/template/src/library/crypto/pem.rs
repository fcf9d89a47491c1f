//! PEM and base64, with the leniency of Go's readers.

use base64::Engine;
use base64::alphabet;
use base64::engine::general_purpose::{GeneralPurpose, PAD};

pub const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

/// Go skips line breaks.
pub fn decode_base64(text: &[u8]) -> Option<Vec<u8>> {
    BASE64.decode(Vec::from_iter(text.iter().copied().filter(|byte| !b"\r\n".contains(byte)))).ok()
}

pub fn encode(label: &str, der: &[u8]) -> Vec<u8> {
    let lines: String = der.chunks(48).map(|chunk| BASE64.encode(chunk) + "\n").collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n").into_bytes()
}

/// The label and the content of the first sound block. Text around it and headers in it are skipped.
pub fn decode(text: &[u8]) -> Option<(&[u8], Vec<u8>)> {
    let mut label = None;
    let mut body = Vec::new();
    for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end) {
        if let Some(rest) = line.strip_prefix(b"-----BEGIN ") {
            label = rest.strip_suffix(b"-----");
            body.clear();
        } else if let Some(rest) = line.strip_prefix(b"-----END ") {
            if let Some(label) = label.take().filter(|&label| rest.strip_suffix(b"-----") == Some(label))
                && let Some(der) = decode_base64(&body)
            {
                return Some((label, der));
            }
        } else if !(body.is_empty() && line.contains(&b':')) {
            body.extend(line.iter().filter(|byte| !b" \t".contains(byte)));
        }
    }
    None
}
