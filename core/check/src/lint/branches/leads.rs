//! Finds the edits that may take a turn which no render has taken yet.

use charthouse_chart::Mapped;
use charthouse_model::BranchKind;
use charthouse_template::Arm;
use rustc_hash::FxHashMap;

use super::draft::{Edit, is_true};
use super::inventor::Inventor;
use super::jinja;
use super::solver::{Solver, Want, Wish};
use super::trial::{Lead, Trial};
use super::turns::{Open, Turn, jinja_arms};
use super::watcher::Watcher;

/// How many decisions on one condition are looked at, and how many of those before each.
const DECISIONS_OF_A_TURN: usize = 3;
const EARLIER_DECISIONS: usize = 6;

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
    let mut leads = Vec::new();
    let mut found = FxHashMap::default();
    let mut reversals = FxHashMap::default();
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
