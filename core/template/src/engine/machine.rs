//! The instruction loop.

use charthouse_value::{Fault, Key, Outcome, Value};

use super::{CallKind, Cursor, Engine, Operand};
use crate::program::{Address, Op, Slot, undefined_variable};
use crate::{Misuse, Tracer};

const BYTES_COMPARED_PER_STEP: usize = 64;

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    /// Runs until the file's body returns. On failure, `stopped` is past the instruction that failed.
    pub(super) fn run(&mut self, stopped: &mut Cursor<'a>) -> Outcome<()> {
        let mut cursor = *stopped;
        let result = self.run_from(&mut cursor);
        *stopped = cursor;
        result
    }

    /// Goes on at `otherwise` unless the running instruction's condition holds, and returns whether it does.
    #[inline(always)]
    fn decide(&mut self, holds: bool, mark: T::Mark, cursor: &mut Cursor<'a>, otherwise: Address) -> bool {
        self.output.tracer.decided(holds, mark, || cursor.place());
        if !holds {
            self.output.tracer.count(cursor.script.first_counter + cursor.script.code.len() + cursor.next - 1);
            cursor.next = otherwise as usize;
        }
        holds
    }

    #[cold]
    fn pointed_at(&self, base: usize, pointer: Slot, name: &[u8]) -> Outcome<usize> {
        match self.stack[base + pointer as usize].value {
            Some(Value::Int(slot, _)) => Ok(base + slot as usize),
            _ => Err(Fault::new(undefined_variable(name))),
        }
    }

    #[inline(always)]
    fn run_from(&mut self, cursor: &mut Cursor<'a>) -> Outcome<()> {
        let mut steps = 0;
        loop {
            let (script, base) = (cursor.script, cursor.base);
            let op = &script.code[cursor.next];
            self.output.tracer.count(script.first_counter + cursor.next);
            cursor.next += 1;
            steps += 1;
            match *op {
                Op::Text(text) => self.output.text(script.text(text), || cursor.place()),
                Op::Print => {
                    let operand = self.pop();
                    self.output.print(self.runtime.heap, operand, || cursor.place())?;
                }
                Op::PrintIndented { function, piped } => self.print_indented(function, piped, *cursor)?,
                Op::Pop => drop(self.pop()),

                Op::Absent => self.stack.push(Operand::new(None)),
                Op::Bool(flag) => self.push(Value::Bool(flag)),
                Op::Int(number, ty) => self.push(Value::Int(number, ty)),
                Op::Float(number) => self.push(Value::Float(number)),
                Op::Complex => {
                    if let (Some(Value::Float(imaginary)), Some(Value::Float(real))) =
                        (self.pop().value, self.pop().value)
                    {
                        self.push(Value::Complex(real, imaginary));
                    }
                }
                Op::Str(text) => self.push(Value::Str(script.text(text))),

                Op::Load(slot) => self.stack.push(self.stack[base + slot as usize]),
                Op::Store(slot) => {
                    let operand = self.pop().settled();
                    self.stack[base + slot as usize] = operand;
                    self.stack.push(operand);
                }
                Op::LoadThrough { pointer, name } => {
                    let local = self.pointed_at(base, pointer, script.text(name))?;
                    self.stack.push(self.stack[local]);
                }
                Op::StoreThrough { pointer, name } => {
                    let (local, operand) = (self.pointed_at(base, pointer, script.text(name))?, self.pop().settled());
                    self.stack[local] = operand;
                    self.stack.push(operand);
                }
                Op::Move { from, to } => self.stack[base + to as usize] = self.stack[base + from as usize],
                Op::Settle => {
                    let operand = self.pop().settled();
                    self.stack.push(operand);
                }
                Op::Field { name, hash } => {
                    let text = script.text(name);
                    steps += text.len() / BYTES_COMPARED_PER_STEP;
                    self.field(Key { text, hash }, *cursor)?;
                }
                Op::Method { name, count, piped, literals } => {
                    self.method(script.text(name), count as usize, piped, literals, *cursor)?;
                }
                Op::Call { function, count, piped, random } => {
                    if random {
                        self.seed_call(function, Some(*cursor))?;
                    }
                    self.call(function, count as usize, piped, *cursor)?;
                }
                Op::Include { piped } => {
                    self.meter(&mut steps)?;
                    *cursor = self.include(piped, *cursor)?;
                }
                Op::Tpl { piped } => {
                    self.meter(&mut steps)?;
                    *cursor = self.tpl(piped, *cursor)?;
                }
                Op::Template(name) => {
                    self.meter(&mut steps)?;
                    let dot = self.pop();
                    *cursor = self.enter_named(CallKind::Template, script.text(name), dot, *cursor)?;
                }
                Op::Return => {
                    self.meter(&mut steps)?;
                    let Some(frame) = self.frames.pop() else { return Ok(()) };
                    self.stack.truncate(base);
                    *cursor = frame.caller;
                    let done = self.leave(frame)?;
                    (0..done)
                        .for_each(|step| self.output.tracer.count(cursor.script.first_counter + cursor.next + step));
                    cursor.next += done;
                }

                Op::Jump(target) => cursor.next = target as usize,
                Op::JumpIfFalse(target) => {
                    let condition = self.pop();
                    self.decide(condition.is_true(), condition.mark, cursor, target);
                }
                Op::ShortCircuit { stop_on, target } => {
                    if let Some(top) = self.stack.last().filter(|_| T::IS_ACTIVE) {
                        self.output.tracer.decided(top.is_true(), top.mark, || cursor.place());
                    }
                    if self.stack.pop_if(|top| top.is_true() != stop_on).is_none() {
                        cursor.next = target as usize;
                    }
                }
                Op::With { slot, otherwise } => {
                    let dot = self.pop();
                    if self.decide(dot.is_true(), dot.mark, cursor, otherwise) {
                        self.stack[base + slot as usize] = dot;
                    }
                }
                Op::RangeStart { slot, two_variables, otherwise } => {
                    let subject = self.stack.last().map(|subject| subject.mark).unwrap_or_default();
                    let started = self.start_range(base + slot as usize, two_variables);
                    let has_items = started.inspect_err(|_| self.output.tracer.misused(Misuse::Range, subject))?;
                    self.decide(has_items, subject, cursor, otherwise);
                }
                Op::RangeNext { slot, done } => {
                    self.meter(&mut steps)?;
                    if !self.advance_range(base + slot as usize, *cursor) {
                        cursor.next = done as usize;
                    }
                }
                Op::Fail(message) => return Err(Fault::new(String::from_utf8_lossy(script.text(message)))),
            }
        }
    }
}
