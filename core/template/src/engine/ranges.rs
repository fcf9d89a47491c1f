//! The steps of `range`.

use charthouse_value::{Fault, IntType, List, ListType, Outcome, Value};

use super::{Cursor, Engine, Operand};
use crate::Tracer;
use crate::program::range::{ELEMENT, ENTRIES, KEY, POSITION, SUBJECT};

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    /// Takes the subject off the stack, and returns whether it has any element.
    pub(super) fn start_range(&mut self, locals: usize, two_variables: bool) -> Outcome<bool> {
        let subject = self.pop();
        self.stack[locals + SUBJECT as usize] = subject;
        self.stack[locals + POSITION as usize].value = Some(Value::int(0));
        match subject.value {
            None | Some(Value::Nil) => Ok(false),
            Some(Value::List(_) | Value::Bytes(_)) => Ok(subject.is_true()),
            Some(Value::Map(map)) => {
                // Go sorts the entries first, so changes to the map do not show in the loop.
                let entries = map.dict.sorted();
                entries.iter().try_for_each(|(key, _)| self.runtime.heap.spend_bytes(key.len()))?;
                let flat = List::from_fn(self.runtime.heap, ListType::Any, entries.len() * 2, |index| {
                    let (key, value) = entries[index / 2];
                    if index % 2 == 0 { Value::Str(key) } else { value }
                });
                self.stack[locals + ENTRIES as usize].value = Some(flat.into());
                Ok(!entries.is_empty())
            }
            Some(Value::Int(..)) if two_variables => Err(Fault::new("a range over an integer sets only one variable")),
            Some(Value::Int(count, _)) => Ok(count > 0),
            Some(other) => {
                let mut wording = b"range can't iterate over ".to_vec();
                charthouse_value::format::write_value(self.runtime.heap, &mut wording, other)?;
                let fault = Fault::new(format!("range cannot iterate over a {}", other.type_name()));
                Err(fault.in_go(String::from_utf8_lossy(&wording)))
            }
        }
    }

    /// Sets the key and the element, and returns whether there was one more.
    #[inline]
    pub(super) fn advance_range(&mut self, locals: usize, cursor: Cursor<'a>) -> bool {
        let locals = &mut self.stack[locals..];
        let subject = locals[SUBJECT as usize];
        let Some(Value::Int(position, _)) = locals[POSITION as usize].value else { return false };
        let (index, mut key) = (position as usize, Value::int(position));
        let element = match (subject.value, locals[ENTRIES as usize].value) {
            (Some(Value::List(list)), _) => list.get(index),
            (Some(Value::Bytes(bytes)), _) => bytes.get(index).map(|&byte| Value::Int(byte.into(), IntType::Uint8)),
            (Some(Value::Int(count, ty)), _) => (position < count).then_some(Value::Int(position, ty)),
            (Some(Value::Map(_)), Some(Value::List(entries))) => {
                key = entries.get(index * 2).unwrap_or(Value::Nil);
                entries.get(index * 2 + 1)
            }
            _ => None,
        };
        let (Some(container), Some(_)) = (subject.value, element) else { return false };
        let mark = self.output.tracer.read(container, key, subject.mark, || cursor.place());
        locals[POSITION as usize].value = Some(Value::int(position + 1));
        locals[KEY as usize] = Operand { value: Some(key), mark };
        locals[ELEMENT as usize] = Operand { value: element, mark };
        true
    }
}
