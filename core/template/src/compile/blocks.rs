//! Actions, and the blocks that they open and close.

use super::pipeline::{Context, Declaration};
use super::scope::{Binding, Mark};
use super::{Compiler, Jumps, OpenBody, Parsed, SyntaxError};
use crate::program::{Address, Definition, Op, Slot, Text, range};

/// A block that waits for its `end`.
pub struct Block<'s> {
    keyword: &'s [u8],
    offset: usize,
    kind: Kind<'s>,
    /// The jumps to what follows the block.
    exits: Jumps,
}

enum Kind<'s> {
    Branch(Branch),
    Definition { name: Text, outer: Box<OpenBody<'s>> },
}

/// An `if`, `with` or `range`.
struct Branch {
    outer_scope: Mark,
    /// The scope once the pipeline has declared its variables.
    inner_scope: Mark,
    /// The jump to the `else`; none once that has begun.
    otherwise: Option<Jumps>,
    repetition: Option<Repetition>,
    outer_breakable: Option<usize>,
}

#[derive(Clone, Copy)]
struct Repetition {
    next: Address,
    outer_range: Option<usize>,
}

impl Block<'_> {
    pub fn unclosed(&self) -> Box<SyntaxError> {
        SyntaxError::new(self.offset, format!("this `{}` has no `end`", String::from_utf8_lossy(self.keyword)))
    }
}

impl<'s> Compiler<'s> {
    /// Compiles what follows a `{{`, to the end of the action.
    pub(super) fn action(&mut self) -> Parsed<()> {
        self.cursor.skip_space();
        let offset = self.cursor.at;
        let keyword =
            if self.cursor.peek().is_some_and(|byte| byte.is_ascii_lowercase()) { self.cursor.word()? } else { b"" };
        if !matches!(keyword, b"define" | b"end") {
            self.body.is_empty = false;
        }
        match keyword {
            b"end" => self.end(offset)?,
            b"if" | b"with" | b"range" => {
                let outer_scope = self.body.scope.mark();
                self.open_branch(keyword, offset, outer_scope, Jumps::NONE)?;
            }
            b"else" => self.otherwise(offset)?,
            b"template" | b"block" => self.template(keyword, offset)?,
            b"define" if self.blocks.is_empty() => {
                let name = self.template_name()?;
                self.open_definition(keyword, offset, name);
            }
            b"define" => {
                let outer = self.blocks.last().map_or(&b""[..], |block| block.keyword);
                let outer = String::from_utf8_lossy(outer);
                return Err(SyntaxError::new(
                    offset,
                    format!("`define` is inside `{outer}`; is an `end` missing above?"),
                ));
            }
            b"break" | b"continue" => self.leave_iteration(keyword, offset)?,
            _ => {
                self.cursor.at = offset;
                let declares = self.pipeline(Context::Action)?.declaration.is_some();
                if declares { self.emit(Op::Pop, offset) } else { self.emit_print(offset) }
            }
        }
        self.cursor.close()
    }

    fn open_branch(&mut self, keyword: &'s [u8], offset: usize, outer_scope: Mark, exits: Jumps) -> Parsed<()> {
        let context = if keyword == b"range" { Context::Range } else { Context::Action };
        let declaration = self.pipeline(context)?.declaration;
        let inner_scope = self.body.scope.mark();
        let mut block_exits = exits;
        let (mut repetition, outer_breakable) = (None, self.body.breakable);
        let otherwise = match keyword {
            b"if" => self.emit_jump(Jumps::NONE, offset, Op::JumpIfFalse),
            b"with" => {
                let slot = self.body.scope.allocate(1);
                self.body.scope.dot = slot;
                self.emit_jump(Jumps::NONE, offset, |otherwise| Op::With { slot, otherwise })
            }
            _ => {
                let slot = self.body.scope.allocate(range::SLOTS);
                self.body.scope.dot = slot + range::ELEMENT;
                let two_variables = declaration.is_some_and(|declaration| declaration.key.is_some());
                let start = |otherwise| Op::RangeStart { slot, two_variables, otherwise };
                let otherwise = self.emit_jump(Jumps::NONE, offset, start);
                let outer_range = self.body.range.replace(self.blocks.len());
                self.body.breakable = self.body.range;
                repetition = Some(Repetition { next: self.here(), outer_range });
                block_exits = self.emit_jump(exits, offset, |done| Op::RangeNext { slot, done });
                if let Some(declaration) = declaration {
                    self.set_range_variables(declaration, slot, offset);
                }
                otherwise
            }
        };
        let branch = Branch { outer_scope, inner_scope, otherwise: Some(otherwise), repetition, outer_breakable };
        self.blocks.push(Block { keyword, offset, kind: Kind::Branch(branch), exits: block_exits });
        Ok(())
    }

    fn set_range_variables(&mut self, declaration: Declaration, slot: Slot, offset: usize) {
        for (variable, from) in [(declaration.key, range::KEY), (Some(declaration.element), range::ELEMENT)] {
            match variable {
                Some(Binding::Slot(to)) => self.emit(Op::Move { from: slot + from, to }, offset),
                Some(Binding::Through { pointer, name }) => {
                    for op in [Op::Load(slot + from), Op::StoreThrough { pointer, name }, Op::Pop] {
                        self.emit(op, offset);
                    }
                }
                _ => {}
            }
        }
    }

    fn otherwise(&mut self, offset: usize) -> Parsed<()> {
        let stray = || SyntaxError::new(offset, "this `else` belongs to no `if`, `with` or `range`");
        let mut block = self.blocks.pop().ok_or_else(stray)?;
        let Kind::Branch(branch) = &mut block.kind else { return Err(stray()) };
        let otherwise =
            branch.otherwise.take().ok_or_else(|| SyntaxError::new(offset, "a second `else` in one block"))?;
        match branch.repetition.take() {
            Some(repetition) => self.repeat(repetition, offset),
            None => block.exits = self.emit_jump(block.exits, offset, Op::Jump),
        }
        self.land(otherwise);
        self.body.scope.restore_for_else(branch.inner_scope);
        self.cursor.skip_space();
        if block.keyword != b"range" && self.cursor.eat_keyword(block.keyword) {
            return self.open_branch(block.keyword, offset, branch.outer_scope, block.exits);
        }
        self.blocks.push(block);
        Ok(())
    }

    fn repeat(&mut self, repetition: Repetition, offset: usize) {
        self.emit(Op::Jump(repetition.next), offset);
        self.body.range = repetition.outer_range;
    }

    fn end(&mut self, offset: usize) -> Parsed<()> {
        let block = self.blocks.pop().ok_or_else(|| SyntaxError::new(offset, "this `end` closes nothing"))?;
        match block.kind {
            Kind::Branch(branch) => {
                if let Some(repetition) = branch.repetition {
                    self.repeat(repetition, offset);
                }
                self.land(branch.otherwise.unwrap_or(Jumps::NONE));
                self.body.scope.restore(branch.outer_scope);
                self.body.breakable = branch.outer_breakable;
            }
            Kind::Definition { name, outer } => {
                let body = self.finish_body();
                self.body = *outer;
                self.define(Definition { name, body }, block.offset)?;
            }
        }
        self.land(block.exits);
        Ok(())
    }

    fn leave_iteration(&mut self, keyword: &[u8], offset: usize) -> Parsed<()> {
        let next = self.body.range.and_then(|number| match &self.blocks[number].kind {
            Kind::Branch(branch) => Some(branch.repetition?.next),
            Kind::Definition { .. } => None,
        });
        let Some((next, broken)) = next.zip(self.body.breakable) else {
            return Err(SyntaxError::new(
                offset,
                format!("`{}` is outside any `range`", String::from_utf8_lossy(keyword)),
            ));
        };
        if keyword == b"break" {
            self.blocks[broken].exits = self.emit_jump(self.blocks[broken].exits, offset, Op::Jump);
        } else {
            self.emit(Op::Jump(next), offset);
        }
        Ok(())
    }

    fn template(&mut self, keyword: &'s [u8], offset: usize) -> Parsed<()> {
        let name = self.template_name()?;
        self.cursor.skip_space();
        if keyword == b"template" && self.cursor.at_close() {
            self.emit(Op::Absent, offset);
        } else {
            self.pipeline(Context::Action)?;
        }
        self.emit(Op::Template(name), offset);
        if keyword == b"block" {
            self.open_definition(keyword, offset, name);
        }
        Ok(())
    }

    fn template_name(&mut self) -> Parsed<Text> {
        self.cursor.skip_space();
        if !matches!(self.cursor.peek(), Some(b'"' | b'`')) {
            return Err(SyntaxError::new(self.cursor.at, "the template's name must be a quoted string"));
        }
        self.cursor.string(&mut self.pool)
    }

    fn open_definition(&mut self, keyword: &'s [u8], offset: usize, name: Text) {
        let exits = self.emit_jump(Jumps::NONE, offset, Op::Jump);
        let inner = OpenBody::new(self.here());
        let outer = Box::new(std::mem::replace(&mut self.body, inner));
        self.blocks.push(Block { keyword, offset, kind: Kind::Definition { name, outer }, exits });
    }
}
