//! Runs a program by backtracking. No fork is tried twice at one position, so a search is linear in the text.

use std::ops::Range;

use charthouse_value::format::decode_rune;
use charthouse_value::{Heap, Outcome};

use super::program::{Anchor, Op, Program, target};

/// Operations between two looks at the meter. Two take about one step.
const BATCH: usize = 1024;

const UNSET: usize = usize::MAX;

/// What to do when the current path fails.
enum Fallback {
    /// Resume at an operation, at each of `earlier + 1` positions from `position` backwards: a loop leaves such runs.
    Resume {
        at: u32,
        position: usize,
        earlier: u32,
    },
    Restore {
        slot: u32,
        position: usize,
    },
}

/// The matches of a program in one text, from left to right.
pub struct Search<'s, 't> {
    heap: &'s Heap,
    program: &'s Program,
    text: &'t [u8],
    /// Where the next match may start.
    from: usize,
    previous_end: Option<usize>,
    slots: Vec<usize>,
    fallbacks: Vec<Fallback>,
    /// One bit for each fork at each position from `tried_from` on.
    tried: Vec<u64>,
    tried_from: usize,
    /// No bit is set for this position or a later one.
    tried_until: usize,
    unpaid: usize,
}

impl<'s, 't> Search<'s, 't> {
    pub fn new(heap: &'s Heap, program: &'s Program, text: &'t [u8]) -> Self {
        let (slots, fallbacks, tried) = (Vec::new(), Vec::new(), Vec::new());
        let (from, tried_from, tried_until, unpaid) = (0, 0, 0, 0);
        Self { heap, program, text, from, previous_end: None, slots, fallbacks, tried, tried_from, tried_until, unpaid }
    }

    /// Also records what each group matches.
    pub fn with_groups(self) -> Self {
        Self { slots: vec![UNSET; (self.program.groups as usize + 1) * 2], ..self }
    }

    /// What a group matched in the latest match. Group 0 is the whole of it.
    pub fn group(&self, number: u32) -> Option<&'t [u8]> {
        let &[start, end] = self.slots.as_chunks().0.get(number as usize)?;
        self.text.get(start..end)
    }

    /// The next match. As in Go, an empty one right after another is skipped.
    pub fn next_match(&mut self) -> Outcome<Option<Range<usize>>> {
        while let Some(found) = self.find()? {
            let step = if found.is_empty() { decode_rune(&self.text[found.end..]).1.max(1) } else { 0 };
            self.from = found.end + step;
            if self.previous_end.replace(found.end) != Some(found.end) {
                if let [start, end, ..] = &mut self.slots[..] {
                    (*start, *end) = (found.start, found.end);
                }
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn find(&mut self) -> Outcome<Option<Range<usize>>> {
        let (mut start, mut found) = (self.from, None);
        self.slots.fill(UNSET);
        self.fallbacks.clear();
        self.tried_until = 0;
        while start <= self.text.len() && (start == 0 || !self.program.is_anchored) {
            if start > 0 {
                let cannot_start = |&&byte: &&u8| byte < 128 && self.program.first_chars >> byte & 1 == 0;
                start += self.text[start..].iter().take_while(cannot_start).count();
            }
            // What failed from an earlier start fails from this one too, so the bits stay while they reach this far.
            if start >= self.tried_until {
                self.tried.clear();
                self.tried_from = start;
            }
            if let Some(end) = self.match_at(start)? {
                found = Some(start..end);
                break;
            }
            start += decode_rune(&self.text[start..]).1.max(1);
        }
        self.unpaid += (start - self.from) / 8 + self.slots.len() / 8 + 4;
        self.pay()?;
        Ok(found)
    }

    fn pay(&mut self) -> Outcome<()> {
        self.heap.spend(std::mem::take(&mut self.unpaid) / 2)?;
        self.heap.reserve::<[u8; 2]>(size_of_val(&self.fallbacks[..]) + size_of_val(&self.tried[..]))
    }

    /// The end of the preferred match that starts at `position`.
    fn match_at(&mut self, mut position: usize) -> Outcome<Option<usize>> {
        let (program, text) = (self.program, self.text);
        let mut at = 0;
        loop {
            self.unpaid += 1;
            if self.unpaid >= BATCH {
                self.pay()?;
            }
            let mut take = |accepts: &dyn Fn(char) -> bool| {
                let (c, length) = decode_rune(&text[position..]);
                position += length;
                (length > 0 && accepts(c)).then_some(at + 1)
            };
            let next = match program.ops[at] {
                Op::Char(wanted) => take(&|c| c == wanted),
                Op::Class(index) => take(&|c| program.classes[index as usize].has(c)),
                Op::Assert(anchor) => holds(anchor, text, position).then_some(at + 1),
                Op::Jump(jump) => Some(target(at, jump)),
                Op::Save(slot) => {
                    if let Some(saved) = self.slots.get_mut(slot as usize) {
                        self.fallbacks.push(Fallback::Restore { slot, position: std::mem::replace(saved, position) });
                    }
                    Some(at + 1)
                }
                Op::Fork { jump, jumps_first, number } => self.is_first_try(number, position)?.then(|| {
                    let (first, second) =
                        if jumps_first { (target(at, jump), at + 1) } else { (at + 1, target(at, jump)) };
                    self.postpone(second as u32, position);
                    first
                }),
                Op::Match => return Ok(Some(position)),
            };
            let Some(resumed) = next.map(|next| (next, position)).or_else(|| self.fall_back()) else { return Ok(None) };
            (at, position) = resumed;
        }
    }

    #[inline]
    fn is_first_try(&mut self, fork: u32, position: usize) -> Outcome<bool> {
        let bit = (position - self.tried_from) as u64 * self.program.forks as u64 + u64::from(fork);
        let (word, mask) = (usize::try_from(bit / 64).unwrap_or(usize::MAX), 1 << (bit % 64));
        if word >= self.tried.len() {
            self.heap.reserve::<[u64; 2]>(word)?;
            self.unpaid += (word - self.tried.len()) / 4;
            self.tried.resize(word + 4, 0);
        }
        self.tried_until = self.tried_until.max(position + 1);
        let is_first = self.tried[word] & mask == 0;
        self.tried[word] |= mask;
        Ok(is_first)
    }

    #[inline]
    fn postpone(&mut self, at: u32, position: usize) {
        match self.fallbacks.last_mut() {
            Some(Fallback::Resume { at: same, position: latest, earlier })
                if *same == at && *latest + 1 == position && *earlier < u32::MAX =>
            {
                (*latest, *earlier) = (position, *earlier + 1);
            }
            _ => self.fallbacks.push(Fallback::Resume { at, position, earlier: 0 }),
        }
    }

    #[inline]
    fn fall_back(&mut self) -> Option<(usize, usize)> {
        loop {
            match self.fallbacks.pop()? {
                Fallback::Restore { slot, position } => self.slots[slot as usize] = position,
                Fallback::Resume { at, position, earlier } => {
                    if earlier > 0 {
                        self.fallbacks.push(Fallback::Resume { at, position: position - 1, earlier: earlier - 1 });
                    }
                    return Some((at as usize, position));
                }
            }
        }
    }
}

fn holds(anchor: Anchor, text: &[u8], position: usize) -> bool {
    let (before, after) = (text[..position].last(), text.get(position));
    let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match anchor {
        Anchor::TextStart => before.is_none(),
        Anchor::TextEnd => after.is_none(),
        Anchor::LineStart => matches!(before, None | Some(b'\n')),
        Anchor::LineEnd => matches!(after, None | Some(b'\n')),
        Anchor::WordBoundary => is_word(before) != is_word(after),
        Anchor::NotWordBoundary => is_word(before) == is_word(after),
    }
}
