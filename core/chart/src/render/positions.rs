//! Finds the lines of many offsets in the same few texts.

use charthouse_model::Position;
use charthouse_template::Place;
use charthouse_value::Heap;
use memchr::{memchr_iter, memrchr};
use rustc_hash::FxHashMap;

/// Counting the line breaks of a block takes about as long as finding one.
const BLOCK: usize = 256;

/// The line in which each block of a text starts, by the text's address.
#[derive(Default)]
pub struct Positions(FxHashMap<*const [u8], Vec<u32>>);

impl Positions {
    /// The number of the line that holds an offset, from 1.
    pub fn line(&mut self, text: &[u8], offset: usize) -> u32 {
        let breaks = |part: &[u8]| memchr_iter(b'\n', part).count() as u32;
        let first_lines = self.0.entry(text).or_insert_with(|| {
            let mut lines = vec![1];
            text.chunks(BLOCK).for_each(|block| lines.push(lines[lines.len() - 1] + breaks(block)));
            lines
        });
        let offset = offset.min(text.len());
        first_lines[offset / BLOCK] + breaks(&text[offset / BLOCK * BLOCK..offset])
    }

    pub fn of(&mut self, heap: &Heap, Place { source, offset, .. }: Place<'_>) -> Position {
        let offset = offset.min(source.len());
        let start = memrchr(b'\n', &source[..offset]).map_or(0, |at| at + 1);
        heap.charge((offset - start) / 16);
        Position { line: self.line(source, offset), ..Position::of(&source[start..], offset - start) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_has_the_position_that_a_scan_gives() {
        let (heap, mut positions) = (Heap::default(), Positions::default());
        let text: String = (0..40).map(|length| "é".repeat(length * length % 170) + "\n").collect();
        for source in [text.as_bytes(), &text.as_bytes()[..2 * BLOCK], b""] {
            for offset in 0..=source.len() {
                assert_eq!(positions.of(&heap, Place { file: None, source, offset }), Position::of(source, offset));
            }
        }
    }
}
