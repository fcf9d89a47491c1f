//! The instructions that templates compile to, and places in their sources.

use charthouse_model::Dialect;
use charthouse_value::{Heap, IntType};

use crate::SyntaxError;
use crate::function::Function;

/// A run of bytes in the source, or in the pool of text that the compiler made.
#[derive(Clone, Copy)]
pub(crate) struct Text {
    start: u32,
    length: u32,
}

impl Text {
    const IN_POOL: u32 = 1 << 31;
    /// The longest source that offsets can address.
    pub const MAX_SOURCE: usize = 1 << 30;

    pub fn in_source(start: usize, end: usize) -> Self {
        Self { start: start as u32, length: (end - start) as u32 }
    }

    pub fn in_pool(start: usize, end: usize) -> Self {
        Self { start: start as u32 | Self::IN_POOL, length: (end - start) as u32 }
    }

    #[inline]
    pub fn resolve<'t>(self, source: &'t [u8], pool: &'t [u8]) -> &'t [u8] {
        let home = if self.start & Self::IN_POOL == 0 { source } else { pool };
        &home[(self.start & !Self::IN_POOL) as usize..][..self.length as usize]
    }
}

/// The number of a local: a variable, a dot, or the state of a `range`.
pub(crate) type Slot = u32;

/// The number of an instruction.
pub(crate) type Address = u32;

/// `$`, and the dot that a template is called with.
pub(crate) const ROOT_SLOT: Slot = 0;
pub(crate) const DOT_SLOT: Slot = 1;

/// The locals of a `range`, from its first slot.
pub(crate) mod range {
    use super::Slot;

    pub const SUBJECT: Slot = 0;
    pub const ENTRIES: Slot = 1;
    pub const POSITION: Slot = 2;
    pub const KEY: Slot = 3;
    pub const ELEMENT: Slot = 4;
    pub const SLOTS: Slot = 5;
}

pub(crate) fn undefined_variable(name: &[u8]) -> String {
    format!("variable ${} is not defined", String::from_utf8_lossy(name))
}

/// One instruction of a stack machine. A `piped` argument was pushed first, but is the last parameter.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    Text(Text),
    Print,
    /// `indent` or `nindent` straight into the output.
    PrintIndented {
        function: &'static Function,
        piped: bool,
    },
    Pop,

    Absent,
    Bool(bool),
    Int(i64, IntType),
    Float(f64),
    /// Joins the two floats on top.
    Complex,
    Str(Text),

    Load(Slot),
    /// Settles the top and copies it to a local.
    Store(Slot),
    /// `Load` and `Store`, of the local whose number is in `pointer`. Without one, the variable `name` is undefined.
    LoadThrough {
        pointer: Slot,
        name: Text,
    },
    StoreThrough {
        pointer: Slot,
        name: Text,
    },
    Move {
        from: Slot,
        to: Slot,
    },
    /// Go turns a nil interface into no value at the end of each command.
    Settle,
    Field {
        name: Text,
        hash: u32,
    },
    /// A field with arguments. Bit `n` of `literals` says that argument `n` adapts to its parameter.
    Method {
        name: Text,
        count: u32,
        piped: bool,
        literals: u8,
    },
    Call {
        function: &'static Function,
        count: u32,
        piped: bool,
        random: bool,
    },
    Include {
        piped: bool,
    },
    Tpl {
        piped: bool,
    },
    Template(Text),
    Return,

    Jump(Address),
    JumpIfFalse(Address),
    /// Jumps and keeps the top if its truth is `stop_on`; pops it otherwise.
    ShortCircuit {
        stop_on: bool,
        target: Address,
    },
    /// Pops the top into a local if it is true; jumps otherwise.
    With {
        slot: Slot,
        otherwise: Address,
    },
    RangeStart {
        slot: Slot,
        two_variables: bool,
        otherwise: Address,
    },
    RangeNext {
        slot: Slot,
        done: Address,
    },
    /// A mistake that Go reports only when it is reached.
    Fail(Text),
}

const _: () = assert!(size_of::<Op>() <= 16);

/// The body of a file or of a `define`.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub entry: Address,
    pub slots: u32,
    /// Only whitespace and comments: such a body replaces no other of its name.
    pub is_empty: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub name: Text,
    pub body: Body,
}

/// A compiled source. It refers to the source by offsets, so files with the same content can share it.
pub struct Compiled {
    pub(crate) code: Vec<Op>,
    /// The source offset of each instruction.
    pub(crate) offsets: Vec<u32>,
    pub(crate) pool: Vec<u8>,
    pub(crate) root: Body,
    pub(crate) definitions: Vec<Definition>,
    /// Each function that it names and that some version of Helm lacks, with the offset of its first use.
    pub(crate) unportable: Vec<(&'static str, usize)>,
}

impl Compiled {
    /// One compilation serves every version of Helm. As in Go, an unknown function fails even where it never runs.
    pub(crate) fn check_functions(&self, dialect: &Dialect) -> Result<(), SyntaxError> {
        let missing = self.unportable.iter().find(|(name, _)| dialect.missing_functions.contains(name));
        missing.map_or(Ok(()), |&(name, offset)| {
            let message = format!("function {name:?} is not defined in Helm {}", dialect.version);
            Err(SyntaxError { offset, message: message.into() })
        })
    }

    /// The bytes that it holds, which can be ten times its source.
    pub(crate) fn size(&self) -> usize {
        size_of_val(&self.code[..]) + size_of_val(&self.offsets[..]) + self.pool.len()
    }
}

/// A compiled source with its text and name, for the length of a render.
pub(crate) struct Script<'a> {
    /// None for the text of a `tpl` call.
    pub file: Option<&'a str>,
    pub source: &'a [u8],
    pub code: &'a [Op],
    offsets: &'a [u32],
    pool: &'a [u8],
    pub root: Body,
    pub definitions: &'a [Definition],
    /// The tracer's counter for the first instruction.
    pub first_counter: usize,
}

/// The first counter of a script that is not counted.
const UNCOUNTED: usize = usize::MAX / 2;

impl<'a> Script<'a> {
    pub fn of_file(file: &'a str, source: &'a [u8], compiled: &'a Compiled, first_counter: usize) -> Self {
        let Compiled { code, offsets, pool, root, definitions, .. } = compiled;
        Self { file: Some(file), source, code, offsets, pool, root: *root, definitions, first_counter }
    }

    pub fn of_text(heap: &'a Heap, source: &'a [u8], compiled: &Compiled) -> Self {
        Self {
            file: None,
            source,
            code: heap.copy_slice(&compiled.code),
            offsets: heap.copy_slice(&compiled.offsets),
            pool: heap.bytes(&compiled.pool),
            root: compiled.root,
            definitions: heap.copy_slice(&compiled.definitions),
            first_counter: UNCOUNTED,
        }
    }

    /// A script that prints `call` of `text` and its dot, and stands at a place in a file of another language.
    #[cfg(feature = "jinja")]
    pub fn of_call(heap: &'a Heap, call: Op, text: &'a [u8], Place { file, source, offset }: Place<'a>) -> Self {
        let code = [Op::Str(Text::in_pool(0, text.len())), Op::Load(DOT_SLOT), call, Op::Print, Op::Return];
        let (code, offsets) = (heap.copy_slice(&code), heap.fill_slice(code.len(), |_| offset as u32));
        let root = Body { entry: 0, slots: DOT_SLOT + 1, is_empty: false };
        Self { file, source, code, offsets, pool: text, root, definitions: &[], first_counter: UNCOUNTED }
    }

    /// A script that prints `text`, which a file of another language has rendered.
    #[cfg(feature = "jinja")]
    pub fn of_output(heap: &'a Heap, text: &'a [u8], place: Place<'a>) -> Self {
        let code = heap.copy_slice(&[Op::Str(Text::in_pool(0, text.len())), Op::Print, Op::Return]);
        Self { code, ..Self::of_call(heap, Op::Print, text, place) }
    }

    #[inline]
    pub fn text(&self, text: Text) -> &'a [u8] {
        text.resolve(self.source, self.pool)
    }

    pub fn place(&self, address: usize) -> Place<'a> {
        Place { file: self.file, source: self.source, offset: self.offsets[address] as usize }
    }
}

/// A point in a template's source.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// None in the text of a `tpl` call.
    pub file: Option<&'a str>,
    pub source: &'a [u8],
    pub offset: usize,
}

/// A place, and how the render came to it.
#[derive(Clone, Debug)]
pub struct Trail<'a> {
    pub place: Place<'a>,
    /// Each call's place and the name that it called, innermost first.
    pub calls: Vec<(Place<'a>, &'a [u8])>,
}
