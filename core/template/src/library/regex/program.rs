//! A compiled pattern, and how its pieces are put together.

use charthouse_value::{Heap, Outcome};

use super::class::{Class, Span};

/// Jumps are relative, so a piece of code can be moved and copied.
#[derive(Clone, Copy)]
pub enum Op {
    Char(char),
    Class(u32),
    Assert(Anchor),
    /// Records the position: slot `2n` is where group `n` starts, and the next is where it ends.
    Save(u32),
    Jump(i32),
    /// Tries both the jump and the next operation. `number` counts the program's forks.
    Fork {
        jump: i32,
        jumps_first: bool,
        number: u32,
    },
    Match,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordBoundary,
    NotWordBoundary,
}

#[derive(Clone, Copy)]
pub struct Repetition {
    pub least: u32,
    pub most: Option<u32>,
    pub is_greedy: bool,
}

#[derive(Default)]
pub struct Program {
    pub ops: Vec<Op>,
    pub classes: Vec<Class>,
    pub forks: usize,
    /// The number of groups, not counting the whole match.
    pub groups: u32,
    /// The named groups in order. A name may repeat.
    pub names: Vec<(String, u32)>,
    /// The ASCII characters that a match can start with, past the start of the text. Others are always tried.
    pub first_chars: u128,
    /// Whether a match can only start where the text does.
    pub is_anchored: bool,
}

fn fork(jump: i32, jumps_first: bool) -> Op {
    Op::Fork { jump, jumps_first, number: 0 }
}

#[inline]
pub fn target(at: usize, jump: i32) -> usize {
    at.wrapping_add_signed(jump as isize)
}

impl Program {
    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        let spans: usize = self.classes.iter().map(|class| class.spans.capacity()).sum();
        size_of_val(&self.ops[..]) + size_of_val(&self.classes[..]) + spans * size_of::<Span>()
    }

    pub fn push_class(&mut self, spans: Vec<Span>) {
        self.ops.push(Op::Class(self.classes.len() as u32));
        self.classes.push(Class::new(spans));
    }

    fn length_from(&self, start: usize) -> i32 {
        (self.ops.len() - start) as i32
    }

    /// Makes the code from `start` one branch of a choice, and returns its exit for [`Self::join`].
    pub fn end_branch(&mut self, heap: &Heap, start: usize) -> Outcome<usize> {
        heap.spend((self.ops.len() - start) / 8)?;
        self.ops.insert(start, fork(self.length_from(start) + 2, false));
        self.ops.push(Op::Jump(0));
        Ok(self.ops.len() - 1)
    }

    /// Points the exits of branches at the end of the code.
    pub fn join(&mut self, exits: &[usize]) {
        for &exit in exits {
            self.ops[exit] = Op::Jump(self.length_from(exit));
        }
    }

    /// The length of the code once that from `start` is repeated, or a little more.
    pub fn repeated_length(&self, start: usize, Repetition { least, most, .. }: Repetition) -> usize {
        let copies = most.unwrap_or(least.max(1)) as usize;
        (self.ops.len() - start + 1).saturating_mul(copies).saturating_add(start + 2)
    }

    /// Repeats the code from `start`.
    pub fn repeat(&mut self, start: usize, can_be_empty: bool, Repetition { least, most, is_greedy }: Repetition) {
        let body = self.ops.split_off(start);
        let length = body.len() as i32;
        for _ in 0..least {
            self.ops.extend(&body);
        }
        match most {
            Some(most) => {
                for left in (1..=most - least).rev() {
                    self.ops.push(fork(left as i32 * (length + 1), !is_greedy));
                    self.ops.extend(&body);
                }
            }
            None if least > 0 => self.ops.push(fork(-length, is_greedy)),
            None => {
                self.ops.push(fork(length + 2, !is_greedy));
                self.ops.extend(&body);
                // Go runs `x*` as `(x+)?` when x can be empty, so that an empty round counts once.
                self.ops.push(if can_be_empty { fork(-length, is_greedy) } else { Op::Jump(-length - 1) });
            }
        }
    }

    pub fn finish(mut self) -> Self {
        self.ops.push(Op::Match);
        for op in &mut self.ops {
            if let Op::Fork { number, .. } = op {
                *number = self.forks as u32;
                self.forks += 1;
            }
        }
        let first_chars = self.find_first_chars();
        Self { first_chars: first_chars.unwrap_or(0), is_anchored: first_chars.is_none(), ..self }
    }

    fn find_first_chars(&self) -> Option<u128> {
        let (mut pending, mut seen, mut found) = (vec![0], vec![false; self.ops.len()], None);
        while let Some(at) = pending.pop() {
            let mut add = |chars: u128| found = Some(found.unwrap_or(0) | chars);
            match self.ops[at] {
                _ if std::mem::replace(&mut seen[at], true) => {}
                Op::Assert(Anchor::TextStart) => {}
                Op::Assert(_) | Op::Save(_) => pending.push(at + 1),
                Op::Jump(jump) => pending.push(target(at, jump)),
                Op::Fork { jump, .. } => pending.extend([at + 1, target(at, jump)]),
                Op::Char(c) => add(1_u128.checked_shl(c.into()).unwrap_or(0)),
                Op::Class(index) => add(self.classes[index as usize].ascii),
                Op::Match => add(u128::MAX),
            }
        }
        found
    }
}
