//! What stands between a draft and a render that lint passes.

use charthouse_model::Diagnostic;

use super::draft::{Edit, Key, Origin, Path, below, fingerprint, is_true};
use super::inventor::{Inventor, Tried};

/// How far a render came, the furthest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Objects,
    Yaml,
    Templates,
    Schema,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// A finding, unless a mend takes it away.
    Chart,
    /// A finding if the render fares no better with any other content.
    Doubtful,
    Values,
    /// The chart's own `fail`, `required` or schema.
    Refusal,
}

#[derive(Clone)]
pub struct Obstacle {
    pub identity: u64,
    pub stage: Stage,
    pub blame: Blame,
    pub diagnostic: Diagnostic,
    /// Each may do it.
    pub mends: Vec<Vec<Edit>>,
    /// The invented values that take part.
    pub inventions: Vec<Path>,
}

pub fn place_of(diagnostic: &Diagnostic) -> u64 {
    fingerprint((&diagnostic.code, &diagnostic.file, diagnostic.line, diagnostic.column))
}

impl Obstacle {
    pub fn new(diagnostic: Diagnostic, stage: Stage, blame: Blame) -> Self {
        let calls: Vec<_> = diagnostic.stack.iter().map(|frame| (&frame.file, frame.line)).collect();
        let identity = fingerprint((place_of(&diagnostic), calls));
        Self { identity, stage, blame, diagnostic, mends: Vec::new(), inventions: Vec::new() }
    }

    pub fn dead_end() -> Self {
        Self::new(Diagnostic::error("", ""), Stage::Schema, Blame::Refusal)
    }

    pub fn of_schema(inventor: &Inventor<'_>, tried: Tried<'_>, paths: &[Vec<String>]) -> Self {
        let mut obstacle = Self { identity: fingerprint(paths), ..Self::dead_end() };
        for names in paths.iter().take(4) {
            let mut path = Path::new();
            for name in names {
                let index = name.parse().ok().filter(|_| inventor.current(tried.layer, &path).is_array());
                path.push(index.map_or_else(|| Key::Name(name.clone()), Key::Index));
            }
            let required = inventor.schema.required(&path).into_iter().map(|name| below(&path, name));
            let missing = required.filter(|path| inventor.current(tried.layer, path).is_null());
            let added: Vec<_> = missing.filter_map(|path| inventor.fillings(tried, &path).into_iter().next()).collect();
            obstacle.mends.extend((!added.is_empty()).then_some(added));
            let holder = tried.draft.holder(&path).filter(|holder| holder.2 == Origin::Invented).map(|holder| holder.0);
            if holder.is_some() || !is_true(inventor.current(tried.layer, &path)) {
                let paths = [&path].into_iter().chain(holder.filter(|&holder| *holder != path));
                obstacle.mends.extend(paths.flat_map(|path| inventor.fillings(tried, path)).map(|edit| vec![edit]));
            }
        }
        obstacle
    }
}
