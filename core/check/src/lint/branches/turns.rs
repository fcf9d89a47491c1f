//! The outcomes of conditions, and which of them no render has taken yet.

use charthouse_chart::Mapped;
use charthouse_template::{Arm, Counts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::watcher::{Decision, Watcher};

const TRIES_OF_A_TURN: u32 = 24;

/// One outcome of a condition, which is known by its address in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Turn(usize, bool);

impl Turn {
    pub fn of_arm(template: &Mapped<'_>, arm: &Arm) -> Self {
        Self(template.source.as_ptr().addr() + arm.condition.0, arm.condition.1)
    }

    pub fn of_decision(decision: &Decision<'_>) -> Self {
        Self(decision.place.source.as_ptr().addr() + decision.place.offset, decision.holds)
    }

    pub fn opposite(self) -> Self {
        Self(self.0, !self.1)
    }
}

/// How far the search has come with one turn.
pub struct TurnState {
    /// The same in every run, unlike the address.
    pub number: usize,
    /// Whether it leads to lines of its own.
    pub has_lines: bool,
    pub is_done: bool,
    pub tries: u32,
}

/// The turns that the search is after.
pub struct Open {
    pub turns: FxHashMap<Turn, TurnState>,
    sources: FxHashMap<usize, usize>,
}

pub fn jinja_arms<'t>(templates: &'t [Mapped<'t>]) -> impl Iterator<Item = (&'t Mapped<'t>, &'t Arm)> {
    let jinja = templates.iter().filter(|template| template.compiled.is_none());
    jinja.flat_map(|template| template.layout.arms.iter().map(move |arm| (template, arm)))
}

impl Open {
    pub fn new(templates: &[Mapped<'_>]) -> Self {
        let mut turns = FxHashMap::default();
        for template in templates {
            for arm in &template.layout.arms {
                let turn = Turn::of_arm(template, arm);
                let number = turns.len();
                turns.insert(turn, TurnState { number, has_lines: arm.written, is_done: false, tries: 0 });
                // Where this is no arm, it leads on to an `else if`.
                if template.compiled.is_some() && arm.condition.1 {
                    let rest = TurnState { number: number + 1, has_lines: true, is_done: false, tries: 0 };
                    turns.entry(turn.opposite()).or_insert(rest);
                }
            }
        }
        let sources = templates.iter().enumerate().map(|(number, it)| (it.source.as_ptr().addr(), number)).collect();
        Self { turns, sources }
    }

    pub fn template_of(&self, source: &[u8]) -> Option<usize> {
        self.sources.get(&source.as_ptr().addr()).copied()
    }

    pub fn is_open(&self, turn: Turn) -> bool {
        self.turns.get(&turn).is_some_and(|state| !state.is_done && state.tries < TRIES_OF_A_TURN)
    }

    /// The engine tells the tracer of no decision of Jinja's, so its turns are read off the counts.
    pub fn jinja_counts(&self, templates: &[Mapped<'_>], counts: &Counts) -> Vec<u64> {
        jinja_arms(templates).map(|(template, arm)| arm.count(counts.of(template.source))).collect()
    }

    pub fn taken(
        &self,
        watcher: &Watcher<'_, '_>,
        all: &[Mapped<'_>],
        before: &[u64],
        after: &[u64],
    ) -> FxHashSet<Turn> {
        let of_jinja = jinja_arms(all).zip(before.iter().zip(after)).filter(|(_, (before, after))| before < after);
        let of_jinja = of_jinja.map(|((template, arm), _)| Turn::of_arm(template, arm));
        watcher
            .decisions
            .iter()
            .map(Turn::of_decision)
            .filter(|turn| self.turns.contains_key(turn))
            .chain(of_jinja)
            .collect()
    }
}
