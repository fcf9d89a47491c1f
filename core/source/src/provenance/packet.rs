//! OpenPGP's framing (RFC 4880): armour, packets, and the fields inside them. None means that the data is damaged.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub const SIGNATURE: u8 = 2;
pub const SECRET_KEY: u8 = 5;
pub const PUBLIC_KEY: u8 = 6;
pub const SECRET_SUBKEY: u8 = 7;
pub const USER_ID: u8 = 13;
pub const PUBLIC_SUBKEY: u8 = 14;

#[derive(Clone, Copy)]
pub struct Reader<'d>(pub &'d [u8]);

impl<'d> Reader<'d> {
    pub fn take(&mut self, count: usize) -> Option<&'d [u8]> {
        self.0.split_off(..count)
    }

    pub fn byte(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    /// A big-endian number of up to four bytes.
    pub fn number(&mut self, size: usize) -> Option<usize> {
        Some(self.take(size)?.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
    }

    /// Bytes after their count.
    pub fn counted(&mut self, count_size: usize) -> Option<&'d [u8]> {
        let count = self.number(count_size)?;
        self.take(count)
    }

    /// A large integer, which follows its number of bits.
    pub fn integer(&mut self) -> Option<&'d [u8]> {
        let bits = self.number(2)?;
        self.take(bits.div_ceil(8))
    }

    /// The content of a subpacket, or of a packet in the new format.
    pub fn sized(&mut self) -> Option<&'d [u8]> {
        let length = match self.number(1)? {
            short @ ..192 => short,
            255 => self.number(4)?,
            high => ((high - 192) << 8) + self.number(1)? + 192,
        };
        self.take(length)
    }

    /// What was read since `start`.
    pub fn since(self, start: Self) -> &'d [u8] {
        &start.0[..start.0.len() - self.0.len()]
    }
}

/// Each packet's tag and content.
pub fn packets(data: &[u8]) -> Option<Vec<(u8, &[u8])>> {
    let (mut reader, mut all) = (Reader(data), Vec::new());
    while let Some(first) = reader.byte() {
        all.push(match first >> 6 {
            0b11 => (first & 0x3F, reader.sized()?),
            0b10 if first & 3 != 3 => (first >> 2 & 0xF, reader.counted(1 << (first & 3))?),
            _ => return None,
        });
    }
    Some(all)
}

pub fn packet(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[0xC0 | tag, 255][..], &(content.len() as u32).to_be_bytes(), content].concat()
}

pub fn write_integer(bytes: &[u8]) -> Vec<u8> {
    let digits = &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..];
    let bits = digits.len() * 8 - digits.first().map_or(0, |first| first.leading_zeros() as usize);
    [&(bits as u16).to_be_bytes()[..], digits].concat()
}

/// An integer with zeros before it, as `size` bytes.
pub fn padded(digits: &[u8], size: usize) -> Option<Vec<u8>> {
    Some([&vec![0; size.checked_sub(digits.len())?][..], digits].concat())
}

/// The data of all the armoured blocks in a text.
pub fn unarmour(text: &str) -> Option<Vec<u8>> {
    let mut data = Vec::new();
    for block in text.split("-----BEGIN PGP ").skip(1) {
        let lines = block.lines().skip(1).map(str::trim).filter(|line| !line.contains(':'));
        let encoded: String = lines.take_while(|line| !line.starts_with(['=', '-'])).collect();
        data.extend(STANDARD.decode(encoded).ok()?);
    }
    Some(data)
}

pub fn armour_signature(data: &[u8]) -> String {
    let shift = |sum: u32, _| if sum & 0x80_0000 == 0 { sum << 1 } else { sum << 1 ^ 0x186_4CFB };
    let crc24 = data.iter().fold(0xB7_04CE, |sum, &byte| (0..8).fold(sum ^ u32::from(byte) << 16, shift));
    let lines: String = data.chunks(48).map(|chunk| STANDARD.encode(chunk) + "\n").collect();
    let checksum = STANDARD.encode(&crc24.to_be_bytes()[1..]);
    format!("-----BEGIN PGP SIGNATURE-----\n\n{lines}={checksum}\n-----END PGP SIGNATURE-----\n")
}
