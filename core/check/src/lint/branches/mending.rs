//! Searches around what a draft's own content has broken, and around the chart's refusals.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::bench::Bench;
use super::draft::{Draft, Edit, Origin, fingerprint};
use super::landing::Landing;
use super::obstacle::{Blame, Obstacle, Stage};
use super::trial::{Purpose, Trial};
use super::turns::Turn;

/// What a mend must not lose.
#[derive(Clone, Copy)]
pub enum Keep {
    Turn(Turn),
    /// A turn too, but only what ends a render is mended.
    Passing(Turn),
    /// An obstacle, by its identity. Only what ends a render is mended then.
    Fault(u64),
    /// Only what ends a render is mended.
    Nothing,
}

pub struct Mended {
    pub trial: Trial,
    /// The faults that are the chart's, each with the draft that shows it.
    pub faults: Vec<(Obstacle, Draft)>,
}

struct State {
    trial: Trial,
    /// Where its render ends, and how many obstacles stand there: those that are not the chart's fault, and all.
    trouble: (Option<Stage>, usize, usize),
    /// None until they are needed.
    mends: Option<VecDeque<Vec<Edit>>>,
}

pub struct Mender<'m, 'c> {
    pub bench: &'m mut Bench<'c>,
    pub keep: Keep,
    /// Obstacles that are known already, and are left as they are.
    pub known: &'m dyn Fn(&Obstacle) -> bool,
    pub most_tries: usize,
    pub budget: u64,
}

impl Mender<'_, '_> {
    /// Always goes on from the state that is least in trouble.
    pub fn mend(&mut self, first: Trial) -> Mended {
        let mut seen = FxHashSet::from_iter([fingerprint(&first.draft)]);
        let scope = first.scope.clone();
        let mut states = vec![self.state(first)];
        let mut tries = 0;
        while tries < self.most_tries
            && self.bench.spent < self.budget
            && states.iter().all(|it| it.trouble.0.is_some())
        {
            let open =
                states.iter_mut().enumerate().filter(|(_, it)| it.mends.as_ref().is_none_or(|it| !it.is_empty()));
            let Some((_, state)) = open.min_by_key(|(number, state)| (state.trouble, Reverse(*number))) else { break };
            if state.mends.is_none() {
                state.mends = Some(self.mends(&mut state.trial));
            }
            let Some(mend) = state.mends.as_mut().and_then(VecDeque::pop_front) else { continue };
            let draft = state.trial.draft.with(&mend);
            if seen.insert(fingerprint(&draft)) {
                tries += 1;
                let trial = self.bench.run(draft, &scope, Purpose::Lint);
                if self.keeps(&trial) {
                    states.push(self.state(trial));
                }
            }
        }
        self.conclude(states)
    }

    /// A render that ends early may not have come to it yet.
    fn keeps(&self, trial: &Trial) -> bool {
        let ends_early = || trial.obstacles.iter().any(|it| it.stage >= Stage::Templates && self.is_in_the_way(it));
        match self.keep {
            Keep::Turn(turn) | Keep::Passing(turn) => trial.turns.contains(&turn) || ends_early(),
            Keep::Fault(identity) => trial.obstacles.iter().any(|it| it.identity == identity) || ends_early(),
            Keep::Nothing => true,
        }
    }

    fn is_in_the_way(&self, obstacle: &Obstacle) -> bool {
        let matters = match self.keep {
            Keep::Turn(_) => true,
            Keep::Fault(identity) if obstacle.identity == identity => false,
            Keep::Fault(_) => obstacle.stage >= Stage::Yaml,
            Keep::Passing(_) | Keep::Nothing => obstacle.stage >= Stage::Templates,
        };
        matters && !(self.known)(obstacle)
    }

    fn state(&self, trial: Trial) -> State {
        let in_the_way = || trial.obstacles.iter().filter(|it| self.is_in_the_way(it));
        let worst = in_the_way().map(|it| it.stage).max();
        let there = || in_the_way().filter(|it| Some(it.stage) == worst);
        let trouble = (worst, there().filter(|it| it.blame != Blame::Chart).count(), there().count());
        State { trouble, trial, mends: None }
    }

    /// Learning where an invention lands may also show that the fault is the chart's.
    fn mends(&mut self, trial: &mut Trial) -> VecDeque<Vec<Edit>> {
        let mut obstacles = std::mem::take(&mut trial.obstacles);
        let worst = obstacles.iter().filter(|it| self.is_in_the_way(it)).map(|it| it.stage).max();
        let mut mends = VecDeque::new();
        let mut landed = Vec::new();
        let mut misplaced = Vec::new();
        for obstacle in obstacles.iter_mut().filter(|it| Some(it.stage) == worst) {
            if !self.is_in_the_way(obstacle) {
                continue;
            }
            for path in obstacle.inventions.iter().take(2).filter(|_| obstacle.stage == Stage::Objects) {
                if landed.len() < 3 && !landed.contains(path) {
                    landed.push(path.clone());
                    match self.bench.landing(trial, path) {
                        Landing::Fits(values) => {
                            mends.extend(
                                values.into_iter().map(|it| vec![Edit::Value(path.clone(), it, Origin::Invented)]),
                            );
                        }
                        Landing::Misplaced => misplaced.push(path.clone()),
                        Landing::Unknown => {}
                    }
                }
            }
            if obstacle.diagnostic.code == "unknown_field"
                && obstacle.inventions.iter().any(|it| misplaced.contains(it))
            {
                obstacle.blame = Blame::Chart;
                obstacle.mends.clear();
                mends.clear();
                break;
            }
        }
        let own =
            || obstacles.iter().filter(|it| Some(it.stage) == worst && self.is_in_the_way(it) && misplaced.is_empty());
        // Gaps are filled all at once, before an invention is given up.
        let fills_gap = |mend: &&Vec<Edit>| {
            mend.iter().all(|edit| matches!(edit, Edit::Value(path, ..) if self.bench.inventor.current(&trial.layer, path).is_null()))
        };
        let together: Vec<_> = own().filter_map(|it| it.mends.first()).filter(fills_gap).flatten().cloned().collect();
        if !together.is_empty() {
            mends.push_front(together);
        }
        mends.extend(own().flat_map(|obstacle| obstacle.mends.iter().cloned()));
        trial.obstacles = obstacles;
        mends
    }

    fn conclude(&self, mut states: Vec<State>) -> Mended {
        let has_goal = |state: &State| match self.keep {
            Keep::Turn(turn) | Keep::Passing(turn) => state.trial.turns.contains(&turn),
            Keep::Fault(identity) => state.trial.obstacles.iter().any(|it| it.identity == identity),
            Keep::Nothing => true,
        };
        let best = (0..states.len()).min_by_key(|&it| (!has_goal(&states[it]), states[it].trouble)).unwrap_or(0);
        let new = |state: &State, blame| {
            let found = state.trial.obstacles.iter().filter(|it| it.blame == blame && !(self.known)(it));
            found.map(|obstacle| (obstacle.clone(), state.trial.draft.clone())).collect::<Vec<_>>()
        };
        let mut faults = new(&states[best], Blame::Chart);
        // Content that parses and has the right types shows that the template can work.
        let works = |state: &State| {
            let is_bad = |it: &Obstacle| it.stage >= Stage::Yaml || it.diagnostic.code == "wrong_type";
            has_goal(state) && !state.trial.obstacles.iter().any(|it| is_bad(it) && !(self.known)(it))
        };
        if faults.is_empty() && !states.iter().any(works) && self.bench.spent < self.budget {
            let doubts = states.iter().filter(|state| has_goal(state)).map(|state| new(state, Blame::Doubtful));
            faults = doubts.into_iter().find(|faults| !faults.is_empty()).unwrap_or_default();
        }
        Mended { trial: states.swap_remove(best).trial, faults }
    }
}
