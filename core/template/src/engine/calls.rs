//! Calls of functions and of other templates.

use charthouse_model::ErrorCode;
use charthouse_value::{Fault, Outcome, Value};

use super::names::Target;
use super::{CallKind, Cursor, Engine, Frame, Operand};
use crate::Tracer;
use crate::function::{Args, Function, Param};
use crate::library::Callee;
use crate::program::{Op, Place};
use crate::trace::{Call, Misuse};

/// Helm lets `include` nest this deep for each name.
const MAX_INCLUDES_OF_ONE_NAME: usize = 1001;

/// The arguments of an `include` or a `tpl`.
struct TextAndDot<'a, Mark> {
    text: &'a [u8],
    mark: Mark,
    dot: Operand<'a, Mark>,
}

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    /// Replaces a function's arguments on the stack with its result.
    #[inline]
    pub(super) fn call(
        &mut self,
        function: &'static Function,
        count: usize,
        piped: bool,
        cursor: Cursor<'a>,
    ) -> Outcome<()> {
        self.arguments.clear();
        self.take_arguments(function, count, piped).inspect_err(|_| self.blame_arguments(function, count))?;
        let result = match self.invoke(function).inspect_err(|_| self.blame_arguments(function, count)) {
            Err(fault) if T::IS_ACTIVE && self.forgives_refusal(&fault, cursor) => Value::EMPTY,
            outcome => outcome?,
        };
        let first = self.stack.len() - count;
        let (early, late) = self.stack[first..].split_at(usize::from(piped));
        let marks = late.iter().chain(early).map(|operand| operand.mark);
        let call = Call { name: function.name, arguments: &self.arguments, result };
        let mark = self.output.tracer.call(call, marks, || cursor.place());
        self.stack.truncate(first);
        self.stack.push(Operand { value: Some(result), mark }.settled());
        Ok(())
    }

    #[inline]
    fn blame_arguments(&mut self, function: &Function, count: usize) {
        for operand in self.stack.iter().rev().take(if T::IS_ACTIVE { count } else { 0 }) {
            self.output.tracer.misused(Misuse::Function(function.name), operand.mark);
        }
    }

    fn forgives_refusal(&mut self, fault: &Fault, cursor: Cursor<'a>) -> bool {
        fault.code() == ErrorCode::ChartRefused
            && self.output.tracer.forgives(fault, T::Mark::default(), || cursor.place())
    }

    /// Appends the top `count` operands to `self.arguments`, in the order and with the types of the parameters.
    #[inline]
    pub(super) fn take_arguments(&mut self, function: &Function, count: usize, piped: bool) -> Outcome<()> {
        let operands = &self.stack[self.stack.len() - count..];
        for index in 0..count {
            let from = index + usize::from(piped);
            let (param, value) = (function.param(index), &operands[if from == count { 0 } else { from }].value);
            // Passing it through `accept` would copy it three times, which stalls the processor.
            if let Some(value) = value.as_ref().filter(|value| param.takes_as_is(value)) {
                self.arguments.push(*value);
                continue;
            }
            match param.convert(self.runtime.heap, *value) {
                Some(argument) => self.arguments.push(argument),
                // A pipe passes a nil on as no value at all.
                None => return Err(wrong_type(function, index, value.filter(|it| from < count || !it.is_nil()))),
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn invoke(&self, function: &Function) -> Outcome<Value<'a>> {
        let result = (function.body)(&self.runtime, Args(&self.arguments)).map_err(|fault| blame(function, fault))?;
        self.runtime.heap.spend(1)?;
        Ok(result)
    }

    pub(super) fn print_indented(
        &mut self,
        function: &'static Function,
        piped: bool,
        cursor: Cursor<'a>,
    ) -> Outcome<()> {
        let heap = self.runtime.heap;
        if !T::IS_ACTIVE {
            self.arguments.clear();
            self.take_arguments(function, 2, piped)?;
            if let [Value::Int(spaces @ 0.., _), Value::Str(text)] = self.arguments[..] {
                self.stack.truncate(self.stack.len() - 2);
                return self.output.print_indented(heap, function.name == "nindent", spaces, text);
            }
        }
        self.call(function, 2, piped, cursor)?;
        let operand = self.pop();
        self.output.print(heap, operand, || cursor.place())
    }

    fn text_and_dot(&mut self, callee: Callee, piped: bool) -> Outcome<TextAndDot<'a, T::Mark>> {
        let (top, below) = (self.pop(), self.pop());
        let (text, dot) = if piped { (top, below) } else { (below, top) };
        let dot = Operand { value: Param::Any.accept(self.runtime.heap, dot.value), ..dot };
        match text.value {
            Some(Value::Str(bytes)) => Ok(TextAndDot { text: bytes, mark: text.mark, dot }),
            other => {
                self.output.tracer.misused(Misuse::Function(callee.function().name), text.mark);
                Err(wrong_type(callee.function(), 0, other))
            }
        }
    }

    pub(super) fn include(&mut self, piped: bool, cursor: Cursor<'a>) -> Outcome<Cursor<'a>> {
        let TextAndDot { text: name, mark, dot } = self.text_and_dot(Callee::Include, piped)?;
        if self.frames.len() >= MAX_INCLUDES_OF_ONE_NAME {
            self.runtime.heap.spend(self.frames.len() / 4)?;
            let same = self.frames.iter().filter(|frame| frame.kind == CallKind::Include && frame.name == name);
            if same.count() >= MAX_INCLUDES_OF_ONE_NAME {
                let name = String::from_utf8_lossy(name);
                let message = format!("template {name:?} includes itself more than {MAX_INCLUDES_OF_ONE_NAME} deep");
                return Err(Fault::with_code(ErrorCode::LimitExceeded, message));
            }
        }
        let entered = self.enter_named(CallKind::Include, name, dot, cursor);
        entered.inspect_err(|_| self.output.tracer.misused(Misuse::Function("include"), mark))
    }

    pub(super) fn tpl(&mut self, piped: bool, cursor: Cursor<'a>) -> Outcome<Cursor<'a>> {
        let TextAndDot { text: source, mark, dot } = self.text_and_dot(Callee::Tpl, piped)?;
        let heap = self.runtime.heap;
        heap.spend_bytes(source.len())?;
        if self.output.is_plain(source) {
            self.stack.push(Operand { value: Some(Value::Str(source)), mark });
            return Ok(cursor);
        }
        let script = self.names.compile_text(heap, source, self.runtime.settings.dialect)?.map_err(|error| {
            self.syntax_place = Some(Place { file: None, source, offset: error.offset });
            Fault::with_code(
                ErrorCode::TemplateSyntax,
                format!("the text given to tpl does not parse: {}", error.message),
            )
        })?;
        self.names.push_layer(heap, script)?;
        let entered = self.enter(CallKind::Tpl, b"tpl", Target { script, body: script.root }, dot, cursor)?;
        self.output.tracer.derive_from(mark);
        Ok(entered)
    }

    pub(super) fn enter_named(
        &mut self,
        kind: CallKind,
        name: &'a [u8],
        dot: Operand<'a, T::Mark>,
        cursor: Cursor<'a>,
    ) -> Outcome<Cursor<'a>> {
        self.runtime.heap.spend_bytes(name.len())?;
        let target = self.names.find(name).ok_or_else(|| self.not_defined(kind, name))?;
        self.enter(kind, name, target, dot, cursor)
    }

    #[cold]
    fn not_defined(&self, kind: CallKind, name: &[u8]) -> Fault {
        let (fault, name) = (self.names.not_defined(self.runtime.heap, name), String::from_utf8_lossy(name));
        fault.in_go(match kind {
            CallKind::Template => format!("template {name:?} not defined"),
            _ => format!("error calling include: template: no template {name:?} associated with template \"gotpl\""),
        })
    }

    fn enter(
        &mut self,
        kind: CallKind,
        name: &'a [u8],
        target: Target<'a>,
        dot: Operand<'a, T::Mark>,
        caller: Cursor<'a>,
    ) -> Outcome<Cursor<'a>> {
        let heap = self.runtime.heap;
        let depth_limit = heap.limits().template_depth;
        if self.frames.len() >= depth_limit as usize {
            return Err(Fault::limit("templates call each other too deeply", "templateDepth", depth_limit.into()));
        }
        heap.spend(target.body.slots as usize / 4)?;
        // Twice, as the stack doubles when it grows.
        heap.reserve::<[Operand<'a, T::Mark>; 2]>(
            self.stack.len() + self.frames.len() * 2 + target.body.slots as usize,
        )?;
        self.frames.push(Frame { caller, kind, name, output_start: self.output.len() });
        self.output.tracer.enter(name, || caller.place());
        Ok(self.start(target, dot.settled()))
    }

    /// Hands a call's text to its caller, and returns how many of the caller's instructions that has done already.
    pub(super) fn leave(&mut self, frame: Frame<'a>) -> Outcome<usize> {
        self.output.tracer.leave();
        let (heap, start) = (self.runtime.heap, frame.output_start);
        match frame.kind {
            CallKind::Template => return Ok(0),
            CallKind::Include => {}
            CallKind::Tpl => {
                self.names.pop_layer();
                heap.spend_bytes(self.output.len() - start)?;
                self.output.erase_no_value(start);
            }
        }
        // Text that is only printed need not become a value.
        match frame.caller.script.code[frame.caller.next..] {
            [Op::Print, ..] => Ok(1),
            [Op::Int(spaces @ 0.., _), Op::PrintIndented { function, piped: true }, ..] if !T::IS_ACTIVE => {
                self.output.indent_tail(heap, function.name == "nindent", spaces, start)?;
                Ok(2)
            }
            _ => {
                let (text, mark) = self.output.take_tail(heap, start)?;
                self.stack.push(Operand { value: Some(Value::Str(text)), mark });
                Ok(0)
            }
        }
    }
}

#[cold]
fn wrong_type(function: &Function, index: usize, value: Option<Value<'_>>) -> Fault {
    let got = value.filter(|value| !value.is_nil()).map_or("nil", Value::type_name);
    let wanted = function.param(index).type_name();
    Fault::new(function.type_complaint(index, got)).in_go(match value {
        None => format!("invalid value; expected {wanted}"),
        Some(Value::Nil) => format!("wrong type for value; expected {wanted}; got interface {{}}"),
        Some(_) => format!("wrong type for value; expected {wanted}; got {got}"),
    })
}

#[cold]
fn blame(function: &Function, fault: Fault) -> Fault {
    if fault.code() == ErrorCode::ChartRefused {
        return fault;
    }
    Fault::with_code(fault.code(), format!("{}: {fault}", function.name)).in_go(format!(
        "error calling {}: {}",
        function.name,
        fault.go_wording()
    ))
}
