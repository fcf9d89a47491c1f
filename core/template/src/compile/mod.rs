//! Compiles a template in one pass, with no syntax tree.

mod blocks;
mod cursor;
mod literal;
mod pipeline;
mod scope;
mod skippable;

use rustc_hash::FxHashMap;

use self::blocks::Block;
use self::cursor::{Cursor, is_space};
use self::scope::Scope;
use self::skippable::Skippable;
use crate::program::{Address, Body, Compiled, Definition, Op, Text};

/// Why a template does not parse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: Box<str>,
}

impl SyntaxError {
    #[cold]
    fn new(offset: usize, message: impl Into<Box<str>>) -> Box<Self> {
        Box::new(Self { offset, message: message.into() })
    }
}

/// Boxed, so that results fit in registers.
type Parsed<T> = Result<T, Box<SyntaxError>>;

/// Compiles the text of a template file, or of a `tpl` call.
pub fn compile(source: &[u8]) -> Result<Compiled, SyntaxError> {
    if source.len() > Text::MAX_SOURCE {
        return Err(*SyntaxError::new(0, "a template cannot exceed 1 GiB"));
    }
    let expected_ops = (source.len() / 12 + 4).min(4096);
    let mut compiler = Compiler {
        cursor: Cursor { source, at: 0 },
        code: Vec::with_capacity(expected_ops),
        offsets: Vec::with_capacity(expected_ops),
        pool: Vec::new(),
        definitions: Vec::new(),
        definition_numbers: FxHashMap::default(),
        unportable: Vec::new(),
        blocks: Vec::new(),
        body: OpenBody::new(0),
        parentheses: 0,
        skippable: None,
    };
    compiler.source().map_err(|error| *error)?;
    let root = compiler.finish_body();
    let Compiler { mut code, mut offsets, pool, definitions, unportable, .. } = compiler;
    code.shrink_to_fit();
    offsets.shrink_to_fit();
    Ok(Compiled { code, offsets, pool, root, definitions, unportable })
}

/// The file or `define` that is being compiled.
struct OpenBody<'s> {
    entry: Address,
    scope: Scope<'s>,
    is_empty: bool,
    /// The number of the innermost open `range` among the blocks.
    range: Option<usize>,
    /// The same, but in Go a `break` in the `else` of a `range` ends that one.
    breakable: Option<usize>,
}

impl OpenBody<'_> {
    fn new(entry: Address) -> Self {
        Self { entry, scope: Scope::new(), is_empty: true, range: None, breakable: None }
    }
}

struct Compiler<'s> {
    cursor: Cursor<'s>,
    code: Vec<Op>,
    offsets: Vec<u32>,
    pool: Vec<u8>,
    definitions: Vec<Definition>,
    definition_numbers: FxHashMap<Vec<u8>, usize>,
    unportable: Vec<(&'static str, usize)>,
    blocks: Vec<Block<'s>>,
    body: OpenBody<'s>,
    parentheses: usize,
    skippable: Option<Skippable>,
}

/// Jumps that wait for one target. Each holds the address of the one before, so the list needs no memory.
#[derive(Clone, Copy)]
struct Jumps(Address);

impl Jumps {
    const NONE: Self = Self(Address::MAX);
}

impl Compiler<'_> {
    fn source(&mut self) -> Parsed<()> {
        let source = self.cursor.source;
        while let Some(open) = self.cursor.find_open() {
            let trims = matches!(source[open + 2..], [b'-', space, ..] if is_space(space));
            let text = &source[self.cursor.at..open];
            let trimmed = if trims { text.iter().rev().take_while(|&&byte| is_space(byte)).count() } else { 0 };
            self.text(open - trimmed);
            self.cursor.at = open + if trims { 4 } else { 2 };
            if self.cursor.rest().starts_with(b"/*") {
                self.cursor.comment()?;
            } else {
                // The end of the file is no help in finding an action that was left open.
                let at_open = |error: Box<SyntaxError>| SyntaxError::new(open, error.message);
                self.action().map_err(|error| if error.offset == source.len() { at_open(error) } else { error })?;
            }
        }
        self.text(source.len());
        self.blocks.last().map_or(Ok(()), |block| Err(block.unclosed()))
    }

    fn text(&mut self, end: usize) {
        let start = self.cursor.at;
        if start < end {
            let text = self.cursor.source[start..end].trim_ascii_start();
            self.body.is_empty = self.body.is_empty
                && text.first().is_none_or(|first| !first.is_ascii_graphic())
                && str::from_utf8(text).is_ok_and(|text| text.trim().is_empty());
            self.emit(Op::Text(Text::in_source(start, end)), start);
        }
    }

    fn finish_body(&mut self) -> Body {
        self.emit(Op::Return, self.cursor.at);
        Body { entry: self.body.entry, slots: self.body.scope.slots, is_empty: self.body.is_empty }
    }

    fn define(&mut self, definition: Definition, offset: usize) -> Parsed<()> {
        let name = definition.name.resolve(self.cursor.source, &self.pool);
        let Some(&known) = self.definition_numbers.get(name) else {
            self.definition_numbers.insert(name.to_vec(), self.definitions.len());
            self.definitions.push(definition);
            return Ok(());
        };
        if self.definitions[known].body.is_empty {
            self.definitions[known] = definition;
        } else if !definition.body.is_empty {
            let name = String::from_utf8_lossy(name);
            return Err(SyntaxError::new(offset, format!("template {name:?} is defined twice in this file")));
        }
        Ok(())
    }

    #[inline]
    fn emit(&mut self, op: Op, offset: usize) {
        self.code.push(op);
        self.offsets.push(offset as u32);
    }

    #[cold]
    fn emit_failure(&mut self, message: &str, offset: usize) {
        let start = self.pool.len();
        self.pool.extend_from_slice(message.as_bytes());
        self.emit(Op::Fail(Text::in_pool(start, self.pool.len())), offset);
    }

    fn here(&self) -> Address {
        self.code.len() as Address
    }

    /// Emits a jump that `op` builds around its target, and adds it to `jumps`.
    fn emit_jump(&mut self, jumps: Jumps, offset: usize, op: impl FnOnce(Address) -> Op) -> Jumps {
        self.emit(op(jumps.0), offset);
        Jumps(self.here() - 1)
    }

    /// Makes the jumps lead to the next instruction.
    fn land(&mut self, Jumps(mut address): Jumps) {
        let here = self.here();
        while let Some(
            Op::Jump(target)
            | Op::JumpIfFalse(target)
            | Op::ShortCircuit { target, .. }
            | Op::With { otherwise: target, .. }
            | Op::RangeStart { otherwise: target, .. }
            | Op::RangeNext { done: target, .. },
        ) = self.code.get_mut(address as usize)
        {
            address = std::mem::replace(target, here);
        }
    }
}
