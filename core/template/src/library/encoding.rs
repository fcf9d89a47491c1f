//! Base64, base32 and checksums.

use charthouse_value::format::{write_hex, write_uint};
use charthouse_value::json::write_base64;
use charthouse_value::{Outcome, Value};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use crate::Runtime;
use crate::function::Param::Str;
use crate::function::{Args, Function};

pub static FUNCTIONS: &[Function] = &[
    Function::new("b64enc", &[Str], |runtime, args| encode(runtime, args, write_base64)),
    Function::new("b64dec", &[Str], |runtime, args| decode(runtime, args, "base64", decode_base64)),
    Function::new("b32enc", &[Str], |runtime, args| encode(runtime, args, write_base32)),
    Function::new("b32dec", &[Str], |runtime, args| decode(runtime, args, "base32", decode_base32)),
    Function::new("sha1sum", &[Str], |runtime, args| encode(runtime, args, write_digest::<Sha1>)),
    Function::new("sha256sum", &[Str], |runtime, args| encode(runtime, args, write_digest::<Sha256>)),
    Function::new("sha512sum", &[Str], |runtime, args| encode(runtime, args, write_digest::<Sha512>)),
    Function::new("adler32sum", &[Str], |runtime, args| encode(runtime, args, write_adler32)),
];

const BASE32_DIGITS: &[u8; 32] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/// Appends the decoded bytes, or fails with the offset that Go blames.
type Decoder = fn(&mut Vec<u8>, &[u8]) -> Result<(), usize>;

fn encode<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, write: fn(&mut Vec<u8>, &[u8])) -> Outcome<Value<'a>> {
    runtime.heap.spend(args.str(0).len() / 4 + 8)?;
    runtime.build_string(|out| {
        write(out, args.str(0));
        Ok(())
    })
}

/// Sprig returns the error's text as the result.
fn decode<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, name: &str, decoder: Decoder) -> Outcome<Value<'a>> {
    runtime.heap.spend(args.str(0).len() / 4)?;
    runtime.build_string(|out| {
        if let Err(offset) = decoder(out, args.str(0)) {
            *out = format!("illegal {name} data at input byte {offset}").into_bytes();
        }
        Ok(())
    })
}

fn write_digest<D: Digest>(out: &mut Vec<u8>, bytes: &[u8]) {
    write_hex(out, &D::digest(bytes));
}

fn write_adler32(out: &mut Vec<u8>, bytes: &[u8]) {
    write_uint(out, adler2::adler32_slice(bytes).into());
}

fn write_base32(out: &mut Vec<u8>, bytes: &[u8]) {
    for group in bytes.chunks(5) {
        let bits = group.iter().fold(0_u64, |bits, &byte| bits << 8 | u64::from(byte)) << (8 * (5 - group.len()));
        let used = (group.len() * 8).div_ceil(5);
        out.extend(
            (0..8).map(|at| if at < used { BASE32_DIGITS[(bits >> (35 - 5 * at)) as usize % 32] } else { b'=' }),
        );
    }
}

/// Collects digits of a few bits each into bytes.
#[derive(Default)]
struct Bits {
    pending: u32,
    count: u32,
}

impl Bits {
    fn push(&mut self, out: &mut Vec<u8>, digit: u8, width: u32) {
        self.pending = self.pending << width | u32::from(digit);
        self.count += width;
        if self.count >= 8 {
            self.count -= 8;
            out.push((self.pending >> self.count) as u8);
        }
    }
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Go's `base64.StdEncoding`: padding is required, and line breaks may stand anywhere.
pub fn decode_base64(out: &mut Vec<u8>, text: &[u8]) -> Result<(), usize> {
    let mut symbols = text.iter().copied().enumerate().filter(|&(_, byte)| !is_line_break(byte));
    let (mut bits, mut in_group) = (Bits::default(), 0);
    while let Some((at, byte)) = symbols.next() {
        let digit = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            b'=' if in_group >= 2 => {
                match if in_group == 2 { symbols.next() } else { Some((at, byte)) } {
                    Some((_, b'=')) => return symbols.next().map_or(Ok(()), |(extra, _)| Err(extra)),
                    Some((wrong, _)) => return Err(wrong - 1),
                    None => return Err(text.len()),
                };
            }
            _ => return Err(at),
        };
        bits.push(out, digit, 6);
        in_group = (in_group + 1) % 4;
    }
    if in_group == 0 { Ok(()) } else { Err(text.len() - in_group) }
}

/// Go's `base32.StdEncoding`, whose offsets do not count line breaks.
fn decode_base32(out: &mut Vec<u8>, text: &[u8]) -> Result<(), usize> {
    let text: Vec<u8> = text.iter().copied().filter(|&byte| !is_line_break(byte)).collect();
    let mut bits = Bits::default();
    for (at, &byte) in text.iter().enumerate() {
        let in_group = at % 8;
        match byte {
            b'A'..=b'Z' => bits.push(out, byte - b'A', 5),
            b'2'..=b'7' => bits.push(out, byte - b'2' + 26, 5),
            // Go ignores a few bytes after the padding.
            b'=' if in_group >= 2 && text.len() - at <= 8 => {
                let padding = text.get(at..at + 8 - in_group).ok_or(text.len())?;
                return match padding.iter().position(|&byte| byte != b'=') {
                    Some(wrong) => Err(at + wrong - 1),
                    None if in_group % 3 == 0 => Err(at),
                    None => Ok(()),
                };
            }
            _ => return Err(at),
        }
    }
    if text.len().is_multiple_of(8) { Ok(()) } else { Err(text.len() / 8 * 8) }
}
