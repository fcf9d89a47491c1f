//! The edits that may get a trial past a fault.

use charthouse_model::Diagnostic;

use super::draft::{Edit, Origin, Path};
use super::jinja;
use super::solver::Want;
use super::suspects::{Judge, Suspects, lines};
use super::watcher::Stop;

/// How many decisions before a `fail` are reversed, and how many lines after a missing field may hold it.
const GUARDS: usize = 8;

const LINES_OF_A_MAP: usize = 25;

impl<'a> Judge<'_, '_, '_, 'a, '_> {
    pub(super) fn mends(&self, suspects: &Suspects) -> Vec<Vec<Edit>> {
        let fillings = |path: &Path| self.inventor.fillings(self.tried, path);
        let is_within = |gap: &&Path| self.tried.draft.holder(gap).is_some();
        let first = |gap: &Path| fillings(gap).into_iter().next();
        let completion: Vec<_> = suspects.gaps.iter().filter(is_within).filter_map(first).collect();
        let others = suspects.inventions.iter().take(2).flat_map(fillings);
        let gaps = suspects.gaps.iter().filter(|gap| !is_within(gap)).take(3).filter_map(first);
        [completion]
            .into_iter()
            .filter(|edits| !edits.is_empty())
            .chain(others.chain(gaps).map(|it| vec![it]))
            .collect()
    }

    /// Fills the empty values that the lines before a Jinja file's `fail` name.
    pub(super) fn jinja_guards(&self, diagnostic: &Diagnostic) -> Vec<Vec<Edit>> {
        let Some(template) = self.own_template(diagnostic).filter(|it| it.compiled.is_none()) else {
            return Vec::new();
        };
        let before = lines(template.source, diagnostic.line.unwrap_or(1).saturating_sub(2), 3);
        self.mends(&self.suspects(jinja::paths(template.source, before)))
    }

    /// A missing field may be one that the template writes once its user has set a value.
    pub(super) fn optional_fields(&mut self, diagnostic: &Diagnostic) -> Vec<Vec<Edit>> {
        let file = diagnostic.file.as_deref().unwrap_or_default();
        let line = diagnostic.line.unwrap_or(1);
        let Some(source) = self.source_of(file) else { return Vec::new() };
        let near = lines(source, line, LINES_OF_A_MAP);
        let mut mends = Vec::new();
        let decisions =
            self.watcher.decisions.iter().filter(|it| it.place.file == Some(file) && near.contains(&it.place.offset));
        for decision in decisions.filter(|decision| !decision.holds).take(GUARDS) {
            let edits = self.solver.reverse(decision).into_iter().filter_map(|it| self.inventor.grant(self.tried, it));
            mends.extend(
                edits.filter(|edit| matches!(edit, Edit::Value(.., Origin::Invented))).take(1).map(|it| vec![it]),
            );
        }
        for print in self.prints_at(file, line).into_iter().filter(|print| !print.operand.value.is_true()).take(2) {
            let edits = self.solver.wishes(print.operand.mark, &Want::True).into_iter();
            let edits = edits.filter_map(|wish| self.inventor.grant(self.tried, wish));
            mends.extend(edits.filter(|edit| matches!(edit, Edit::Value(.., Origin::Invented))).map(|it| vec![it]));
        }
        mends
    }

    /// Reverses the last decisions before a template stopped.
    pub(super) fn reversed_guards(&mut self, stop: Option<&Stop<'a>>) -> Vec<Vec<Edit>> {
        let before = &self.watcher.decisions[..stop.map_or(0, |stop| stop.decisions)];
        let mut mends = Vec::new();
        for decision in before.iter().rev().filter(|it| !it.mark.is_constant()).take(GUARDS) {
            let edits = self.solver.reverse(decision).into_iter().filter_map(|it| self.inventor.grant(self.tried, it));
            mends.extend(edits.map(|edit| vec![edit]));
        }
        mends
    }
}
