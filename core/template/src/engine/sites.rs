//! Tells a call from its namesakes without line numbers, and without counting what ran before it.

use charthouse_value::{Outcome, Value};
use sha2::{Digest, Sha256};

use super::{Cursor, Engine};
use crate::Tracer;
use crate::program::{Op, Place, Script, range};

/// Only this much of an action's text tells it from others.
const LONGEST_LABEL: usize = 200;

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    /// Adds the call that `cursor` is making: the key of each `range` around it, and how many calls of the same thing
    /// stand before it in its template.
    pub(super) fn digest_site(&self, digest: &mut Sha256, cursor: Cursor<'a>) -> Outcome<()> {
        let (script, address, heap) = (cursor.script, cursor.next - 1, self.runtime.heap);
        let own = callee(script, address);
        let mut namesakes = 0;
        for earlier in (0..address).rev() {
            match script.code[earlier] {
                // A definition ends with the first, and starts after the second.
                Op::Return => break,
                Op::Jump(end) if end as usize > address && matches!(script.code[end as usize - 1], Op::Return) => break,
                Op::RangeStart { slot, otherwise, .. } if otherwise as usize > address => {
                    match self.stack.get(cursor.base + (slot + range::KEY) as usize).and_then(|key| key.value) {
                        Some(Value::Int(index, _)) => digest_number(digest, index as u64),
                        Some(Value::Str(key)) => self.digest_name(digest, key)?,
                        _ => {}
                    }
                }
                Op::Include { .. } | Op::Tpl { .. } | Op::Template(_) | Op::Call { random: true, .. } => {
                    heap.spend(10)?;
                    namesakes += u64::from(callee(script, earlier) == own);
                }
                _ => {}
            }
            heap.spend(usize::from(earlier % 4 == 0))?;
        }
        if let Op::Tpl { .. } = script.code[address] {
            self.digest_name(digest, own)?;
        }
        digest_namesakes(digest, namesakes);
        Ok(())
    }

    /// As [`Self::digest_site`] for a template of another language, of which only the text is known.
    pub(super) fn digest_guest_site(&self, digest: &mut Sha256, place: Place<'a>, callee: &[u8]) -> Outcome<()> {
        let before = &place.source[..place.offset.min(place.source.len())];
        self.runtime.heap.spend_bytes(before.len())?;
        let is_whole = |at: &usize| !place.source.get(at + callee.len()).is_some_and(u8::is_ascii_alphanumeric);
        digest_namesakes(digest, memchr::memmem::find_iter(before, callee).filter(is_whole).count() as u64);
        Ok(())
    }

    pub(super) fn digest_name(&self, digest: &mut Sha256, name: &[u8]) -> Outcome<()> {
        digest_number(digest, name.len() as u64);
        digest.update(name);
        self.runtime.heap.spend_bytes(name.len())
    }
}

fn digest_number(digest: &mut Sha256, number: u64) {
    digest.update(number.to_le_bytes());
}

/// The count is inverted, so that it cannot be taken for an index or a length.
fn digest_namesakes(digest: &mut Sha256, count: u64) {
    if count > 0 {
        digest_number(digest, !count);
    }
}

/// What an instruction calls, as far as its text says: a function, a template, or the arguments of `tpl`.
fn callee<'a>(script: &Script<'a>, address: usize) -> &'a [u8] {
    let rest = script.source.get(script.place(address).offset..).unwrap_or_default();
    let action = rest[..rest.len().min(LONGEST_LABEL)].split(|byte| b"|}".contains(byte)).next().unwrap_or_default();
    match script.code[address] {
        Op::Call { function, .. } => function.name.as_bytes(),
        Op::Template(name) => script.text(name),
        Op::Include { .. } => action.split(|&byte| byte == b'"').nth(1).unwrap_or_default(),
        _ => action.strip_suffix(b"-").unwrap_or(action).trim_ascii_end(),
    }
}
