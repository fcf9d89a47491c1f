//! What a template names, read off its instructions without running them.

use crate::program::{Compiled, DOT_SLOT, Op, ROOT_SLOT, range};

/// A longer chain of fields is not followed.
const LONGEST_CHAIN: usize = 32;

/// Where a chain of fields starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub enum Root {
    /// The dot that a file is rendered with.
    File,
    /// The dot that a helper is called with.
    Argument,
    /// What a function gave.
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'s> {
    Field(&'s [u8]),
    /// Any item, in a `range`.
    Item,
}

/// How a value was come by, through `with`, `range` and variables too.
#[derive(Clone, Debug, Default)]
pub struct Chain<'s> {
    pub root: Root,
    pub steps: Vec<Step<'s>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseKind<'s> {
    /// The chain's last field is read.
    Read,
    /// The chain is the dot of a call of this template.
    Call(&'s [u8]),
    /// It is printed as it is.
    Print,
    /// It is given to `indent` or `nindent`.
    Indent,
}

pub struct Use<'s> {
    pub kind: UseKind<'s>,
    pub chain: Chain<'s>,
    pub offset: usize,
    /// The helper that it stands in.
    pub helper: Option<&'s [u8]>,
}

#[derive(Default)]
pub struct Survey<'s> {
    pub uses: Vec<Use<'s>>,
}

/// What is known of a value on the stack.
#[derive(Clone, Default)]
struct Term<'s> {
    chain: Chain<'s>,
    literal: Option<(&'s [u8], usize)>,
}

/// A file's own body, or a helper's.
struct Body<'s> {
    name: Option<&'s [u8]>,
    end: usize,
    locals: Vec<Term<'s>>,
}

impl<'s> Body<'s> {
    fn new(name: Option<&'s [u8]>, end: usize, slots: u32) -> Self {
        let mut locals = vec![Term::default(); slots as usize];
        for slot in [ROOT_SLOT, DOT_SLOT] {
            locals[slot as usize].chain.root = if name.is_some() { Root::Argument } else { Root::File };
        }
        Self { name, end, locals }
    }

    fn set(&mut self, slot: u32, term: Term<'s>) {
        if let Some(local) = self.locals.get_mut(slot as usize) {
            *local = Term { literal: None, ..term };
        }
    }

    fn get(&self, slot: u32) -> Term<'s> {
        self.locals.get(slot as usize).cloned().unwrap_or_default()
    }
}

impl<'s> Term<'s> {
    fn then(mut self, step: Step<'s>) -> Self {
        if self.chain.steps.len() == LONGEST_CHAIN {
            self.chain = Chain::default();
        }
        self.chain.steps.push(step);
        Self { literal: None, ..self }
    }
}

impl Compiled {
    /// The names of its `define`s.
    pub fn defined<'s>(&'s self, source: &'s [u8]) -> impl Iterator<Item = &'s [u8]> {
        self.definitions.iter().map(move |definition| definition.name.resolve(source, &self.pool))
    }

    /// Its quoted strings.
    pub fn literals<'s>(&'s self, source: &'s [u8]) -> impl Iterator<Item = &'s [u8]> {
        let literal = move |op: &Op| if let Op::Str(text) = op { Some(text.resolve(source, &self.pool)) } else { None };
        self.code.iter().filter_map(literal)
    }

    pub fn instructions(&self) -> usize {
        self.code.len()
    }

    /// Reads the instructions in order and takes no jump, so a variable stands for what it was last given.
    pub fn survey<'s>(&'s self, source: &'s [u8]) -> Survey<'s> {
        let mut definitions = self.definitions.clone();
        definitions.sort_by_cached_key(|definition| definition.body.entry);
        let mut definitions = definitions.iter().peekable();
        let (mut survey, mut stack, mut ends_of_logic) = (Survey::default(), Vec::<Term<'s>>::new(), Vec::new());
        let (mut body, mut outer) = (Body::new(None, usize::MAX, self.root.slots), Vec::new());
        for (address, op) in self.code.iter().enumerate() {
            while body.end <= address
                && let Some(enclosing) = outer.pop()
            {
                body = enclosing;
            }
            if let Some(definition) = definitions.next_if(|definition| definition.body.entry as usize == address)
                && let Op::Jump(end) = self.code[address - 1]
            {
                let name = definition.name.resolve(source, &self.pool);
                outer.push(std::mem::replace(&mut body, Body::new(Some(name), end as usize, definition.body.slots)));
            }
            // `and` and `or` may give any of their arguments.
            while ends_of_logic.pop_if(|end| *end == address).is_some() {
                stack.last_mut().into_iter().for_each(|top| *top = Term::default());
            }
            let (here, helper) = (self.offsets[address] as usize, body.name);
            let mut note = |kind, term: &Term<'s>, offset| {
                survey.uses.push(Use { kind, chain: term.chain.clone(), offset, helper });
            };
            let mut pop = || stack.pop().unwrap_or_default();
            let result = match *op {
                Op::Text(_) | Op::Settle | Op::Jump(_) | Op::Return | Op::RangeNext { .. } | Op::Fail(_) => None,
                Op::StoreThrough { .. } => Some(pop()),
                Op::LoadThrough { .. } | Op::Absent | Op::Bool(_) | Op::Int(..) | Op::Float(_) => Some(Term::default()),
                Op::Str(text) => {
                    Some(Term { literal: Some((text.resolve(source, &self.pool), here)), ..Term::default() })
                }
                Op::Load(slot) => Some(body.get(slot)),
                Op::Store(slot) => Some(pop()).inspect(|term| body.set(slot, term.clone())),
                Op::Field { name, .. } => {
                    let term = pop().then(Step::Field(name.resolve(source, &self.pool)));
                    note(UseKind::Read, &term, here);
                    Some(term)
                }
                Op::Method { name, count, piped, .. } => {
                    (u32::from(piped)..count).for_each(|_| drop(pop()));
                    note(UseKind::Read, &pop().then(Step::Field(name.resolve(source, &self.pool))), here);
                    piped.then(pop);
                    Some(Term::default())
                }
                Op::Call { function, count: 2, piped, .. } | Op::PrintIndented { function, piped }
                    if matches!(function.name, "indent" | "nindent") =>
                {
                    let (top, below) = (pop(), pop());
                    note(UseKind::Indent, if piped { &below } else { &top }, here);
                    matches!(op, Op::Call { .. }).then(Term::default)
                }
                Op::Call { count, .. } => {
                    (0..count).for_each(|_| drop(pop()));
                    Some(Term::default())
                }
                Op::Include { piped } => {
                    let (top, below) = (pop(), pop());
                    let (name, dot) = if piped { (top, below) } else { (below, top) };
                    name.literal.into_iter().for_each(|(name, offset)| note(UseKind::Call(name), &dot, offset));
                    Some(Term::default())
                }
                Op::Tpl { .. } | Op::Complex | Op::PrintIndented { .. } => {
                    (0..2).for_each(|_| drop(pop()));
                    Some(Term::default())
                }
                other => {
                    let operand = if matches!(other, Op::Move { .. }) { Term::default() } else { pop() };
                    match other {
                        Op::Print => note(UseKind::Print, &operand, here),
                        Op::Template(name) => note(UseKind::Call(name.resolve(source, &self.pool)), &operand, here),
                        Op::ShortCircuit { target, .. } => ends_of_logic.push(target as usize),
                        Op::With { slot, .. } => body.set(slot, operand),
                        Op::RangeStart { slot, .. } => {
                            body.set(slot + range::KEY, Term::default());
                            body.set(slot + range::ELEMENT, operand.then(Step::Item));
                        }
                        Op::Move { from, to } => body.set(to, body.get(from)),
                        _ => {}
                    }
                    None
                }
            };
            stack.extend(result);
        }
        survey
    }
}
