//! Takes one open turn after the other, each by a small change to a draft that came to its condition.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bench::Bench;
use super::draft::{Draft, Edit, Origin, fingerprint};
use super::mending::{Keep, Mended, Mender};
use super::obstacle::{Blame, Obstacle, Stage, place_of};
use super::trial::{Lead, Purpose, Scope, Trial};
use super::turns::Turn;

/// How many renders may go into mending a draft, and the one that all others start from.
const MENDS: usize = 12;
const MENDS_OF_A_START: usize = 60;
/// How many edits in a row may be made for one turn, and from how many drafts one edit is tried for it.
const LONGEST_CHAIN: u32 = 6;
const STARTS_OF_AN_EDIT: u32 = 3;
const MOST_FAULTS: usize = 200;

/// A draft that tasks start from.
struct Start {
    draft: Draft,
    /// The obstacles that it could not get rid of.
    obstacles: FxHashSet<u64>,
}

struct Task {
    turn: Turn,
    scope: Scope,
    start: Rc<Start>,
    edit: Edit,
    chain: u32,
}

/// A fault of the chart, or a turn, with a draft and a scope that show it.
pub struct Witness {
    pub draft: Draft,
    pub scope: Scope,
}

pub struct Search<'c> {
    pub bench: Bench<'c>,
    seed: u64,
    /// The numbers of tasks, the most promising first.
    queue: BinaryHeap<Reverse<([u64; 3], usize)>>,
    tasks: Vec<Option<Task>>,
    offers: FxHashMap<u64, u32>,
    tried: FxHashSet<u64>,
    /// The places of the findings that plain lint or the search has made.
    pub reported: FxHashSet<u64>,
    pub faults: Vec<(Obstacle, Witness)>,
    pub turns: FxHashMap<Turn, Witness>,
    /// The drafts that only turn switches, which may also show in templates that they were not made for.
    switched: Vec<Draft>,
    /// What it takes for the chart to render at all.
    pub root: Draft,
    pub root_obstacles: FxHashSet<u64>,
}

impl<'c> Search<'c> {
    pub fn new(bench: Bench<'c>, seed: u64) -> Self {
        let (queue, tasks, offers, tried, reported, faults, turns, switched, root, root_obstacles) = Default::default();
        Self { bench, seed, queue, tasks, offers, tried, reported, faults, turns, switched, root, root_obstacles }
    }

    /// `authored` are further drafts to start from.
    pub fn run(&mut self, authored: Vec<Vec<Edit>>, budget: u64) {
        let first = self.bench.run(Draft::default(), &None, Purpose::Lint);
        let is_plain = |obstacle: &&Obstacle| obstacle.stage < Stage::Templates || obstacle.blame == Blame::Chart;
        self.reported.extend(first.obstacles.iter().filter(is_plain).map(|it| place_of(&it.diagnostic)));
        for turn in &first.turns {
            self.turns.insert(*turn, Witness { draft: Draft::default(), scope: None });
        }
        let root = self.settle(first, Keep::Nothing, &FxHashSet::default(), MENDS_OF_A_START, budget);
        self.root = root.draft.clone();
        self.root_obstacles = root.obstacles.clone();
        let templates = self.bench.templates;
        for template in templates.iter().filter(|template| template.compiled.is_none() && !template.is_partial()) {
            self.start_from(root.draft.clone(), &Some(template.path[..].into()), budget);
        }
        self.work(budget / 10 * 7);
        for edits in authored {
            self.start_from(root.draft.with(&edits), &None, budget / 10 * 9);
        }
        self.work(budget);
        for draft in std::mem::take(&mut self.switched) {
            self.start_from(draft, &None, budget);
        }
        self.work(budget);
    }

    fn start_from(&mut self, draft: Draft, scope: &Scope, budget: u64) {
        if self.bench.spent < budget && self.tried.insert(fingerprint((&draft, scope))) {
            let trial = self.bench.run(draft, scope, Purpose::Lint);
            let inherited = self.root_obstacles.clone();
            self.settle(trial, Keep::Nothing, &inherited, MENDS / 2, budget);
        }
    }

    fn work(&mut self, budget: u64) {
        while self.bench.spent < budget
            && let Some(Reverse((_, number))) = self.queue.pop()
        {
            if let Some(task) = self.tasks[number].take().filter(|task| self.bench.open.is_open(task.turn)) {
                self.attempt(&task, budget);
            }
        }
    }

    fn attempt(&mut self, task: &Task, budget: u64) {
        let draft = task.start.draft.with(std::slice::from_ref(&task.edit));
        if !self.tried.insert(fingerprint((&draft, &task.scope, task.turn))) {
            return;
        }
        let mut trial = self.bench.run(draft, &task.scope, Purpose::Take(task.turn));
        let is_new = |turn: &&Turn| self.bench.open.is_open(**turn);
        let number = |turn: &&Turn| self.bench.open.turns[turn].number;
        let gain =
            trial.turns.get(&task.turn).or_else(|| trial.turns.iter().filter(is_new).min_by_key(number)).copied();
        let ends_early = |it: &Obstacle| it.stage >= Stage::Templates && !task.start.obstacles.contains(&it.identity);
        let is_cut_short = !trial.turns.contains(&task.turn.opposite()) && trial.obstacles.iter().any(ends_early);
        if let Some(turn) = gain.or(is_cut_short.then_some(task.turn)) {
            self.settle(trial, Keep::Turn(turn), &task.start.obstacles, MENDS, budget);
        } else if task.chain < LONGEST_CHAIN {
            // The edit may have met one part of the condition.
            let start = Rc::new(Start { draft: trial.draft, obstacles: task.start.obstacles.clone() });
            trial.leads.iter_mut().for_each(|lead| lead.detours.clear());
            trial.leads.into_iter().for_each(|lead| self.offer(lead, &start, task.chain + 1));
        }
        self.bench.open.turns.entry(task.turn).and_modify(|state| state.tries += 1);
    }

    /// Mends a trial, keeps what it has found, and queues the ways on from it.
    fn settle(
        &mut self,
        trial: Trial,
        keep: Keep,
        inherited: &FxHashSet<u64>,
        most_tries: usize,
        budget: u64,
    ) -> Rc<Start> {
        let reported = &self.reported;
        let known = |it: &Obstacle| inherited.contains(&it.identity) || reported.contains(&place_of(&it.diagnostic));
        let mut mender = Mender { bench: &mut self.bench, keep, known: &known, most_tries, budget };
        let Mended { trial, faults } = mender.mend(trial);
        // Lines whose output could not be read have run, but another draft may yet get them linted.
        let is_unread = |it: &Obstacle| it.stage >= Stage::Yaml && it.blame == Blame::Values && !known(it);
        let is_blocked = faults.is_empty() && trial.obstacles.iter().any(is_unread);
        let mut has_gained = false;
        for turn in &trial.turns {
            let Some(state) = self.bench.open.turns.get_mut(turn).filter(|state| !state.is_done) else {
                continue;
            };
            state.tries += if is_blocked { 8 } else { 0 };
            state.is_done = !is_blocked;
            has_gained = true;
            if self.turns.get(turn).is_none_or(|earlier| !is_blocked && !earlier.draft.edits.is_empty()) {
                self.turns.insert(*turn, Witness { draft: trial.draft.clone(), scope: trial.scope.clone() });
            }
        }
        for (fault, draft) in faults {
            if self.faults.len() < MOST_FAULTS && self.reported.insert(place_of(&fault.diagnostic)) {
                self.faults.push((fault, Witness { draft, scope: trial.scope.clone() }));
            }
        }
        let own = || trial.draft.edits.iter().filter(|edit| !self.root.edits.contains(edit));
        let is_plain = |edit: &Edit| matches!(edit, Edit::Value(.., Origin::Switch | Origin::Choice));
        if has_gained && trial.scope.is_some() && own().all(is_plain) && own().count() > 0 {
            self.switched.push(trial.draft.clone());
        }
        let obstacles = trial.obstacles.iter().map(|it| it.identity).collect();
        let start = Rc::new(Start { draft: trial.draft, obstacles });
        trial.leads.into_iter().for_each(|lead| self.offer(lead, &start, 0));
        start
    }

    fn offer(&mut self, lead: Lead, start: &Rc<Start>, chain: u32) {
        let Some(state) = self.bench.open.turns.get(&lead.turn) else { return };
        let edits = (0..).zip(lead.edits).chain((4..).zip(lead.detours));
        for (rank, edit) in edits {
            let offers = self.offers.entry(fingerprint((state.number, &edit, chain))).or_default();
            if *offers >= STARTS_OF_AN_EDIT {
                continue;
            }
            // A draft that is not the cluster's own, or lacks a value, hides faults in all that starts from it.
            let is_odd = |edit: &&Edit| matches!(edit, Edit::KubeVersion(_) | Edit::Value(.., Origin::Emptied));
            let oddities = start.draft.edits.iter().chain([&edit]).filter(is_odd).count() as u64;
            let doubt = rank + 3 * u64::from(*offers) + 2 * oddities + if state.has_lines { 0 } else { 3 };
            *offers += 1;
            let chance = fingerprint((self.seed, state.number, &edit));
            self.queue.push(Reverse(([doubt, start.draft.edits.len() as u64, chance], self.tasks.len())));
            let scope = Some(lead.template.clone());
            self.tasks.push(Some(Task { turn: lead.turn, scope, start: start.clone(), edit, chain }));
        }
    }
}
