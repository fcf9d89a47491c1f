//! Compiles Go's pattern syntax in one pass and without recursion, accepting and refusing what Go does.

use charthouse_value::{Fault, Heap, Outcome};

use super::class::{self, LAST_CASED, LAST_CODE_POINT, Span};
use super::program::{Anchor, Op, Program, Repetition};

// Go's bounds.
const MOST_REPEATS: u32 = 1000;
const DEEPEST_NESTING: u32 = 1000;
const LONGEST_PROGRAM: usize = (128 << 20) / 40;

/// The steps that looking up a Unicode property takes.
const PROPERTY_STEPS: usize = 5000;

const FOLD_CASE: u8 = 1;
const MULTILINE: u8 = 2;
const DOT_MATCHES_NEWLINE: u8 = 4;
const UNGREEDY: u8 = 8;

/// What is known about a piece of a pattern.
#[derive(Clone, Copy)]
struct Shape {
    can_be_empty: bool,
    /// The height of Go's syntax tree for it.
    height: u32,
    /// The largest product of counted repetitions inside one another.
    repeats: u32,
}

impl Shape {
    const NOTHING: Self = Self { can_be_empty: true, height: 0, repeats: 1 };

    fn then(self, next: Self) -> Self {
        Self { can_be_empty: self.can_be_empty && next.can_be_empty, ..self.or(next) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            can_be_empty: self.can_be_empty || other.can_be_empty,
            height: self.height.max(other.height),
            repeats: self.repeats.max(other.repeats),
        }
    }
}

/// An open parenthesis, or the whole pattern.
struct Group {
    start: usize,
    capture: Option<u32>,
    outer_flags: u8,
    /// The exits of the finished branches, and their shape.
    exits: Vec<usize>,
    branches: Option<Shape>,
    branch_start: usize,
    /// The current branch without its last piece.
    branch: Shape,
    /// The piece that a repetition would apply to, and where its code starts.
    last: Option<(usize, Shape)>,
}

impl Group {
    fn new(start: usize, capture: Option<u32>, outer_flags: u8) -> Self {
        let branch_start = start + usize::from(capture.is_some());
        let (exits, branch) = (Vec::new(), Shape::NOTHING);
        Self { start, capture, outer_flags, exits, branches: None, branch_start, branch, last: None }
    }

    fn add(&mut self, start: usize, shape: Shape) {
        if let Some((_, previous)) = self.last.replace((start, shape)) {
            self.branch = self.branch.then(previous);
        }
    }

    /// Ends the current branch, and returns the shape of all so far.
    fn end_branch(&mut self) -> Shape {
        let branch = self.last.take().map_or(self.branch, |(_, last)| self.branch.then(last));
        self.branch = Shape::NOTHING;
        *self.branches.insert(self.branches.map_or(branch, |earlier| earlier.or(branch)))
    }
}

struct Compiler<'p> {
    heap: &'p Heap,
    length: usize,
    rest: &'p str,
    flags: u8,
    program: Program,
    group: Group,
    outer_groups: Vec<Group>,
    /// The spans of all classes so far.
    spans: usize,
}

pub fn compile(heap: &Heap, pattern: &[u8]) -> Outcome<Program> {
    heap.spend(pattern.len().saturating_mul(4))?;
    let rest = str::from_utf8(pattern).map_err(|_| Fault::new("the regular expression is not UTF-8"))?;
    let program = Program { ops: Vec::with_capacity(rest.len().min(256) + 4), ..Program::default() };
    let (group, outer_groups) = (Group::new(0, None, 0), Vec::new());
    Compiler { heap, length: rest.len(), rest, flags: 0, program, group, outer_groups, spans: 0 }.run()
}

impl<'p> Compiler<'p> {
    fn run(mut self) -> Outcome<Program> {
        let mut follows_repetition = false;
        while !self.rest.is_empty() {
            let repetition = self.repetition()?;
            match repetition {
                Some(_) if follows_repetition => return Err(self.error("a repetition follows another")),
                Some(repetition) => self.repeat(repetition)?,
                None => self.piece()?,
            }
            follows_repetition = repetition.is_some();
            self.check_size(self.program.ops.len())?;
        }
        if !self.outer_groups.is_empty() {
            return Err(self.error("a ( is not closed"));
        }
        self.program.join(&self.group.exits);
        Ok(self.program.finish())
    }

    #[cold]
    fn error(&self, cause: &str) -> Fault {
        Fault::new(format!("the regular expression is invalid at byte {}: {cause}", self.length - self.rest.len()))
    }

    fn check_size(&self, ops: usize) -> Outcome<()> {
        if ops > LONGEST_PROGRAM {
            return Err(self.error("it is too large"));
        }
        let held = self.outer_groups.len() * size_of::<Group>() + self.spans * size_of::<Span>();
        // Twice over, for the spare room of growing vectors.
        self.heap.reserve::<[u8; 2]>(held + ops * size_of::<Op>() + size_of_val(&self.program.classes[..]))
    }

    fn has_flag(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Takes the text before `end`, and `end` itself.
    fn until(&mut self, end: char) -> Option<&'p str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn piece(&mut self) -> Outcome<()> {
        if let Some(spans) = self.escaped_class()? {
            return self.add_class(spans);
        }
        match self.next() {
            Some('(') => self.open_group()?,
            Some(')') => self.close_group()?,
            Some('|') => {
                self.group.end_branch();
                self.group.exits.push(self.program.end_branch(self.heap, self.group.branch_start)?);
                self.group.branch_start = self.program.ops.len();
            }
            Some('^') => self.add_anchor(if self.has_flag(MULTILINE) { Anchor::LineStart } else { Anchor::TextStart }),
            Some('$') => self.add_anchor(if self.has_flag(MULTILINE) { Anchor::LineEnd } else { Anchor::TextEnd }),
            Some('.') if self.has_flag(DOT_MATCHES_NEWLINE) => self.add_class(vec![(0, LAST_CODE_POINT)])?,
            Some('.') => self.add_class(vec![(0, 9), (11, LAST_CODE_POINT)])?,
            Some('[') => self.bracketed_class().and_then(|spans| self.add_class(spans))?,
            Some('\\') if self.eat("A") => self.add_anchor(Anchor::TextStart),
            Some('\\') if self.eat("z") => self.add_anchor(Anchor::TextEnd),
            Some('\\') if self.eat("b") => self.add_anchor(Anchor::WordBoundary),
            Some('\\') if self.eat("B") => self.add_anchor(Anchor::NotWordBoundary),
            Some('\\') if self.eat("Q") => {
                while let Some(c) = if self.eat("\\E") { None } else { self.next() } {
                    self.add_literal(c.into())?;
                    self.check_size(self.program.ops.len())?;
                }
            }
            Some('\\') => self.escape().and_then(|code| self.add_literal(code))?,
            Some(c) => self.add_literal(c.into())?,
            None => {}
        }
        Ok(())
    }

    /// Notes that the next operation is a piece by itself.
    fn start_leaf(&mut self, can_be_empty: bool) {
        self.group.add(self.program.ops.len(), Shape { can_be_empty, height: 1, repeats: 1 });
    }

    fn add_anchor(&mut self, anchor: Anchor) {
        self.start_leaf(true);
        self.program.ops.push(Op::Assert(anchor));
    }

    fn add_literal(&mut self, code: u32) -> Outcome<()> {
        let Some(c) = char::from_u32(code).filter(|_| !self.has_flag(FOLD_CASE)) else {
            return self.with_flags(vec![(code, code)], false).and_then(|spans| self.add_class(spans));
        };
        self.start_leaf(false);
        self.program.ops.push(Op::Char(c));
        Ok(())
    }

    fn add_class(&mut self, spans: Vec<Span>) -> Outcome<()> {
        self.heap.spend(spans.len() * 2)?;
        self.spans += spans.capacity();
        self.start_leaf(false);
        self.program.push_class(spans);
        Ok(())
    }

    /// Reads a repetition, if one is next. Braces that hold no count are plain text.
    fn repetition(&mut self) -> Outcome<Option<Repetition>> {
        let (least, most, rest) = match self.rest.split_at_checked(1) {
            Some(("*", rest)) => (0, None, rest),
            Some(("+", rest)) => (1, None, rest),
            Some(("?", rest)) => (0, Some(1), rest),
            Some(("{", rest)) if let Some(counts) = counts(rest) => counts,
            _ => return Ok(None),
        };
        self.rest = rest;
        if most.unwrap_or(least) > MOST_REPEATS || most.is_some_and(|most| most < least) {
            return Err(self.error("a count is over 1000, or the counts are out of order"));
        }
        Ok(Some(Repetition { least, most, is_greedy: self.eat("?") == self.has_flag(UNGREEDY) }))
    }

    fn repeat(&mut self, repetition: Repetition) -> Outcome<()> {
        let (start, inner) = self.group.last.ok_or_else(|| self.error("there is nothing to repeat"))?;
        let repeats = inner.repeats * repetition.most.unwrap_or(repetition.least.max(1));
        if repeats > MOST_REPEATS {
            return Err(self.error("nested counts multiply to over 1000"));
        }
        let length = self.program.repeated_length(start, repetition);
        self.check_size(length)?;
        self.heap.spend((length - start) / 2)?;
        self.program.repeat(start, inner.can_be_empty, repetition);
        let can_be_empty = inner.can_be_empty || repetition.least == 0;
        self.group.last = Some((start, self.wrapped(Shape { can_be_empty, repeats: repeats.max(1), ..inner })?));
        Ok(())
    }

    fn wrapped(&self, shape: Shape) -> Outcome<Shape> {
        if shape.height >= DEEPEST_NESTING {
            return Err(self.error("it nests too deeply"));
        }
        Ok(Shape { height: shape.height + 1, ..shape })
    }

    fn open_group(&mut self) -> Outcome<()> {
        let outer_flags = self.flags;
        let mut capture = Some(self.program.groups + 1);
        if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = self.until('>').filter(is_name);
            let name = name.ok_or_else(|| self.error("a group's name is invalid, or this is a look-behind"))?;
            self.program.names.push((name.to_owned(), self.program.groups + 1));
        } else if self.eat("?") {
            if self.set_flags()? == ')' {
                return Ok(());
            }
            capture = None;
        }
        let group = Group::new(self.program.ops.len(), capture, outer_flags);
        self.outer_groups.push(std::mem::replace(&mut self.group, group));
        if let Some(number) = capture {
            self.program.groups = number;
            self.program.ops.push(Op::Save(number * 2));
        }
        Ok(())
    }

    /// Reads flags such as `i-s`, and returns the `:` or `)` after them.
    fn set_flags(&mut self) -> Outcome<char> {
        let (mut is_clearing, mut needs_flag) = (false, false);
        loop {
            let flag = match self.next() {
                Some('i') => FOLD_CASE,
                Some('m') => MULTILINE,
                Some('s') => DOT_MATCHES_NEWLINE,
                Some('U') => UNGREEDY,
                Some('-') if !is_clearing => {
                    (is_clearing, needs_flag) = (true, true);
                    continue;
                }
                Some(end @ (':' | ')')) if !needs_flag => return Ok(end),
                _ => return Err(self.error("only flags or a name can follow (?, and there is no look-ahead")),
            };
            self.flags = if is_clearing { self.flags & !flag } else { self.flags | flag };
            needs_flag = false;
        }
    }

    fn close_group(&mut self) -> Outcome<()> {
        let outer = self.outer_groups.pop().ok_or_else(|| self.error("a ) closes nothing"))?;
        let mut group = std::mem::replace(&mut self.group, outer);
        let mut shape = group.end_branch();
        self.program.join(&group.exits);
        if let Some(number) = group.capture {
            self.program.ops.push(Op::Save(number * 2 + 1));
            shape = self.wrapped(shape)?;
        }
        self.flags = group.outer_flags;
        self.group.add(group.start, shape);
        Ok(())
    }

    /// The character that an escape stands for, after its backslash.
    fn escape(&mut self) -> Outcome<u32> {
        let octal_digits = self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        // A lone digit other than 0 would be a back-reference.
        let code = if octal_digits > 1 || self.rest.starts_with('0') {
            self.digits(octal_digits, 8)
        } else {
            match self.next() {
                Some('x') if self.eat("{") => self.until('}').and_then(|digits| number(digits, 16)),
                Some('x') => self.digits(2, 16),
                Some('a') => Some(7),
                Some('t') => Some(9),
                Some('n') => Some(10),
                Some('v') => Some(11),
                Some('f') => Some(12),
                Some('r') => Some(13),
                other => other.filter(|c| c.is_ascii() && !c.is_ascii_alphanumeric()).map(u32::from),
            }
        };
        code.filter(|&code| code <= LAST_CODE_POINT).ok_or_else(|| self.error("the escape is unknown"))
    }

    fn digits(&mut self, count: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        number(digits, radix)
    }

    /// Folds case if the flag is set, and only then negates.
    fn with_flags(&self, mut spans: Vec<Span>, is_negated: bool) -> Outcome<Vec<Span>> {
        if self.has_flag(FOLD_CASE) {
            let cased = |&(first, last): &Span| last.min(LAST_CASED).saturating_sub(first) as usize + 32;
            self.heap.spend(spans.iter().map(cased).sum())?;
            class::fold(&mut spans);
        }
        Ok(if is_negated { class::negate(spans) } else { spans })
    }

    /// Reads a class such as `\d` or `\P{Greek}`, if one is next.
    fn escaped_class(&mut self) -> Outcome<Option<Vec<Span>>> {
        let &[b'\\', letter, ..] = self.rest.as_bytes() else { return Ok(None) };
        let (mut spans, mut is_negated) = (class::perl(letter.to_ascii_lowercase()), letter.is_ascii_uppercase());
        if spans.is_none() && !letter.eq_ignore_ascii_case(&b'p') {
            return Ok(None);
        }
        self.rest = &self.rest[2..];
        if spans.is_none() {
            self.heap.spend(PROPERTY_STEPS)?;
            let start = self.rest;
            let name = if self.eat("{") { self.until('}') } else { self.next().map(|c| &start[..c.len_utf8()]) };
            let name = name.unwrap_or_default();
            is_negated ^= name.starts_with('^');
            let name = name.strip_prefix('^').unwrap_or(name);
            spans = class::unicode(name);
            if let Some(spans) = spans.take_if(|_| !class::is_folded(name)) {
                return Ok(Some(if is_negated { class::negate(spans) } else { spans }));
            }
        }
        self.with_flags(spans.ok_or_else(|| self.error("the Unicode class is unknown"))?, is_negated).map(Some)
    }

    /// Reads a class such as `[:alpha:]`, if one is next.
    fn posix_class(&mut self) -> Outcome<Option<Vec<Span>>> {
        let Some(inside) = self.rest.strip_prefix("[:") else { return Ok(None) };
        let Some((name, rest)) = inside.split_once(":]") else {
            return self.heap.spend(inside.len() / 4).map(|()| None);
        };
        let spans = class::posix(name.strip_prefix('^').unwrap_or(name));
        let spans = spans.ok_or_else(|| self.error("the [:class:] is unknown"))?;
        self.rest = rest;
        self.with_flags(spans, name.starts_with('^')).map(Some)
    }

    /// Reads a class after its `[`. A first `]` is a member, and so are `[`, `&&` and a `-` that makes no range.
    fn bracketed_class(&mut self) -> Outcome<Vec<Span>> {
        let (is_negated, mut spans) = (self.eat("^"), Vec::new());
        loop {
            if let Some(named) = self.posix_class()? {
                spans.extend(named);
            } else if let Some(escaped) = self.escaped_class()? {
                spans.extend(escaped);
            } else {
                let first = self.class_member()?;
                let last = if !self.rest.starts_with("-]") && self.eat("-") { self.class_member()? } else { first };
                if last < first {
                    return Err(self.error("the range runs backwards"));
                }
                if self.has_flag(FOLD_CASE) {
                    spans.extend(self.with_flags(vec![(first, last)], false)?);
                } else {
                    spans.push((first, last));
                }
            }
            self.heap.reserve::<[Span; 2]>(self.spans + spans.len())?;
            if self.eat("]") {
                return Ok(if is_negated { class::negate(spans) } else { spans });
            }
        }
    }

    fn class_member(&mut self) -> Outcome<u32> {
        match self.next() {
            Some('\\') => self.escape(),
            Some(c) => Ok(c.into()),
            None => Err(self.error("a [ is not closed")),
        }
    }
}

/// A number of at least one digit. One that is too large reads as the largest.
fn number(digits: &str, radix: u32) -> Option<u32> {
    let add = |sum: u32, digit: char| Some(sum.saturating_mul(radix).saturating_add(digit.to_digit(radix)?));
    digits.chars().try_fold(0, add).filter(|_| !digits.is_empty())
}

/// The counts of `{2}`, `{2,}` or `{2,5}` after the opening brace, and the text after the closing one.
fn counts(text: &str) -> Option<(u32, Option<u32>, &str)> {
    let (inside, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ',')?);
    let count = |digits: &str| number(digits, 10).filter(|_| digits.len() == 1 || !digits.starts_with('0'));
    let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
    Some((count(least)?, if most.is_empty() { None } else { Some(count(most)?) }, rest.strip_prefix('}')?))
}
