//! What templates of another language need of the engine: its functions, its named templates and its output.

use std::ops::Range;

use charthouse_value::{Heap, Outcome, Value};

use super::{Engine, Failure, Target};
use crate::Tracer;
use crate::library::Callee;
use crate::program::{Op, Place, Script};
use crate::trace::Call;

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    pub fn heap(&self) -> &'a Heap {
        self.runtime.heap
    }

    pub(crate) fn tracer(&mut self) -> &mut T {
        &mut self.output.tracer
    }

    /// Calls a function for `file`, with arguments that have its types.
    pub(crate) fn call_for(
        &mut self,
        file: &'a str,
        callee: Callee,
        arguments: &[Value<'a>],
        caller: Place<'a>,
    ) -> Outcome<Value<'a>> {
        self.file = file;
        self.seeds.guest = Some(caller);
        if let Callee::Random(function) = callee {
            self.seed_call(function, None)?;
        }
        self.arguments.clear();
        self.arguments.extend(arguments);
        let result = self.invoke(callee.function())?;
        self.output.tracer.guest_called(Call { name: callee.function().name, arguments, result });
        Ok(result)
    }

    /// Runs `include` or `tpl` as a Go template of that one action would, so that all their rules hold.
    pub(crate) fn include_for(
        &mut self,
        file: &'a str,
        callee: Callee,
        (text, dot): (&'a [u8], Value<'a>),
        caller: Place<'a>,
    ) -> Result<Outcome<Value<'a>>, Box<Failure<'a>>> {
        let call = if let Callee::Tpl = callee { Op::Tpl { piped: false } } else { Op::Include { piped: false } };
        self.seeds.guest = Some(caller);
        let heap = self.heap();
        let script = heap.alloc(Script::of_call(heap, call, text, caller));
        let range = self.render_target(file, Target { script, body: script.root }, dot)?;
        Ok(self.output.take_tail(heap, range.start).map(|(text, _)| Value::Str(text)))
    }

    /// Lets `include` find what a file has rendered, under the file's name.
    pub fn publish(&mut self, file: &'a str, source: &'a [u8], output: Range<usize>) {
        let (heap, place) = (self.heap(), Place { file: Some(file), source, offset: 0 });
        let script = heap.alloc(Script::of_output(heap, heap.bytes(self.output.part(output)), place));
        // Only a definition can be refused, and it has none.
        let _ = self.names.link(file, script);
    }

    /// Appends a file's text, of which the tracer has been told, and returns where it is.
    pub(crate) fn append(&mut self, text: &[u8]) -> Outcome<Range<usize>> {
        let start = self.output.len();
        self.output.append(text);
        self.heap().check_length(self.output.len()).inspect_err(|_| self.output.discard(start))?;
        Ok(start..self.output.len())
    }
}
