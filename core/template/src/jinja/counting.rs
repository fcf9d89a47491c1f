//! Counts lines and branches. minijinja has no hook for that, so each tag is followed by a call that notes its counter.
//!
//! All between two tags counts as run once the first has, even if an expression among it fails.

use charthouse_model::BranchKind;
use minijinja::State;
use minijinja::machinery::{Span, Token};

use super::Jinja;
use super::calls::Session;
use super::source::Source;
use crate::coverage::{Arm, Count, Helper, Layout, Stretch};
use crate::{Engine, Tracer};

/// The name of [`ran`] in a prepared source.
pub const RAN: &str = "__ran";

/// Gives false, so that it can stand before the condition of an `elif`.
pub fn ran(state: &State<'_, '_>, file: usize, counter: usize) -> bool {
    Session::of(state).observer.seen().ran.push((file, counter));
    false
}

/// Follows the tokens of a source, and says what to insert among them.
pub struct Probes {
    file: usize,
    pub layout: Layout,
    pub counters: usize,
    /// The counter of the text and expressions that come now.
    current: usize,
    /// The tag that is being read: its keyword, if that opens an arm or a macro, and where that stands.
    tag: Option<(Opening, usize)>,
    blocks: Vec<OpenBlock>,
    count_of_blocks: u32,
    macros: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    If,
    Elif,
    For,
    Else,
    Macro,
    Nothing,
}

struct OpenBlock {
    number: u32,
    start: usize,
    last_condition: usize,
    /// The arm of a `for`, which is taken whenever its `else` is not.
    repeated: Option<usize>,
    has_else: bool,
}

impl Probes {
    /// Also gives what the source must start with.
    pub fn new(file: usize) -> (Self, String) {
        let (layout, blocks, macros) = Default::default();
        let probes = Self { file, layout, counters: 1, current: 0, tag: None, blocks, count_of_blocks: 0, macros };
        (probes, format!("{{% do {RAN}({file}, 0) %}}"))
    }

    /// What to insert before a token, and after it. `keyword` is the token's text if it is the first of a tag.
    pub fn around(&mut self, token: &Token<'_>, span: Span, keyword: &str, text: &str) -> (String, String) {
        let range = span.start_offset as usize..span.end_offset as usize;
        let (mut before, mut after) = (String::new(), String::new());
        match (token, keyword) {
            (Token::BlockStart, _) => {}
            (Token::BlockEnd, _) => before = self.end_tag(),
            (_, "endif" | "endfor") => before = self.end_block(),
            (_, "endmacro") => drop(self.macros.pop()),
            (_, "else") => self.tag = Some((Opening::Else, range.start)),
            (_, "macro") => self.tag = Some((Opening::Macro, range.start)),
            (Token::Ident(name), _) if self.awaits_macro_name() => {
                let offset = self.tag.map_or(range.start, |(_, offset)| offset);
                self.macros.push(self.layout.helpers.len());
                self.layout.helpers.push(Helper { name: (*name).to_owned(), offset, counter: self.counters });
            }
            _ if keyword.starts_with("end") || matches!(self.tag, Some((Opening::Macro, _))) => {}
            _ => {
                if !keyword.is_empty() {
                    let opening = match keyword {
                        "if" => Opening::If,
                        "elif" => Opening::Elif,
                        "for" => Opening::For,
                        _ => Opening::Nothing,
                    };
                    self.tag = Some((opening, range.start));
                }
                if keyword == "elif" {
                    after = format!(" {} or (", self.next_call());
                }
                if text.get(range.clone()).is_some() {
                    let helper = self.macros.last().copied();
                    self.layout.stretches.push(Stretch { range, counter: self.current, helper });
                }
            }
        }
        (before, after)
    }

    pub fn finish(mut self) -> (Layout, usize) {
        self.layout.arms.sort_by_cached_key(|arm| arm.block);
        (self.layout, self.counters)
    }

    fn awaits_macro_name(&self) -> bool {
        matches!(self.tag, Some((Opening::Macro, offset))
            if self.layout.helpers.last().is_none_or(|helper| helper.offset != offset))
    }

    fn next_call(&mut self) -> String {
        self.current = self.counters;
        self.counters += 1;
        format!("{RAN}({}, {})", self.file, self.current)
    }

    /// The call goes inside the tag's own closing delimiter, which may trim what follows.
    fn end_tag(&mut self) -> String {
        let (reached, call) = (self.current, self.next_call());
        let (opening, offset) = self.tag.take().unwrap_or((Opening::Nothing, 0));
        if matches!(opening, Opening::If | Opening::For) {
            let repeated = (opening == Opening::For).then_some(self.layout.arms.len());
            let number = self.count_of_blocks;
            self.blocks.push(OpenBlock { number, start: offset, last_condition: offset, repeated, has_else: false });
            self.count_of_blocks += 1;
        }
        match opening {
            Opening::If => self.add_arm(offset, BranchKind::If, true, self.current),
            Opening::Elif => self.add_arm(offset, BranchKind::ElseIf, true, self.current),
            Opening::For => self.add_arm(offset, BranchKind::Range, true, reached),
            Opening::Else => self.add_arm(offset, BranchKind::Else, true, self.current),
            Opening::Macro | Opening::Nothing => {}
        }
        format!("{} %}}{{% do {call}", if opening == Opening::Elif { ")" } else { "" })
    }

    /// A block without an `else` gets one that only counts.
    fn end_block(&mut self) -> String {
        let mut addition = String::new();
        if let Some(&OpenBlock { start, has_else: false, .. }) = self.blocks.last() {
            addition = format!(" else %}}{{% do {} %}}{{% ", self.next_call());
            self.add_arm(start, BranchKind::Else, false, self.current);
        }
        self.blocks.pop();
        addition
    }

    fn add_arm(&mut self, offset: usize, mut kind: BranchKind, written: bool, counter: usize) {
        let Some(block) = self.blocks.last_mut() else { return };
        block.has_else = kind == BranchKind::Else;
        if !block.has_else {
            block.last_condition = offset;
        } else if let Some(repeated) = block.repeated {
            self.layout.arms[repeated].count.1 = Some(counter);
            kind = BranchKind::Empty;
        }
        let (condition, helper) = ((block.last_condition, !block.has_else), self.macros.last().copied());
        let count = Count(counter, None);
        self.layout.arms.push(Arm { offset, block: block.number, kind, written, condition, count, helper });
    }
}

impl Layout {
    /// None if the source cannot be read as Jinja.
    pub fn of_jinja(source: &[u8]) -> Option<Self> {
        Some(Source::new("", source, Some(0)).ok()?.0.counted?.0)
    }
}

impl<'a> Jinja<'a> {
    /// Tells the tracer what the last run counted.
    pub(super) fn report_counts<T: Tracer<'a>>(&self, engine: &mut Engine<'a, T>) {
        let ran = std::mem::take(&mut self.session.observer.seen().ran);
        for (file, counter) in ran {
            let source = self.linked.get(file).and_then(|file| self.sources.get(file));
            if let Some(Source { text, counted: Some((_, counters)), .. }) = source
                && counter < *counters
            {
                let first = engine.tracer().first_counter(text.as_bytes(), *counters);
                engine.tracer().count(first + counter);
            }
        }
    }
}
