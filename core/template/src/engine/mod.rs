//! Runs compiled templates.

mod calls;
mod fields;
#[cfg(feature = "jinja")]
mod guest;
mod machine;
mod names;
mod output;
mod ranges;
mod seeds;
mod sites;

use std::ops::Range;

use charthouse_value::{Fault, Outcome, Value};

use self::names::{Names, Target};
use self::output::Output;
use self::seeds::Seeds;
use crate::program::{Compiled, Place, Script, Trail};
use crate::{Runtime, SyntaxError, Tracer};

/// Why a template failed, and where.
#[derive(Debug)]
pub struct Failure<'a> {
    pub fault: Fault,
    pub trail: Trail<'a>,
    /// Where the text of a `tpl` call does not parse.
    pub syntax_place: Option<Place<'a>>,
}

/// A value on the stack. `None` is Go's invalid value: what a nil becomes at the end of a command.
#[derive(Clone, Copy)]
struct Operand<'a, Mark> {
    value: Option<Value<'a>>,
    mark: Mark,
}

impl<'a, Mark: Default> Operand<'a, Mark> {
    #[inline]
    fn new(value: Option<Value<'a>>) -> Self {
        Self { value, mark: Mark::default() }
    }

    #[inline]
    fn settled(self) -> Self {
        Self { value: self.value.filter(|value| !value.is_nil()), ..self }
    }

    #[inline]
    fn is_true(&self) -> bool {
        self.value.is_some_and(Value::is_true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CallKind {
    Template,
    Include,
    Tpl,
}

/// The registers of the machine.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    script: &'a Script<'a>,
    /// The next instruction.
    next: usize,
    /// Where the running body's locals begin on the stack.
    base: usize,
}

impl<'a> Cursor<'a> {
    /// The place of the instruction that is running.
    fn place(self) -> Place<'a> {
        self.script.place(self.next - 1)
    }
}

/// A call that has not returned.
#[derive(Clone, Copy)]
struct Frame<'a> {
    caller: Cursor<'a>,
    kind: CallKind,
    name: &'a [u8],
    output_start: usize,
}

/// The templates of one render, and the machine that runs them.
pub struct Engine<'a, T: Tracer<'a>> {
    runtime: Runtime<'a>,
    names: Names<'a>,
    seeds: Seeds<'a>,
    stack: Vec<Operand<'a, T::Mark>>,
    frames: Vec<Frame<'a>>,
    arguments: Vec<Value<'a>>,
    output: Output<T>,
    /// The file that is being rendered.
    file: &'a str,
    syntax_place: Option<Place<'a>>,
}

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    pub fn new(runtime: Runtime<'a>, tracer: T) -> Self {
        Self {
            runtime,
            names: Names::default(),
            seeds: Seeds::default(),
            stack: Vec::with_capacity(128),
            frames: Vec::with_capacity(16),
            arguments: Vec::with_capacity(16),
            output: Output::new(tracer),
            file: "",
            syntax_place: None,
        }
    }

    /// Adds a file and its definitions, which replace earlier ones unless they are empty.
    pub fn link(&mut self, file: &'a str, source: &'a [u8], compiled: &'a Compiled) -> Result<(), SyntaxError> {
        self.runtime.heap.account(compiled.size());
        compiled.check_functions(self.runtime.settings.dialect)?;
        let first_counter = self.output.tracer.first_counter(source, 2 * compiled.code.len());
        self.names.link(file, self.runtime.heap.alloc(Script::of_file(file, source, compiled, first_counter)))
    }

    /// Renders a linked file, and returns where its text is in [`Self::output`].
    pub fn render(&mut self, file: &'a str, dot: Value<'a>) -> Result<Range<usize>, Box<Failure<'a>>> {
        let start = self.output.len();
        self.seeds.guest = None;
        let Some(target) = self.names.find(file.as_bytes()) else { return Ok(start..start) };
        self.render_target(file, target, dot)
    }

    fn render_target(
        &mut self,
        file: &'a str,
        target: Target<'a>,
        dot: Value<'a>,
    ) -> Result<Range<usize>, Box<Failure<'a>>> {
        let start = self.output.len();
        self.file = file;
        self.stack.clear();
        let mut cursor = self.start(target, Operand::new(Some(dot)).settled());
        if let Err(fault) = self.run(&mut cursor) {
            // Leaves the engine fit to render another file. Only its size had bounded the work of writing this text.
            self.runtime.heap.charge((self.output.len() - start) / 8);
            self.output.discard(start);
            for frame in &self.frames {
                self.output.tracer.leave();
                if frame.kind == CallKind::Tpl {
                    self.names.pop_layer();
                }
            }
            let calls = self.frames.drain(..).rev().map(|frame| (frame.caller.place(), frame.name)).collect();
            let trail = Trail { place: cursor.place(), calls };
            return Err(Box::new(Failure { fault, trail, syntax_place: self.syntax_place.take() }));
        }
        self.output.erase_no_value(start);
        Ok(start..self.output.len())
    }

    /// The text of all files that were rendered, and the tracer.
    pub fn output(self) -> (Vec<u8>, T) {
        self.output.finish()
    }

    /// Pushes a body's locals, and returns the registers that run it.
    #[inline]
    fn start(&mut self, Target { script, body }: Target<'a>, dot: Operand<'a, T::Mark>) -> Cursor<'a> {
        let base = self.stack.len();
        self.stack.extend([dot, dot]);
        self.stack.resize(base + body.slots as usize, Operand::new(None));
        Cursor { script, next: body.entry as usize, base }
    }

    #[inline]
    fn push(&mut self, value: Value<'a>) {
        self.stack.push(Operand::new(Some(value)));
    }

    #[inline]
    fn pop(&mut self) -> Operand<'a, T::Mark> {
        self.stack.pop().unwrap_or(Operand::new(None))
    }

    /// Counts instructions, and checks the limits that straight code cannot pass by much.
    #[inline]
    fn meter(&self, steps: &mut usize) -> Outcome<()> {
        self.runtime.heap.spend(std::mem::take(steps))?;
        self.runtime.heap.check_length(self.output.len())
    }
}
