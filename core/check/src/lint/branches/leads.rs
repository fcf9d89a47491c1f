//! The turns that no render has taken yet, and the edits that may take them.

use std::rc::Rc;

use charthouse_chart::Mapped;
use charthouse_model::BranchKind;
use charthouse_template::{Arm, Counts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bench::Trial;
use super::draft::{Edit, is_true};
use super::inventor::Inventor;
use super::jinja;
use super::solver::{Solver, Want, Wish};
use super::watcher::{Decision, Watcher};

/// How many decisions on one condition are looked at, and how many of those before each.
const DECISIONS_OF_A_TURN: usize = 3;
const EARLIER_DECISIONS: usize = 6;
const TRIES_OF_A_TURN: u32 = 24;

/// One outcome of a condition, which is known by its address in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Turn(usize, bool);

pub struct Lead {
    pub turn: Turn,
    pub template: Rc<str>,
    /// Each may do it alone.
    pub edits: Vec<Edit>,
    /// These change earlier decisions, which may have set a variable or ended an `or`.
    pub detours: Vec<Edit>,
}

pub struct Standing {
    /// The same in every run, unlike the address.
    pub number: usize,
    /// Whether it leads to lines of its own.
    pub has_lines: bool,
    pub is_done: bool,
    pub tries: u32,
}

/// The turns that the search is after.
pub struct Open {
    pub turns: FxHashMap<Turn, Standing>,
    sources: FxHashMap<usize, usize>,
}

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

fn jinja_arms<'t>(templates: &'t [Mapped<'t>]) -> impl Iterator<Item = (&'t Mapped<'t>, &'t Arm)> {
    let jinja = templates.iter().filter(|template| template.compiled.is_none());
    jinja.flat_map(|template| template.layout.arms.iter().map(move |arm| (template, arm)))
}

impl Open {
    pub fn new(templates: &[Mapped<'_>]) -> Self {
        let mut turns = FxHashMap::default();
        for template in templates {
            for arm in &template.layout.arms {
                let (turn, number) = (Turn::of_arm(template, arm), turns.len());
                turns.insert(turn, Standing { number, has_lines: arm.written, is_done: false, tries: 0 });
                // Where this is no arm, it leads on to an `else if`.
                if template.compiled.is_some() && arm.condition.1 {
                    let rest = Standing { number: number + 1, has_lines: true, is_done: false, tries: 0 };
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
        self.turns.get(&turn).is_some_and(|standing| !standing.is_done && standing.tries < TRIES_OF_A_TURN)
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

/// For the open turns whose condition a trial has met, or for `only` one of them.
pub fn leads<'a>(
    trial: &Trial,
    open: &Open,
    only: Option<Turn>,
    templates: &[Mapped<'_>],
    watcher: &Watcher<'a, '_>,
    solver: &mut Solver<'_, 'a, '_>,
    inventor: &Inventor<'_>,
) -> Vec<Lead> {
    let is_wanted = |turn| open.is_open(turn) && !trial.turns.contains(&turn) && only.is_none_or(|only| only == turn);
    let grant = |wishes: Vec<Wish>| wishes.into_iter().filter_map(|wish| inventor.grant(trial.tried(), wish));
    let (mut leads, mut found, mut reversals) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let mut reverse = |number: usize| -> Vec<Edit> {
        reversals
            .entry(number)
            .or_insert_with(|| grant(solver.reverse(&watcher.decisions[number])).collect::<Vec<_>>())
            .clone()
    };
    for (number, decision) in watcher.decisions.iter().enumerate() {
        let turn = Turn::of_decision(decision).opposite();
        // A helper's condition may be a constant for one caller and not for the next.
        let seen: &mut usize = found.entry((turn, decision.mark.is_constant())).or_default();
        if *seen >= DECISIONS_OF_A_TURN || !is_wanted(turn) {
            continue;
        }
        *seen += 1;
        let is_near = |&earlier: &usize| watcher.decisions[earlier].template == decision.template;
        let earlier =
            (0..number).rev().take(50).take_while(is_near).filter(|&it| !watcher.decisions[it].mark.is_constant());
        let detours = earlier.take(EARLIER_DECISIONS).flat_map(|it| reverse(it).into_iter().take(2)).collect();
        leads.push(Lead { turn, template: decision.template.into(), edits: reverse(number), detours });
    }
    let Some(scope) = &trial.scope else { return leads };
    for (template, arm) in jinja_arms(templates).filter(|(template, arm)| is_wanted(Turn::of_arm(template, arm))) {
        let arms = &template.layout.arms;
        let block =
            arms[arms.partition_point(|it| it.block < arm.block)..].iter().take_while(|it| it.block == arm.block);
        if let Some(taken) = block.into_iter().find(|other| trial.turns.contains(&Turn::of_arm(template, other))) {
            let [edits, detours] =
                [arm, taken].map(|arm| grant(jinja_wishes(trial, template, arm, inventor)).collect());
            leads.push(Lead { turn: Turn::of_arm(template, arm), template: scope.clone(), edits, detours });
        }
    }
    leads
}

/// Each value that a condition names is turned the other way, and given each constant beside it.
fn jinja_wishes(trial: &Trial, template: &Mapped<'_>, arm: &Arm, inventor: &Inventor<'_>) -> Vec<Wish> {
    let tag = jinja::tag_at(template.source, arm.condition.0);
    let constants = jinja::constants(&template.source[tag.clone()]);
    let mut wishes = Vec::new();
    for path in jinja::paths(template.source, tag.clone()).into_iter().take(8) {
        let current = inventor.current(&trial.layer, &path);
        let compared =
            |it: &serde_json::Value| if it == current { Want::Unlike(it.clone()) } else { Want::Equal(it.clone()) };
        let is_loop = matches!(arm.kind, BranchKind::Range | BranchKind::Empty);
        let wants =
            constants.iter().take(if is_loop { 0 } else { 6 }).map(compared).chain([Want::truth(!is_true(current))]);
        wishes.extend(wants.map(|want| Wish::Value(path.clone(), want)));
    }
    wishes
}
