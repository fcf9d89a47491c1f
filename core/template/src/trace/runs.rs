//! The origin of each byte of a text, kept as runs of bytes that share one.

use std::cell::Cell;
use std::ops::Range;

/// The number of an origin in a trace.
pub type OriginId = u32;

#[derive(Clone, Copy)]
pub struct Run {
    pub start: usize,
    pub origin: OriginId,
}

/// No run is empty, and neighbours differ in origin.
#[derive(Default)]
pub struct Runs {
    runs: Vec<Run>,
    length: usize,
    /// Most searches go through the text in order, so each starts near the one before.
    last_found: Cell<usize>,
}

const NEARBY: usize = 8;

impl Runs {
    /// The length of the text.
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.runs[..])
    }

    pub fn push(&mut self, origin: OriginId, length: usize) {
        if length > 0 && self.runs.last().is_none_or(|last| last.origin != origin) {
            self.runs.push(Run { start: self.length, origin });
        }
        self.length += length;
    }

    pub fn extend(&mut self, pieces: impl Iterator<Item = (OriginId, Range<usize>)>) {
        pieces.for_each(|(origin, range)| self.push(origin, range.len()));
    }

    fn started_by(&self, offset: usize) -> usize {
        let has_started = |run: &Run| run.start <= offset;
        let from = self.last_found.get().saturating_sub(1);
        let count = match self.runs.get(from..from + NEARBY) {
            Some(near @ [first, .., last]) if has_started(first) && !has_started(last) => {
                from + near.partition_point(has_started)
            }
            _ => self.runs.partition_point(has_started),
        };
        self.last_found.set(count.saturating_sub(1));
        count
    }

    pub fn at(&self, offset: usize) -> Option<Run> {
        (offset < self.length).then(|| self.runs[self.started_by(offset) - 1])
    }

    /// The runs within a range, cut to it, with offsets from its start.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = (OriginId, Range<usize>)> {
        let end = range.end.min(self.length);
        let runs = if range.start < end { &self.runs[self.started_by(range.start) - 1..] } else { &[] };
        let ends = runs.iter().skip(1).map(|next| next.start).chain([end]);
        runs.iter().zip(ends).take_while(move |(run, _)| run.start < end).map(move |(run, own_end)| {
            (run.origin, run.start.saturating_sub(range.start)..own_end.min(end) - range.start)
        })
    }

    pub fn truncate(&mut self, length: usize) {
        self.runs.truncate(self.runs.partition_point(|run| run.start < length));
        self.length = self.length.min(length);
    }

    pub fn split_off(&mut self, offset: usize) -> Self {
        let mut rest = Self::default();
        rest.extend(self.within(offset..self.length));
        self.truncate(offset);
        rest
    }

    /// This takes as long as there are runs after the byte.
    pub fn replace(&mut self, offset: usize, origin: OriginId) {
        let rest = self.split_off(offset + 1);
        self.truncate(offset);
        self.push(origin, 1);
        self.extend(rest.within(0..rest.length));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(pieces: impl Iterator<Item = (OriginId, Range<usize>)>) -> Vec<OriginId> {
        pieces.flat_map(|(origin, range)| range.map(move |_| origin)).collect()
    }

    #[test]
    fn runs_act_as_one_origin_for_each_byte() {
        let (mut runs, mut bytes, mut state) = (Runs::default(), Vec::new(), 1_usize);
        let mut below = |bound: usize| {
            state = state * 75 % 65_537;
            state % bound
        };
        for _ in 0..2000 {
            let (origin, offset, length) = (below(3) as OriginId, below(bytes.len() + 1), below(5));
            match below(12) {
                0 => assert_eq!(spelt(runs.split_off(offset).within(0..usize::MAX)), bytes.split_off(offset)),
                1..4 if offset < bytes.len() => {
                    runs.replace(offset, origin);
                    bytes[offset] = origin;
                }
                _ => {
                    runs.push(origin, length);
                    bytes.resize(bytes.len() + length, origin);
                }
            }
            assert_eq!(runs.at(offset).map(|run| run.origin), bytes.get(offset).copied());
            assert_eq!(spelt(runs.within(offset..offset + length)), bytes[offset..bytes.len().min(offset + length)]);
            assert_eq!(runs.runs.len(), bytes.chunk_by(|first, second| first == second).count());
        }
    }
}
