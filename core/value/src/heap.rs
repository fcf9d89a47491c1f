use std::cell::Cell;

use bumpalo::Bump;
use charthouse_model::{Limits, Speller};

use crate::{Fault, Outcome};

/// Bytes that can be copied or scanned in about the time of one template instruction.
const BYTES_PER_STEP: usize = 16;

/// The memory of one render, and its meters.
///
/// Nothing is freed before the heap is dropped, and no destructor runs. Allocation is counted but never refused:
/// call [`Self::reserve`] before making anything whose size a chart chooses, and [`Self::spend`] in any loop whose
/// length it chooses.
pub struct Heap {
    bump: Bump,
    limits: Limits,
    bytes: Cell<u64>,
    steps: Cell<u64>,
    /// For suggestions among names that a chart chooses.
    pub speller: Speller,
}

impl Heap {
    pub fn new(mut limits: Limits) -> Self {
        limits.value_depth = limits.value_depth.min(Limits::MAX_VALUE_DEPTH);
        let (bytes, steps, speller) = Default::default();
        Self { bump: Bump::with_capacity(60 << 10), limits, bytes, steps, speller }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The bytes allocated and the steps spent so far.
    pub fn usage(&self) -> (u64, u64) {
        (self.bytes.get(), self.steps.get())
    }

    /// Counts work, and fails once work or memory is past its limit.
    #[inline]
    pub fn spend(&self, steps: usize) -> Outcome<()> {
        if self.affords(steps) { Ok(()) } else { Err(self.exhausted()) }
    }

    /// As [`Self::spend`], for code that cannot fail. It stops short on false, and the next `spend` reports why.
    #[inline]
    pub fn affords(&self, steps: usize) -> bool {
        self.charge(steps);
        self.steps.get() <= self.limits.work && self.bytes.get() <= self.limits.memory
    }

    /// Counts work that is done in any case.
    #[inline]
    pub fn charge(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps as u64));
    }

    /// Counts the work of one pass over `bytes` bytes.
    #[inline]
    pub fn spend_bytes(&self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / BYTES_PER_STEP + 1)
    }

    /// Fails if a string or an output buffer of this length would be too large.
    #[inline]
    pub fn check_length(&self, length: usize) -> Outcome<()> {
        if length as u64 > self.limits.output_size {
            return Err(Fault::limit("the text is too large", "outputSize", self.limits.output_size));
        }
        Ok(())
    }

    /// Fails if `count` things of type `T` would not fit in the memory that is left.
    #[inline]
    pub fn reserve<T>(&self, count: usize) -> Outcome<()> {
        let wanted = (count as u64).saturating_mul(size_of::<T>() as u64);
        if self.bytes.get().saturating_add(wanted) > self.limits.memory {
            return Err(self.out_of_memory());
        }
        Ok(())
    }

    /// Counts memory that the render holds outside the heap, such as a compiled pattern.
    #[inline]
    pub fn account(&self, bytes: usize) {
        self.bytes.set(self.bytes.get().saturating_add(bytes as u64));
    }

    #[cold]
    fn exhausted(&self) -> Fault {
        if self.bytes.get() > self.limits.memory {
            return self.out_of_memory();
        }
        Fault::limit("the render does too much work", "work", self.limits.work)
    }

    #[cold]
    fn out_of_memory(&self) -> Fault {
        Fault::limit("the render needs too much memory", "memory", self.limits.memory)
    }

    /// The allowance for one recursive walk over a value.
    pub fn depth(&self) -> Depth<'_> {
        Depth { heap: self, left: self.limits.value_depth }
    }

    #[inline]
    pub fn alloc<T>(&self, item: T) -> &T {
        const { assert!(!std::mem::needs_drop::<T>(), "the heap runs no destructor") };
        self.account(size_of::<T>());
        self.bump.alloc(item)
    }

    #[inline]
    pub fn bytes(&self, bytes: &[u8]) -> &[u8] {
        self.copy_slice(bytes)
    }

    pub fn str(&self, text: &str) -> &str {
        self.account(text.len());
        self.bump.alloc_str(text)
    }

    #[inline]
    pub fn copy_slice<T: Copy>(&self, items: &[T]) -> &mut [T] {
        self.account(size_of_val(items));
        self.bump.alloc_slice_copy(items)
    }

    #[inline]
    pub fn fill_slice<T: Copy>(&self, length: usize, item: impl FnMut(usize) -> T) -> &mut [T] {
        self.account(length * size_of::<T>());
        self.bump.alloc_slice_fill_with(length, item)
    }
}

impl Default for Heap {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

/// How much deeper a recursive walk may go. It is what ends a walk over a dict that contains itself.
#[derive(Clone, Copy)]
pub struct Depth<'a> {
    heap: &'a Heap,
    left: u32,
}

impl<'a> Depth<'a> {
    /// Enters a map or list of `items` items, and counts the work of visiting them.
    #[inline]
    pub fn descend(self, items: usize) -> Outcome<Self> {
        let Some(left) = self.left.checked_sub(1) else {
            let limit = self.heap.limits.value_depth.into();
            return Err(Fault::limit("the value is nested too deeply, or contains itself", "valueDepth", limit));
        };
        self.heap.spend(items + 1)?;
        Ok(Self { left, ..self })
    }

    pub fn heap(self) -> &'a Heap {
        self.heap
    }
}
