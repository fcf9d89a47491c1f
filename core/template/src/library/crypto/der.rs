//! The little of DER that keys and certificates need.

pub const BOOLEAN: u8 = 0x01;
pub const INTEGER: u8 = 0x02;
pub const BIT_STRING: u8 = 0x03;
pub const OCTET_STRING: u8 = 0x04;
pub const OID: u8 = 0x06;
pub const UTF8_STRING: u8 = 0x0c;
pub const PRINTABLE_STRING: u8 = 0x13;
pub const UTC_TIME: u8 = 0x17;
pub const GENERALIZED_TIME: u8 = 0x18;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;
/// Plus its number, the tag of a field that holds bare content.
pub const IMPLICIT: u8 = 0x80;
/// Plus its number, the tag of a field that holds a whole element.
pub const EXPLICIT: u8 = 0xa0;

pub const NULL: &[u8] = &[0x05, 0];
pub const TRUE: &[u8] = &[BOOLEAN, 1, 0xff];

/// An element whose content is `parts`, one after another.
pub fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut out = vec![tag];
    if length < 0x80 {
        out.push(length as u8);
    } else {
        let bytes = length.to_be_bytes();
        let digits = trim_zeros(&bytes);
        out.push(0x80 | digits.len() as u8);
        out.extend(digits);
    }
    parts.iter().for_each(|part| out.extend(*part));
    out
}

pub fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    element(SEQUENCE, parts)
}

pub fn oid(content: &[u8]) -> Vec<u8> {
    element(OID, &[content])
}

pub fn octets(content: &[u8]) -> Vec<u8> {
    element(OCTET_STRING, &[content])
}

pub fn bits(content: &[u8]) -> Vec<u8> {
    element(BIT_STRING, &[&[0], content])
}

/// An unsigned number, from its big-endian bytes.
pub fn integer(magnitude: &[u8]) -> Vec<u8> {
    let digits = trim_zeros(magnitude);
    let sign: &[u8] = if digits.first().is_none_or(|&first| first >= 0x80) { &[0] } else { &[] };
    element(INTEGER, &[sign, digits])
}

pub fn trim_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..]
}

/// Elements that have yet to be read. A read that fails takes nothing.
#[derive(Clone, Copy)]
pub struct Reader<'d>(pub &'d [u8]);

impl<'d> Reader<'d> {
    /// The content of the next element, if it has this tag.
    pub fn content(&mut self, tag: u8) -> Option<&'d [u8]> {
        let (length, rest) = match self.0.strip_prefix(&[tag])? {
            [short @ 0..=0x7f, rest @ ..] => (usize::from(*short), rest),
            [long @ 0x81..=0x84, rest @ ..] => {
                let (digits, rest) = rest.split_at_checked(usize::from(long & 0x7f))?;
                let length = digits.iter().fold(0, |length, &digit| length << 8 | usize::from(digit));
                (digits[0] != 0 && length >= 0x80).then_some((length, rest))?
            }
            _ => return None,
        };
        let content;
        (content, self.0) = rest.split_at_checked(length)?;
        Some(content)
    }

    pub fn enter(&mut self, tag: u8) -> Option<Self> {
        self.content(tag).map(Self)
    }

    /// The big-endian bytes of a number that is not negative.
    pub fn unsigned(&mut self) -> Option<&'d [u8]> {
        match self.content(INTEGER)? {
            [] | [0x80..=0xff, ..] | [0, 0..=0x7f, ..] => None,
            digits => Some(trim_zeros(digits)),
        }
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }
}
