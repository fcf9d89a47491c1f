//! Counts how often each line and branch of the templates runs.
//!
//! A render only adds to numbered counters. A [`Layout`] says what those of one source mean.

mod go;
mod layout;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::layout::{Arm, Layout};
pub(crate) use self::layout::{Count, Helper, Stretch};
use crate::Tracer;

/// The counters of any number of renders. Render with `&mut Counts` as the tracer.
///
/// It knows a source by its address, so it belongs to one loaded chart and the clones of that.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    sources: FxHashMap<SourceId, Range<usize>>,
    counters: Vec<u64>,
}

/// A source's address and length.
type SourceId = (usize, usize);

fn id_of(source: &[u8]) -> SourceId {
    (source.as_ptr().addr(), source.len())
}

impl Counts {
    /// Adds the counts of other renders, such as another thread's.
    pub fn merge(&mut self, other: &Self) {
        for (&source, range) in &other.sources {
            let first = self.reserve(source, range.len());
            let pairs = self.counters[first..].iter_mut().zip(&other.counters[range.clone()]);
            pairs.for_each(|(sum, count)| *sum += count);
        }
    }

    /// The counters of a source: none if no render has linked it.
    pub fn of(&self, source: &[u8]) -> &[u64] {
        self.sources.get(&id_of(source)).map_or(&[], |range| &self.counters[range.clone()])
    }

    pub(crate) fn first_of(&mut self, source: &[u8], counters: usize) -> usize {
        self.reserve(id_of(source), counters)
    }

    #[inline]
    pub(crate) fn add_one(&mut self, counter: usize) {
        if let Some(count) = self.counters.get_mut(counter) {
            *count += 1;
        }
    }

    fn reserve(&mut self, source: SourceId, length: usize) -> usize {
        let end = self.counters.len();
        let range = self.sources.entry(source).or_insert(end..end);
        if range.len() < length {
            *range = end..end + length;
            self.counters.resize(range.end, 0);
        }
        range.start
    }
}

impl Tracer<'_> for &mut Counts {
    const IS_ACTIVE: bool = false;
    const COUNTS: bool = true;
    type Mark = ();

    fn first_counter(&mut self, source: &[u8], counters: usize) -> usize {
        self.first_of(source, counters)
    }

    #[inline]
    fn count(&mut self, counter: usize) {
        self.add_one(counter);
    }
}
