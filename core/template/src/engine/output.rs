//! The text that a render writes. An `include` writes here too, and its caller takes the tail back.

use charthouse_value::format::write_value;
use charthouse_value::{Heap, Outcome, Value};
use memchr::memmem::Finder;

use super::Operand;
use crate::Tracer;
use crate::library::strings::write_indented;
use crate::program::Place;

const NO_VALUE: &[u8] = b"<no value>";

pub struct Output<T> {
    bytes: Vec<u8>,
    spare: Vec<u8>,
    no_value: Finder<'static>,
    pub tracer: T,
}

impl<'a, T: Tracer<'a>> Output<T> {
    pub fn new(tracer: T) -> Self {
        Self { bytes: Vec::with_capacity(32 << 10), spare: Vec::new(), no_value: Finder::new(NO_VALUE), tracer }
    }

    pub fn finish(self) -> (Vec<u8>, T) {
        (self.bytes, self.tracer)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// For text of which the tracer has been told.
    #[cfg(feature = "jinja")]
    pub fn append(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
    }

    #[cfg(feature = "jinja")]
    pub fn part(&self, range: std::ops::Range<usize>) -> &[u8] {
        &self.bytes[range]
    }

    #[inline]
    pub fn text(&mut self, text: &[u8], place: impl FnOnce() -> Place<'a>) {
        self.bytes.extend_from_slice(text);
        self.tracer.wrote_text(text, place);
    }

    #[inline]
    pub(super) fn print(
        &mut self,
        heap: &Heap,
        operand: Operand<'a, T::Mark>,
        place: impl FnOnce() -> Place<'a>,
    ) -> Outcome<()> {
        let start = self.len();
        let value = operand.value.unwrap_or(Value::Nil);
        match value {
            Value::Str(text) => self.bytes.extend_from_slice(text),
            Value::Nil => self.bytes.extend_from_slice(NO_VALUE),
            // Go prints a struct through its address if it has one, which may give it a `String` method.
            Value::Record(record) => match record.with_pointer(record.has_address()).stringer() {
                Some(display) => display(record, &mut self.bytes)?,
                None => write_value(heap, &mut self.bytes, Value::Record(record.with_pointer(false)))?,
            },
            _ => write_value(heap, &mut self.bytes, value)?,
        }
        heap.check_length(self.len())?;
        self.tracer.printed(value, self.len() - start, operand.mark, place);
        heap.spend_bytes(self.len() - start)
    }

    /// Only for a render that is not traced.
    pub fn print_indented(&mut self, heap: &Heap, on_new_line: bool, spaces: i64, text: &[u8]) -> Outcome<()> {
        let spaces = usize::try_from(spaces).unwrap_or(usize::MAX);
        let grown_by = |lines: usize| lines.saturating_mul(spaces).saturating_add(text.len());
        // Counting the lines is rarely needed to see that the result fits.
        if heap.check_length(self.len().saturating_add(grown_by(text.len() + 1))).is_err() {
            heap.check_length(self.len().saturating_add(grown_by(memchr::memchr_iter(b'\n', text).count() + 1)))?;
        }
        let start = self.len();
        self.bytes.extend(on_new_line.then_some(b'\n'));
        write_indented(&mut self.bytes, spaces, text);
        heap.spend_bytes(self.len() - start)
    }

    /// Indents the text from `start` on where it stands. Only for a render that is not traced.
    pub fn indent_tail(&mut self, heap: &Heap, on_new_line: bool, spaces: i64, start: usize) -> Outcome<()> {
        let mut tail = std::mem::take(&mut self.spare);
        tail.clear();
        tail.extend_from_slice(&self.bytes[start..]);
        self.bytes.truncate(start);
        let result = self.print_indented(heap, on_new_line, spaces, &tail);
        self.spare = tail;
        result
    }

    /// Moves the text from `start` on to the heap.
    pub fn take_tail(&mut self, heap: &'a Heap, start: usize) -> Outcome<(&'a [u8], T::Mark)> {
        let text = heap.bytes(&self.bytes[start..]);
        self.bytes.truncate(start);
        let mark = self.tracer.captured(text);
        heap.spend_bytes(text.len())?;
        Ok((text, mark))
    }

    /// Drops the text from `start` on, of which the tracer may have seen only a part.
    pub fn discard(&mut self, start: usize) {
        self.bytes.truncate(start);
        self.tracer.discarded(start);
    }

    /// Whether `tpl` would return the text as it is.
    pub fn is_plain(&self, text: &[u8]) -> bool {
        memchr::memchr2_iter(b'{', b'<', text)
            .all(|at| !text[at..].starts_with(b"{{") && !text[at..].starts_with(NO_VALUE))
    }

    /// Helm erases `<no value>` from the output of a file or a `tpl`, even where it was typed.
    pub fn erase_no_value(&mut self, start: usize) {
        let found: Vec<usize> = self.no_value.find_iter(&self.bytes[start..]).map(|at| start + at).collect();
        if !found.is_empty() {
            erase(&mut self.bytes, &found, NO_VALUE.len());
            self.tracer.erased(&found, NO_VALUE.len());
        }
    }
}

/// Cuts runs of `length` bytes at ascending offsets.
fn erase(bytes: &mut Vec<u8>, starts: &[usize], length: usize) {
    let ends = starts.iter().skip(1).copied().chain([bytes.len()]);
    for (count, (start, end)) in starts.iter().zip(ends).enumerate() {
        bytes.copy_within(start + length..end, start - count * length);
    }
    bytes.truncate(bytes.len() - starts.len() * length);
}
