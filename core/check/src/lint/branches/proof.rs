//! Makes what the search has found fit to show: the smallest values, with which the whole chart renders that far.

use std::collections::hash_map::Entry;

use charthouse_model::{Diagnostic, Scenario};
use rustc_hash::FxHashMap;

use super::draft::{Draft, fingerprint};
use super::mending::{Keep, Mender};
use super::obstacle::{Blame, Obstacle, Stage};
use super::search::{Search, Witness};
use super::shrink::shrink;
use super::trial::{Purpose, Scope, Trial};
use super::turns::Turn;

const MENDS: usize = 20;

/// What else a trial's values break so badly that Helm would stop there.
fn stops(trial: &Trial, fault: u64) -> usize {
    trial.obstacles.iter().filter(|it| it.identity != fault && it.stage >= Stage::Yaml).count()
}

fn is_refused(trial: &Trial) -> bool {
    trial.obstacles.iter().any(|obstacle| obstacle.blame == Blame::Refusal)
}

impl Search<'_> {
    /// Each finding with its values. One that the chart refuses to come to is none.
    pub fn findings(&mut self, budget: u64) -> Vec<Diagnostic> {
        let faults = std::mem::take(&mut self.faults);
        faults.into_iter().filter_map(|(fault, witness)| self.prove(&fault, witness, budget)).collect()
    }

    fn prove(&mut self, fault: &Obstacle, Witness { draft, scope }: Witness, budget: u64) -> Option<Diagnostic> {
        let identity = fault.identity;
        let small = self.shrink_for(identity, draft, &scope, budget);
        let whole = self.bench.run(small.clone(), &None, Purpose::Lint);
        let whole = self.without_refusals(whole, Keep::Fault(identity), budget);
        let trial = if whole.draft == small {
            whole
        } else {
            let draft = self.shrink_for(identity, whole.draft, &None, budget);
            self.bench.run(draft, &None, Purpose::Lint)
        };
        let shown = trial.obstacles.iter().find(|it| it.identity == identity).filter(|_| !is_refused(&trial))?;
        let mut diagnostic = shown.diagnostic.clone();
        diagnostic.reproduce = Some(Box::new(trial.draft.scenario(&trial.layer)));
        Some(diagnostic)
    }

    fn without_refusals(&mut self, mut whole: Trial, keep: Keep, budget: u64) -> Trial {
        if is_refused(&whole) && !self.root.edits.is_empty() {
            whole = self.bench.run(self.root.with(&whole.draft.edits), &None, Purpose::Lint);
        }
        let known =
            |obstacle: &Obstacle| obstacle.blame != Blame::Refusal && self.root_obstacles.contains(&obstacle.identity);
        Mender { bench: &mut self.bench, keep, known: &known, most_tries: MENDS, budget }.mend(whole).trial
    }

    /// The fault must stay as much the chart's as it was, and no other may come before it.
    fn shrink_for(&mut self, identity: u64, draft: Draft, scope: &Scope, budget: u64) -> Draft {
        let blame = |trial: &Trial| trial.obstacles.iter().find(|it| it.identity == identity).map(|it| it.blame);
        let first = self.bench.run(draft.clone(), scope, Purpose::Lint);
        let first_blame = blame(&first);
        let first_stops = stops(&first, identity);
        let defaults = self.bench.inventor.defaults.clone();
        let mut holds = |smaller: &Draft| {
            let trial = (self.bench.spent < budget).then(|| self.bench.run(smaller.clone(), scope, Purpose::Lint))?;
            let is_same = blame(&trial).is_some_and(|blame| blame != Blame::Values || Some(blame) == first_blame);
            Some(is_same && stops(&trial, identity) <= first_stops)
        };
        shrink(draft, &defaults, &mut holds)
    }

    /// The smallest values for each turn that the search has taken. The request's own turns need none.
    pub fn scenarios(&mut self, turns: &[Turn], budget: u64) -> Vec<Option<Scenario>> {
        let mut outcomes = FxHashMap::default();
        let mut wholes = FxHashMap::default();
        let mut drafts = Vec::new();
        let defaults = self.bench.inventor.defaults.clone();
        for turn in turns {
            let witness = self.turns.get(turn).filter(|witness| !witness.draft.edits.is_empty());
            let Some(Witness { draft, scope }) = witness else {
                drafts.push(None);
                continue;
            };
            let mut outcome = |draft: &Draft| {
                let key = fingerprint((draft, scope));
                if let Entry::Vacant(vacant) = outcomes.entry(key) {
                    let trial =
                        (self.bench.spent < budget).then(|| self.bench.run(draft.clone(), scope, Purpose::Lint))?;
                    vacant.insert((trial.turns, trial.obstacles.len()));
                }
                outcomes.get(&key).map(|(turns, obstacles)| (turns.contains(turn), *obstacles))
            };
            let most = outcome(draft).map_or(0, |(_, obstacles)| obstacles);
            let mut holds =
                |smaller: &Draft| outcome(smaller).map(|(is_taken, obstacles)| is_taken && obstacles <= most);
            drafts.push(Some(shrink(draft.clone(), &defaults, &mut holds)));
        }
        let scenario = |(turn, draft): (&Turn, Option<Draft>)| {
            let draft = draft?;
            let accepted = wholes.entry(fingerprint(&draft)).or_insert_with(|| self.accepted(&draft, *turn, budget));
            let draft =
                accepted.as_ref().filter(|whole: &&Trial| whole.turns.contains(turn)).map_or(&draft, |it| &it.draft);
            Some(draft.scenario(&draft.layer(&self.bench.inventor.defaults)))
        };
        turns.iter().zip(drafts).map(scenario).collect()
    }

    /// With what other templates demand, if they refuse the draft as it is.
    fn accepted(&mut self, draft: &Draft, turn: Turn, budget: u64) -> Option<Trial> {
        let whole = (self.bench.spent < budget).then(|| self.bench.run(draft.clone(), &None, Purpose::Run))?;
        let mut trial = is_refused(&whole).then(|| self.without_refusals(whole, Keep::Passing(turn), budget))?;
        trial.leads.clear();
        Some(trial)
    }
}
