//! Whether a text is what a render could have written with other entropy, at another time.

use std::cmp::Reverse;
use std::ops::Range;

use charthouse_value::{Depth, Heap, Outcome};
use memchr::memmem;

use super::{Drawn, Piece, Shape};
use crate::library::crypto::{certified_names, decode_base64, is_bcrypt_of};

/// Where a piece stands in a text.
struct Hole<'d> {
    range: Range<usize>,
    piece: &'d Piece,
}

impl Drawn {
    /// Whether `other` differs from `rendered`, a text of this render, only in its random pieces.
    pub fn fits(&self, heap: &Heap, rendered: &[u8], other: &[u8]) -> Outcome<bool> {
        self.fits_within(heap.depth(), rendered, other)
    }

    fn fits_within(&self, depth: Depth<'_>, rendered: &[u8], other: &[u8]) -> Outcome<bool> {
        let holes = self.holes(depth.heap(), rendered)?;
        let start_of = |index: usize| holes.get(index).map_or(rendered.len(), |hole| hole.range.start);
        if !other.starts_with(&rendered[..start_of(0)]) {
            return Ok(false);
        }
        // The offsets in `other` at which the next hole can start.
        let mut starts = vec![start_of(0)];
        for (index, hole) in holes.iter().enumerate() {
            let (own, fixed) = (&rendered[hole.range.clone()], &rendered[hole.range.end..start_of(index + 1)]);
            let is_last = index + 1 == holes.len();
            let mut next = Vec::new();
            for start in starts {
                for end in hole.piece.lengths(depth.heap(), own, &other[start..])?.map(|length| start + length) {
                    depth.heap().spend(1 + fixed.len() / 64)?;
                    if other[end..].starts_with(fixed)
                        && (!is_last || end + fixed.len() == other.len())
                        && self.stands_for(depth, hole.piece, own, &other[start..end])?
                    {
                        depth.heap().reserve::<[usize; 2]>(next.len())?;
                        next.push(end + fixed.len());
                    }
                }
            }
            next.sort_unstable();
            next.dedup();
            starts = next;
        }
        Ok(starts.contains(&other.len()))
    }

    /// In their order. Of those that overlap, the first and then the longest counts.
    fn holes(&self, heap: &Heap, text: &[u8]) -> Outcome<Vec<Hole<'_>>> {
        let mut holes = Vec::new();
        for piece in &self.pieces {
            heap.spend(1 + text.len() / 64)?;
            for start in memmem::find_iter(text, &piece.text) {
                let length = match piece.shape {
                    Shape::PemBody => text[start..].iter().take_while(|byte| is_in_pem_body(**byte)).count(),
                    _ => piece.text.len(),
                };
                heap.spend(1 + length / 8)?;
                heap.reserve::<[Hole<'_>; 2]>(holes.len())?;
                holes.push(Hole { range: start..start + length, piece });
            }
        }
        holes.sort_by_cached_key(|hole| (hole.range.start, Reverse(hole.range.end)));
        holes.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        Ok(holes)
    }

    /// Whether `other` came from the same inputs as `own`, as far as it shows them.
    fn stands_for(&self, depth: Depth<'_>, piece: &Piece, own: &[u8], other: &[u8]) -> Outcome<bool> {
        match &piece.shape {
            Shape::SameLength | Shape::Integer | Shape::Free => Ok(true),
            Shape::Bcrypt(password) => is_bcrypt_of(depth.heap(), other, password),
            Shape::Base64(plain) => {
                let depth = depth.descend(other.len())?;
                decode_base64(other).map_or(Ok(false), |other| self.fits_within(depth, plain, &other))
            }
            Shape::PemBody => {
                depth.heap().spend(own.len() + other.len())?;
                let [own, other] = [own, other].map(|body| der_of(body).and_then(|der| certified_names(&der)));
                Ok(own == other)
            }
        }
    }
}

impl Piece {
    /// How much of the start of `other` could stand in the place of `own`.
    fn lengths(&self, heap: &Heap, own: &[u8], other: &[u8]) -> Outcome<Range<usize>> {
        let allows: fn(u8) -> bool = match self.shape {
            Shape::SameLength | Shape::Bcrypt(_) => return Ok(own.len()..own.len().min(other.len()) + 1),
            Shape::Integer => |byte| byte.is_ascii_digit() || byte == b'-',
            Shape::Free if own.contains(&b'\n') => |_| true,
            Shape::Free => |byte| byte != b'\n',
            Shape::Base64(_) => is_base64,
            Shape::PemBody => is_in_pem_body,
        };
        let longest = other.iter().take_while(|byte| allows(**byte)).count();
        heap.spend_bytes(own.len() + longest)?;
        Ok(1..longest + 1)
    }
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

fn is_in_pem_body(byte: u8) -> bool {
    is_base64(byte) || byte.is_ascii_whitespace() || byte == b'\\'
}

/// The body may be indented, or quoted with `\n` for its line breaks.
fn der_of(body: &[u8]) -> Option<Vec<u8>> {
    let body = String::from_utf8_lossy(body).replace("\\n", "");
    decode_base64(&Vec::from_iter(body.bytes().filter(|&byte| is_base64(byte))))
}
