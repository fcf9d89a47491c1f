//! Variables that are declared in an argument that `and` or `or` may skip.
//!
//! If Go skips the declaration, the name still means what it did before. Only the run shows which it is, so such a
//! variable is reached through a pointer. That starts at the earlier meaning, and the declaration turns it.

use charthouse_value::IntType;

use super::Compiler;
use super::scope::Binding;
use crate::program::{Address, Op, Slot, Text};

/// The code from the first jump of an outermost `and` or `or` to its end.
pub struct Skippable {
    start: Address,
    /// Each pointer, in the order of slots, with the meaning that its name had before.
    pointers: Vec<(Slot, Binding)>,
}

impl<'s> Compiler<'s> {
    pub(super) fn begin_skippable(&mut self) {
        let start = self.here();
        self.skippable.get_or_insert(Skippable { start, pointers: Vec::new() });
    }

    #[cold]
    pub(super) fn declare_skippable(&mut self, name: &'s [u8], offset: usize) -> Binding {
        let (Some(Skippable { pointers, .. }), scope) = (&mut self.skippable, &mut self.body.scope) else {
            return Binding::Unset;
        };
        let pointer = match scope.find(name).unwrap_or(Binding::Unset) {
            Binding::Through { pointer, .. } if pointers.first().is_some_and(|(first, _)| *first <= pointer) => pointer,
            earlier => {
                let pointer = scope.allocate(1);
                pointers.push((pointer, earlier));
                pointer
            }
        };
        let (slot, start) = (scope.allocate(1), self.pool.len());
        self.pool.extend_from_slice(name);
        let binding = Binding::Through { pointer, name: Text::in_pool(start, self.pool.len()) };
        scope.bind(name, binding);
        for op in [Op::Store(slot), Op::Int(slot.into(), IntType::Int), Op::Store(pointer), Op::Pop] {
            self.emit(op, offset);
        }
        binding
    }

    /// Sets the pointers before the first jump. They are known only now, so the code after it moves.
    pub(super) fn end_skippable(&mut self, offset: usize) {
        let Some(Skippable { start, pointers }) = self.skippable.take().filter(|it| !it.pointers.is_empty()) else {
            return;
        };
        let set = |(pointer, earlier)| {
            let target = match earlier {
                Binding::Slot(slot) => Op::Int(slot.into(), IntType::Int),
                Binding::Through { pointer, .. } => Op::Load(pointer),
                Binding::Unset => Op::Absent,
            };
            [target, Op::Store(pointer), Op::Pop]
        };
        let (start, added) = (start as usize, Vec::from_iter(pointers.into_iter().flat_map(set)));
        for op in &mut self.code[start..] {
            if let Op::ShortCircuit { target, .. } = op {
                *target += added.len() as Address;
            }
        }
        self.offsets.splice(start..start, added.iter().map(|_| offset as u32));
        self.code.splice(start..start, added);
    }
}
