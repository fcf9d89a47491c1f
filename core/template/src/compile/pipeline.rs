//! Pipelines, commands and their operands.

use charthouse_model::HelmVersion;
use charthouse_value::{Key, Value};

use super::scope::Binding;
use super::{Compiler, Jumps, Parsed, SyntaxError};
use crate::function::{Function, Param};
use crate::library::{self, Callee};
use crate::program::{Op, Text, undefined_variable};

/// Parentheses are compiled by recursion, on the host's stack.
const MAX_PARENTHESES: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Action,
    Range,
    Parentheses,
}

/// The variables that a pipeline sets. Only a `range` has a key.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub key: Option<Binding>,
    pub element: Binding,
}

pub struct Pipeline {
    pub declaration: Option<Declaration>,
    /// Whether its value may be a nil interface, which Go would have turned into no value.
    is_unsettled: bool,
}

/// The names before `:=` or `=`.
struct Targets<'s> {
    key: Option<&'s [u8]>,
    element: &'s [u8],
    assigns: bool,
}

/// An operand, with its last step not yet emitted: that depends on what follows it.
#[derive(Clone, Copy)]
enum Operand {
    Function(Callee),
    /// A field of the value on the stack.
    Field {
        name: Text,
        hash: u32,
    },
    /// A variable or the dot, on the stack.
    Local {
        is_dot: bool,
    },
    /// A pipeline in parentheses, on the stack.
    Group {
        is_unsettled: bool,
    },
    Literal(Literal),
}

#[derive(Clone, Copy)]
enum Literal {
    Nil,
    Bool(bool),
    Str(Text),
    Number(Value<'static>),
}

impl<'s> Compiler<'s> {
    /// Emits code that pushes the pipeline's value, and stops before its `}}` or `)`.
    pub(super) fn pipeline(&mut self, context: Context) -> Parsed<Pipeline> {
        self.cursor.skip_space();
        let offset = self.cursor.at;
        let targets = if self.cursor.peek() == Some(b'$') { self.targets(context)? } else { None };
        let mut previous = None;
        while !self.at_command_end() {
            previous = Some(self.command(previous)?);
            self.cursor.eat(b"|");
            self.cursor.skip_space();
        }
        let is_unsettled = previous.ok_or_else(|| SyntaxError::new(self.cursor.at, "a value is missing here"))?;
        Ok(Pipeline { declaration: targets.map(|targets| self.set_targets(&targets, offset)), is_unsettled })
    }

    fn at_command_end(&self) -> bool {
        self.cursor.at_close() || self.cursor.peek() == Some(b')')
    }

    fn targets(&mut self, context: Context) -> Parsed<Option<Targets<'s>>> {
        let mut key = None;
        loop {
            let start = self.cursor.at;
            if !self.cursor.eat(b"$") {
                return Err(SyntaxError::new(start, "a variable must follow the comma"));
            }
            let name = self.cursor.word()?;
            self.cursor.skip_space();
            let assigns = self.cursor.eat(b"=");
            let ends = assigns || self.cursor.eat(b":=");
            if !ends && !self.cursor.eat(b",") {
                self.cursor.at = start;
                return Ok(key.map(|element| Targets { key: None, element, assigns: false }));
            }
            self.body.scope.mention(name);
            self.cursor.skip_space();
            if ends {
                return Ok(Some(Targets { key, element: name, assigns }));
            }
            if context != Context::Range || key.replace(name).is_some() {
                return Err(SyntaxError::new(start, "too many variables: `range` sets two, anything else one"));
            }
        }
    }

    fn set_targets(&mut self, targets: &Targets<'s>, offset: usize) -> Declaration {
        let mut set = |name| {
            if !targets.assigns && self.skippable.is_some() {
                return self.declare_skippable(name, offset);
            }
            let scope = &mut self.body.scope;
            let binding = if targets.assigns { scope.find(name) } else { Some(Binding::Slot(scope.declare(name))) };
            match binding {
                Some(Binding::Slot(slot)) => self.emit(Op::Store(slot), offset),
                Some(Binding::Through { pointer, name }) => self.emit(Op::StoreThrough { pointer, name }, offset),
                _ => self.emit_failure(&undefined_variable(name), offset),
            }
            binding.unwrap_or(Binding::Unset)
        };
        Declaration { key: targets.key.map(&mut set), element: set(targets.element) }
    }

    /// `piped` is what the command before returned: whether its value is unsettled.
    fn command(&mut self, piped: Option<bool>) -> Parsed<bool> {
        let offset = self.cursor.at;
        // A method's parameters are not known yet, so what is piped into one is always settled.
        let is_call = self.cursor.peek().is_some_and(|byte| byte.is_ascii_lowercase());
        if piped == Some(true) && !is_call {
            self.emit(Op::Settle, offset);
        }
        let (operand, last_step) = self.operand()?;
        match operand {
            Operand::Function(callee) => {
                let wants_settled =
                    callee.function().params.iter().chain(&callee.function().rest).any(|param| param.is_nilable_type());
                if piped == Some(true) && wants_settled {
                    self.emit(Op::Settle, offset);
                }
                return self.call(callee, offset, piped.is_some(), true);
            }
            Operand::Field { name, .. } if self.next_argument()? || piped.is_some() => {
                self.method(name, last_step, piped.is_some())?;
                return Ok(false);
            }
            Operand::Literal(_) | Operand::Local { is_dot: true } if piped.is_some() => {
                return Err(SyntaxError::new(offset, "only a function can follow `|`"));
            }
            Operand::Literal(Literal::Nil) => self.emit_failure("nil is not a command", offset),
            _ => self.finish_operand(operand, last_step, None)?,
        }
        if piped.is_some() || (!matches!(operand, Operand::Field { .. }) && self.next_argument()?) {
            self.emit_failure("this is not a function, so it takes no arguments", offset);
            self.arguments(None)?;
        }
        Ok(match operand {
            Operand::Group { is_unsettled } => is_unsettled,
            _ => !matches!(operand, Operand::Literal(_)),
        })
    }

    /// Moves to the command's next argument, if it has one.
    #[inline]
    fn next_argument(&mut self) -> Parsed<bool> {
        let is_apart = self.cursor.skip_space() || super::is_space(self.cursor.source[self.cursor.at - 1]);
        if self.at_command_end() || self.cursor.peek() == Some(b'|') {
            return Ok(false);
        }
        if is_apart { Ok(true) } else { Err(self.cursor.unexpected()) }
    }

    /// Pushes the command's arguments. Returns their number, and a bit for each of the first few that is a literal.
    fn arguments(&mut self, function: Option<&'static Function>) -> Parsed<(u32, u8)> {
        let (mut count, mut literals) = (0, 0);
        while self.next_argument()? {
            let (operand, offset) = self.operand()?;
            if let Operand::Literal(_) = operand {
                literals |= 1_u8.checked_shl(count).unwrap_or(0);
            }
            if function.is_none() && matches!(operand, Operand::Group { is_unsettled: true }) {
                self.emit(Op::Settle, offset);
            }
            self.finish_operand(operand, offset, function.map(|function| (function, count as usize)))?;
            count += 1;
        }
        Ok((count, literals))
    }

    fn method(&mut self, name: Text, offset: usize, piped: bool) -> Parsed<()> {
        let (count, literals) = self.arguments(None)?;
        self.emit(Op::Method { name, count: count + u32::from(piped), piped, literals }, offset);
        Ok(())
    }

    /// Returns whether the result is unsettled. A function that is itself an argument takes none.
    fn call(&mut self, callee: Callee, offset: usize, piped: bool, takes_arguments: bool) -> Parsed<bool> {
        let function = callee.function();
        if let (Callee::Logic { stop_on }, true) = (callee, takes_arguments) {
            self.logic(function, stop_on, offset, piped)?;
            return Ok(false);
        }
        let count = u32::from(piped) + if takes_arguments { self.arguments(Some(function))?.0 } else { 0 };
        if let Some(complaint) = function.arity_complaint(count as usize) {
            self.emit_failure(&complaint, offset);
        }
        let op = match callee {
            Callee::Include => Op::Include { piped },
            Callee::Tpl => Op::Tpl { piped },
            _ => Op::Call { function, count, piped, random: matches!(callee, Callee::Random(_)) },
        };
        self.emit(op, offset);
        Ok(false)
    }

    /// `and` and `or` stop at the first argument that decides.
    fn logic(&mut self, function: &'static Function, stop_on: bool, offset: usize, piped: bool) -> Parsed<()> {
        let last = piped.then(|| self.body.scope.allocate(1));
        if let Some(slot) = last {
            self.emit(Op::Store(slot), offset);
            self.emit(Op::Pop, offset);
        }
        let (mut count, mut exits) = (0, Jumps::NONE);
        let is_outermost = self.skippable.is_none();
        while self.next_argument()? {
            let (operand, operand_offset) = self.operand()?;
            self.finish_operand(operand, operand_offset, None)?;
            count += 1;
            if piped || self.next_argument()? {
                self.begin_skippable();
                exits = self.emit_jump(exits, offset, |target| Op::ShortCircuit { stop_on, target });
            }
        }
        match (last, function.arity_complaint(count)) {
            (Some(slot), _) => self.emit(Op::Load(slot), offset),
            (None, Some(complaint)) => self.emit_failure(&complaint, offset),
            (None, None) => {}
        }
        self.land(exits);
        if is_outermost {
            self.end_skippable(offset);
        }
        // This also keeps `emit_print` from fusing an instruction that a jump passes over.
        self.emit(Op::Settle, offset);
        Ok(())
    }

    /// Returns the operand and the offset of its last step.
    #[inline]
    fn operand(&mut self) -> Parsed<(Operand, usize)> {
        let offset = self.cursor.at;
        if self.cursor.at_field() {
            self.emit(Op::Load(self.body.scope.dot), offset);
            return self.fields();
        }
        let operand = self.term()?;
        match operand {
            _ if !self.cursor.at_field() => return Ok((operand, offset)),
            Operand::Literal(_) | Operand::Local { is_dot: true } => return Err(self.cursor.unexpected()),
            Operand::Group { is_unsettled: true } => self.emit(Op::Settle, offset),
            _ => self.finish_operand(operand, offset, None)?,
        }
        self.fields()
    }

    /// Emits all of a chain of fields but the last.
    fn fields(&mut self) -> Parsed<(Operand, usize)> {
        loop {
            let offset = self.cursor.at;
            self.cursor.at += 1;
            let hash = Key::from(self.cursor.word()?).hash;
            let name = Text::in_source(offset + 1, self.cursor.at);
            if !self.cursor.at_field() {
                return Ok((Operand::Field { name, hash }, offset));
            }
            self.emit(Op::Field { name, hash }, offset);
        }
    }

    fn term(&mut self) -> Parsed<Operand> {
        let offset = self.cursor.at;
        let literal = match self.cursor.rest() {
            [b'.', b'0'..=b'9', ..] | [b'+' | b'-' | b'0'..=b'9', ..] => Literal::Number(self.cursor.number()?),
            [b'.', ..] => {
                self.emit(Op::Load(self.body.scope.dot), offset);
                self.cursor.at += 1;
                return Ok(Operand::Local { is_dot: true });
            }
            [b'$', ..] => return self.variable(),
            [b'(', ..] => return self.group(),
            [b'"' | b'`', ..] => Literal::Str(self.cursor.string(&mut self.pool)?),
            [b'\'', ..] => Literal::Number(self.cursor.character_constant()?),
            _ if self.cursor.word_character() == 0 => return Err(self.cursor.unexpected()),
            _ => match self.cursor.word()? {
                b"true" => Literal::Bool(true),
                b"false" => Literal::Bool(false),
                b"nil" => Literal::Nil,
                name => return self.function(name, offset),
            },
        };
        Ok(Operand::Literal(literal))
    }

    fn function(&mut self, name: &[u8], offset: usize) -> Parsed<Operand> {
        let callee = library::find(name).ok_or_else(|| unknown_function(name, offset))?;
        let name = callee.function().name;
        if HelmVersion::ALL.iter().any(|version| version.dialect().missing_functions.contains(&name))
            && self.unportable.iter().all(|&(known, _)| known != name)
        {
            self.unportable.push((name, offset));
        }
        Ok(Operand::Function(callee))
    }

    fn variable(&mut self) -> Parsed<Operand> {
        let offset = self.cursor.at;
        self.cursor.at += 1;
        let name = self.cursor.word()?;
        match self.body.scope.find(name) {
            Some(Binding::Slot(slot)) => self.emit(Op::Load(slot), offset),
            Some(Binding::Through { pointer, name }) => self.emit(Op::LoadThrough { pointer, name }, offset),
            Some(Binding::Unset) => self.emit_failure(&undefined_variable(name), offset),
            None => return Err(SyntaxError::new(offset, undefined_variable(name))),
        }
        Ok(Operand::Local { is_dot: false })
    }

    fn group(&mut self) -> Parsed<Operand> {
        let offset = self.cursor.at;
        if self.parentheses == MAX_PARENTHESES {
            return Err(SyntaxError::new(offset, "parentheses are nested too deeply"));
        }
        self.cursor.at += 1;
        self.parentheses += 1;
        let is_unsettled = self.pipeline(Context::Parentheses)?.is_unsettled;
        self.parentheses -= 1;
        if !self.cursor.eat(b")") {
            return Err(SyntaxError::new(offset, "this `(` is never closed"));
        }
        Ok(Operand::Group { is_unsettled })
    }

    /// Emits an operand that takes no arguments, as the numbered argument of a function if it is one.
    #[inline]
    fn finish_operand(&mut self, operand: Operand, offset: usize, target: Option<(&Function, usize)>) -> Parsed<()> {
        let param = || target.map_or(Param::Any, |(function, index)| *function.param(index));
        match operand {
            Operand::Function(callee) => drop(self.call(callee, offset, false, false)?),
            Operand::Field { name, hash } => self.emit(Op::Field { name, hash }, offset),
            Operand::Group { is_unsettled: true } if param().is_nilable_type() => self.emit(Op::Settle, offset),
            Operand::Local { .. } | Operand::Group { .. } => {}
            Operand::Literal(Literal::Nil) => self.emit(Op::Absent, offset),
            Operand::Literal(Literal::Bool(flag)) => self.emit(Op::Bool(flag), offset),
            Operand::Literal(Literal::Str(text)) => self.emit(Op::Str(text), offset),
            Operand::Literal(Literal::Number(number)) => self.emit_number(number, offset, param(), target),
        }
        Ok(())
    }

    fn emit_number(&mut self, number: Value<'_>, offset: usize, param: Param, target: Option<(&Function, usize)>) {
        match (param.adapt_number(number), target) {
            (Some(Value::Int(whole, ty)), _) => self.emit(Op::Int(whole, ty), offset),
            (Some(Value::Float(real)), _) => self.emit(Op::Float(real), offset),
            (Some(Value::Complex(real, imaginary)), _) => {
                [Op::Float(real), Op::Float(imaginary), Op::Complex].into_iter().for_each(|op| self.emit(op, offset));
            }
            (_, Some((function, index))) if !matches!(param, Param::Any) => {
                self.emit_failure(&function.type_complaint(index, number.type_name()), offset);
            }
            _ => self.emit_failure("the number is too large for an int", offset),
        }
    }

    pub(super) fn emit_print(&mut self, offset: usize) {
        if let Some(last) = self.code.last_mut()
            && let Op::Call { function, piped, .. } = *last
            && matches!(function.name, "indent" | "nindent")
        {
            *last = Op::PrintIndented { function, piped };
        } else {
            self.emit(Op::Print, offset);
        }
    }
}

#[cold]
fn unknown_function(name: &[u8], offset: usize) -> Box<SyntaxError> {
    let name = String::from_utf8_lossy(name);
    let advice = library::nearest_name(&name).map(|near| format!("; did you mean {near:?}?")).unwrap_or_default();
    SyntaxError::new(offset, format!("function {name:?} is not defined{advice}"))
}
