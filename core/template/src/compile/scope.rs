//! Gives each variable of one template body its slot.

use rustc_hash::FxHashMap;

use crate::program::{DOT_SLOT, ROOT_SLOT, Slot, Text};

/// What a variable's name means at some point.
#[derive(Clone, Copy)]
pub enum Binding {
    Slot(Slot),
    /// `and` or `or` may have skipped its declaration, so `pointer` holds the number of the slot that is in force.
    Through {
        pointer: Slot,
        name: Text,
    },
    /// Go's parser knows the name, but no value has it when the template runs: `$x = 1` with no `$x := ...` before.
    Unset,
}

/// A point to return to when a block ends.
#[derive(Clone, Copy)]
pub struct Mark {
    declared: usize,
    next_slot: Slot,
    dot: Slot,
}

pub struct Scope<'s> {
    bindings: FxHashMap<&'s [u8], Binding>,
    /// Each declaration in force, with the binding that it hides.
    declared: Vec<(&'s [u8], Option<Binding>)>,
    next_slot: Slot,
    pub slots: u32,
    pub dot: Slot,
}

impl<'s> Scope<'s> {
    pub fn new() -> Self {
        let slots = DOT_SLOT + 1;
        Self { bindings: FxHashMap::default(), declared: Vec::new(), next_slot: slots, slots, dot: DOT_SLOT }
    }

    /// `name` has no `$`.
    pub fn find(&self, name: &[u8]) -> Option<Binding> {
        self.bindings.get(name).copied().or(name.is_empty().then_some(Binding::Slot(ROOT_SLOT)))
    }

    pub fn allocate(&mut self, count: u32) -> Slot {
        self.next_slot += count;
        self.slots = self.slots.max(self.next_slot);
        self.next_slot - count
    }

    pub fn declare(&mut self, name: &'s [u8]) -> Slot {
        let slot = self.allocate(1);
        self.bind(name, Binding::Slot(slot));
        slot
    }

    /// Makes a name legal without giving it a value.
    pub fn mention(&mut self, name: &'s [u8]) {
        if self.find(name).is_none() {
            self.bind(name, Binding::Unset);
        }
    }

    pub fn bind(&mut self, name: &'s [u8], binding: Binding) {
        self.declared.push((name, self.bindings.insert(name, binding)));
    }

    pub fn mark(&self) -> Mark {
        Mark { declared: self.declared.len(), next_slot: self.next_slot, dot: self.dot }
    }

    pub fn restore(&mut self, mark: Mark) {
        for (name, hidden) in self.declared.drain(mark.declared..).rev() {
            match hidden {
                Some(binding) => self.bindings.insert(name, binding),
                None => self.bindings.remove(name),
            };
        }
        (self.next_slot, self.dot) = (mark.next_slot, mark.dot);
    }

    /// Leaves a branch for its `else`, where Go's parser still knows the branch's variables.
    pub fn restore_for_else(&mut self, mark: Mark) {
        let names: Vec<_> = self.declared[mark.declared..].iter().map(|&(name, _)| name).collect();
        self.restore(mark);
        names.into_iter().for_each(|name| self.mention(name));
    }
}
