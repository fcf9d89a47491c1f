//! Reads the layout of a Go template off its instructions, so that compiling records nothing for it.
//!
//! Each instruction has two counters: how often it ran and, after all of those, how often its condition failed.

use charthouse_model::BranchKind;
use rustc_hash::FxHashMap;

use super::{Arm, Count, Helper, Layout, Stretch};
use crate::program::{Compiled, Op};

impl Layout {
    pub fn of_go(source: &[u8], compiled: &Compiled) -> Self {
        let (mut layout, owners) = helpers(source, compiled);
        for (address, op) in compiled.code.iter().enumerate() {
            let start = compiled.offsets[address] as usize;
            let length = match *op {
                Op::Text(text) => text.resolve(source, &compiled.pool).len(),
                Op::Jump(_) | Op::Return | Op::RangeNext { .. } | Op::Move { .. } => continue,
                _ => 1,
            };
            let range = start..source.len().min(start + length);
            layout.stretches.push(Stretch { range, counter: address, helper: owners[address] });
        }
        layout.arms = arms(source, compiled, &owners);
        layout
    }
}

/// Also gives the helper that each instruction belongs to.
fn helpers(source: &[u8], compiled: &Compiled) -> (Layout, Vec<Option<usize>>) {
    let (mut layout, mut owners) = (Layout::default(), vec![None; compiled.code.len()]);
    let mut definitions = compiled.definitions.clone();
    definitions.sort_by_cached_key(|definition| definition.body.entry);
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut definitions = definitions.iter().peekable();
    for (address, owner) in owners.iter_mut().enumerate() {
        while open.pop_if(|&mut (_, end)| end <= address).is_some() {}
        // A body follows the jump that passes over it.
        if let Some(definition) = definitions.next_if(|definition| definition.body.entry as usize == address)
            && let Op::Jump(end) = compiled.code[address - 1]
        {
            open.push((layout.helpers.len(), end as usize));
            let name = String::from_utf8_lossy(definition.name.resolve(source, &compiled.pool)).into_owned();
            layout.helpers.push(Helper { name, offset: compiled.offsets[address - 1] as usize, counter: address });
        }
        *owner = open.last().map(|&(helper, _)| helper);
    }
    (layout, owners)
}

fn arms(source: &[u8], compiled: &Compiled, owners: &[Option<usize>]) -> Vec<Arm> {
    let Compiled { code, offsets, .. } = compiled;
    let decision = |(address, op): (usize, &Op)| match *op {
        Op::JumpIfFalse(otherwise) => Some((address, BranchKind::If, otherwise as usize)),
        Op::With { otherwise, .. } => Some((address, BranchKind::With, otherwise as usize)),
        Op::RangeStart { otherwise, .. } => Some((address, BranchKind::Range, otherwise as usize)),
        _ => None,
    };
    let decisions: Vec<_> = code.iter().enumerate().filter_map(decision).collect();
    // An `else` is the jump before a decision's target. If several have that target, it is the innermost one's.
    let innermost: FxHashMap<usize, usize> = decisions.iter().map(|&(address, _, target)| (target, address)).collect();
    // The decision of an `else if` has the offset of its `else`.
    let mut blocks: FxHashMap<usize, Option<(u32, usize)>> =
        decisions.iter().map(|&(address, ..)| (offsets[address] as usize, None)).collect();
    let (mut arms, mut count_of_blocks) = (Vec::new(), 0);
    for (address, kind, target) in decisions {
        let (offset, failed, helper) = (offsets[address] as usize, code.len() + address, owners[address]);
        let continued = blocks[&offset];
        let (block, start) = continued.unwrap_or((count_of_blocks, offset));
        count_of_blocks += u32::from(continued.is_none());
        let arm = |at, kind, written, holds, count| Arm {
            offset: at,
            block,
            kind,
            written,
            condition: (offset, holds),
            count,
            helper,
        };
        let taken = if continued.is_some() { BranchKind::ElseIf } else { kind };
        arms.push(arm(offset, taken, true, true, Count(address, Some(failed))));

        let written = Some(offsets[target - 1] as usize).filter(|&at| {
            matches!(code[target - 1], Op::Jump(_))
                && innermost[&target] == address
                && source[at..].starts_with(b"else")
        });
        if let Some(next) = written.and_then(|at| blocks.get_mut(&at)) {
            *next = Some((block, start));
        } else {
            let rest = if kind == BranchKind::Range { BranchKind::Empty } else { BranchKind::Else };
            arms.push(arm(written.unwrap_or(start), rest, written.is_some(), false, Count(failed, None)));
        }
    }
    arms.sort_by_cached_key(|arm| arm.block);
    arms
}
