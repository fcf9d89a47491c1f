use charthouse_model::Limits;

use crate::Heap;

/// One set of limits for a job of many parts, each of which has a short-lived [`Heap`]. With limits of their own, a
/// chart could multiply them by the number of its files or documents.
pub struct Allowance {
    limits: Limits,
    kept_bytes: usize,
    steps: usize,
}

impl Allowance {
    pub fn new(limits: Limits) -> Self {
        Self { limits, kept_bytes: 0, steps: 0 }
    }

    /// A heap for the next part, which starts with what the earlier ones have used.
    pub fn heap(&self) -> Heap {
        let heap = Heap::new(self.limits);
        heap.account(self.kept_bytes);
        heap.charge(self.steps);
        heap
    }

    /// Counts the work done on the last heap, and the bytes that outlive it.
    pub fn settle(&mut self, heap: &Heap, kept_bytes: usize) {
        self.kept_bytes = self.kept_bytes.saturating_add(kept_bytes);
        self.steps = heap.usage().1.try_into().unwrap_or(usize::MAX);
    }
}
