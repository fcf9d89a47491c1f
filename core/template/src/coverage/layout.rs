//! What the counters of one source stand for.

use std::ops::Range;

use charthouse_model::{BranchCoverage, BranchKind, FileCoverage, HelperCoverage, LineCoverage};

/// Of a helper, where each of its lines repeats it.
const LONGEST_NAME: usize = 256;

/// The lines, branches and helpers of a source, each with its counter.
#[derive(Default)]
pub struct Layout {
    pub(crate) stretches: Vec<Stretch>,
    /// In the order of [`FileCoverage::branches`].
    pub arms: Vec<Arm>,
    pub(crate) helpers: Vec<Helper>,
}

/// Text or code that runs as one. It counts for each line on which it has more than white space.
pub(crate) struct Stretch {
    pub range: Range<usize>,
    pub counter: usize,
    pub helper: Option<usize>,
}

/// One way through a block.
pub struct Arm {
    pub offset: usize,
    pub block: u32,
    pub kind: BranchKind,
    pub written: bool,
    /// The offset of the condition that decides on it, and whether that must hold.
    pub condition: (usize, bool),
    pub(crate) count: Count,
    pub(crate) helper: Option<usize>,
}

/// A counter, less another.
#[derive(Clone, Copy)]
pub(crate) struct Count(pub usize, pub Option<usize>);

pub(crate) struct Helper {
    pub name: String,
    pub offset: usize,
    pub counter: usize,
}

fn read(counters: &[u64], counter: usize) -> u64 {
    counters.get(counter).copied().unwrap_or(0)
}

impl Arm {
    pub fn count(&self, counters: &[u64]) -> u64 {
        let Count(all, less) = self.count;
        read(counters, all).saturating_sub(less.map_or(0, |less| read(counters, less)))
    }
}

impl Layout {
    /// `is_partial` says that the file is not rendered, so that its text outside helpers counts only if it was included.
    pub fn report(&self, file: String, source: &[u8], counters: &[u64], is_partial: bool) -> FileCoverage {
        let starts: Vec<usize> = [0].into_iter().chain(memchr::memchr_iter(b'\n', source).map(|at| at + 1)).collect();
        let line_of = |offset: usize| starts.partition_point(|&start| start <= offset);
        let name =
            |helper: Option<usize>| helper.map(|helper| self.helpers[helper].name.chars().take(LONGEST_NAME).collect());
        let ran_outside_helpers = |it: &Stretch| it.helper.is_none() && read(counters, it.counter) > 0;
        let has_body = !is_partial || self.stretches.iter().any(ran_outside_helpers);

        let mut by_line = vec![None::<(u64, Option<usize>)>; starts.len()];
        for stretch in self.stretches.iter().filter(|stretch| has_body || stretch.helper.is_some()) {
            let pieces = source[stretch.range.clone()].split(|&byte| byte == b'\n');
            for (line, piece) in by_line[line_of(stretch.range.start) - 1..].iter_mut().zip(pieces) {
                if !piece.trim_ascii().is_empty() {
                    *line = (*line).max(Some((read(counters, stretch.counter), stretch.helper)));
                }
            }
        }
        let line = |(number, line): (u32, Option<(u64, _)>)| line.map(|it| LineCoverage::new(number, it.0, name(it.1)));
        let lines = (1..).zip(by_line).filter_map(line).collect();

        let continuations: Vec<usize> = (0..source.len()).filter(|&at| source[at] & 0xC0 == 0x80).collect();
        let branch = |arm: &Arm| {
            let line = line_of(arm.offset);
            let characters_before = |offset: usize| offset - continuations.partition_point(|&at| at < offset);
            let column = 1 + characters_before(arm.offset) - characters_before(starts[line - 1]);
            let position = (line as u32, column as u32);
            let mut branch = BranchCoverage::new(position, arm.block, arm.kind, arm.written, arm.count(counters));
            branch.helper = name(arm.helper);
            branch
        };
        let helper =
            |it: &Helper| HelperCoverage::new(it.name.clone(), line_of(it.offset) as u32, read(counters, it.counter));
        let (branches, helpers) = (self.arms.iter().map(branch).collect(), self.helpers.iter().map(helper).collect());
        FileCoverage::new(file, lines, branches, helpers)
    }
}
