//! Keeps the places of a trace in a fifth of their size, as a large render has tens of thousands.

use std::ptr;

use charthouse_value::Heap;

use crate::program::Place;

/// A [`Place`], by the number of its source in [`Places`].
#[derive(Clone, Copy)]
pub struct PackedPlace {
    source: u32,
    offset: u32,
}

/// The start of a source, once for each time that the render has come to it.
#[derive(Default)]
pub struct Places<'a>(Vec<Place<'a>>);

impl<'a> Places<'a> {
    pub fn pack(&mut self, heap: &Heap, place: Place<'a>) -> PackedPlace {
        let name = |place: &Place<'a>| place.file.map(ptr::from_ref);
        if !self.0.last().is_some_and(|last| ptr::eq(last.source, place.source) && name(last) == name(&place)) {
            heap.account(size_of::<Place<'_>>());
            self.0.push(Place { offset: 0, ..place });
        }
        // Compiled code has offsets of 32 bits too.
        PackedPlace { source: self.0.len() as u32 - 1, offset: place.offset as u32 }
    }

    pub fn unpack(&self, packed: PackedPlace) -> Place<'a> {
        Place { offset: packed.offset as usize, ..self.0[packed.source as usize] }
    }
}
