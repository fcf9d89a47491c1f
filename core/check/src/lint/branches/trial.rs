//! One render of a draft: what it is for, and what came of it.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::draft::{Draft, Edit};
use super::inventor::Tried;
use super::obstacle::Obstacle;
use super::turns::Turn;

/// The template to render, or none for the whole chart.
pub type Scope = Option<Rc<str>>;

/// What came of one draft.
pub struct Trial {
    pub draft: Draft,
    pub layer: Json,
    pub scope: Scope,
    pub turns: FxHashSet<Turn>,
    pub leads: Vec<Lead>,
    pub obstacles: Vec<Obstacle>,
}

impl Trial {
    pub fn tried(&self) -> Tried<'_> {
        Tried { draft: &self.draft, layer: &self.layer }
    }
}

/// What a trial is for. Its output is linted only if it serves that.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// To take this turn, or any other for the first time.
    Take(Turn),
    Lint,
    /// To see which turns it takes.
    Run,
}

/// Edits that may take a turn.
pub struct Lead {
    pub turn: Turn,
    pub template: Rc<str>,
    /// Each may do it alone.
    pub edits: Vec<Edit>,
    /// These change earlier decisions, which may have set a variable or ended an `or`.
    pub detours: Vec<Edit>,
}
