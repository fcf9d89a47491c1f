//! Follows a fault back to the values that flow into it.

use std::ops::Range;

use charthouse_chart::Mapped;
use charthouse_model::Diagnostic;

use super::draft::{Origin, Path, is_true, name_of};
use super::inventor::{Inventor, Tried, names_built_in};
use super::solver::Solver;
use super::watcher::{Print, Watcher};
use super::{jinja, words};
use crate::lint::kubernetes::Kubernetes;

const MOST_PRINTS: usize = 300;

/// The values that flow into a fault, where the search has had a hand in them or they are empty.
#[derive(Default)]
pub struct Suspects {
    pub inventions: Vec<Path>,
    pub gaps: Vec<Path>,
    /// Whether one of the gaps is within an invention.
    pub is_incomplete: bool,
    /// Whether one was emptied or set to a constant, or comes from the cluster.
    pub is_forced: bool,
}

pub(super) fn lines(source: &[u8], first: u32, count: usize) -> Range<usize> {
    let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', source).map(|at| at + 1));
    let start = starts.nth(first.saturating_sub(1) as usize).unwrap_or(source.len());
    start..starts.nth(count - 1).unwrap_or(source.len())
}

/// All that is known of one trial.
pub struct Judge<'j, 'k, 'w, 'a, 'c> {
    pub tried: Tried<'j>,
    pub watcher: &'w Watcher<'a, 'c>,
    pub solver: Solver<'w, 'a, 'c>,
    pub inventor: &'j Inventor<'j>,
    pub kubernetes: &'j Kubernetes<'k>,
    pub templates: &'j [Mapped<'j>],
}

impl<'w, 'a> Judge<'_, '_, 'w, 'a, '_> {
    /// Whether no content that the search chose is in the output, or missing from it.
    pub(super) fn has_only_switches(&mut self) -> bool {
        let printed = self.printed();
        let is_emptied = self.tried.draft.values().any(|edit| edit.2 == Origin::Emptied);
        printed.inventions.is_empty() && !printed.is_forced && !printed.is_incomplete && !is_emptied
    }

    /// Whether an invention is inserted as YAML, although nothing says that it has the form which is meant there.
    pub(super) fn has_odd_block(&mut self) -> bool {
        let watcher = self.watcher;
        let layer = self.tried.layer;
        let is_block = |print: &Print<'_>| {
            let before =
                print.place.source[..print.place.offset].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
            watcher.is_block(print.operand.mark) || before.iter().all(|byte| b" \t{-".contains(byte))
        };
        let direct = watcher.prints.iter().filter(|print| is_block(print) && !watcher.is_text(print.operand.mark));
        let paths = direct.flat_map(|print| self.solver.whole_sources(print.operand.mark).paths).collect();
        let is_plain =
            |path: &Path| self.inventor.current(layer, path).as_str().is_none_or(|text| !text.contains([' ', '\n']));
        let is_meant = |path: &Path| self.inventor.is_container_as_declared(layer, path);
        !self.suspects(paths).inventions.iter().all(|path| is_meant(path) || self.is_within_block(path))
            || !self.printed().inventions.iter().all(is_plain)
    }

    /// Whether a value is a part of an invention, such as the key of a `range`.
    pub(super) fn is_within_block(&self, path: &Path) -> bool {
        self.tried.draft.holder(path).is_some_and(|holder| holder.0.len() < path.len())
    }

    pub(super) fn printed(&mut self) -> Suspects {
        let mut paths = Vec::new();
        // The prints within a template's text have their own entries.
        for print in self.watcher.prints.iter().filter(|print| !self.watcher.is_text(print.operand.mark)) {
            paths.extend(self.solver.sources(print.operand.mark).paths);
        }
        if self.templates.iter().any(|template| template.compiled.is_none()) {
            paths.extend(self.tried.draft.values().map(|edit| edit.0.clone()));
        }
        self.suspects(paths)
    }

    pub(super) fn source_of(&self, file: &str) -> Option<&'w [u8]>
    where
        'a: 'w,
    {
        let places =
            self.watcher.prints.iter().map(|it| it.place).chain(self.watcher.decisions.iter().map(|it| it.place));
        places.into_iter().find(|place| place.file == Some(file)).map(|place| place.source)
    }

    pub(super) fn prints_at(&self, file: &str, line: u32) -> Vec<&'w Print<'a>> {
        let Some(source) = self.source_of(file) else { return Vec::new() };
        self.watcher.heap.charge(source.len() / 64 + self.watcher.prints.len() / 4);
        let line = lines(source, line, 1);
        let is_there = |print: &&Print<'_>| line.contains(&print.place.offset) && print.place.file == Some(file);
        self.watcher.prints.iter().filter(is_there).take(MOST_PRINTS).collect()
    }

    pub(super) fn paths_at(&mut self, file: &str, line: u32) -> Vec<Path> {
        self.prints_at(file, line).into_iter().flat_map(|print| self.solver.sources(print.operand.mark).paths).collect()
    }

    /// The values that the lines of a finding print.
    pub(super) fn flowing_into(&mut self, diagnostic: &Diagnostic) -> Vec<Path> {
        let related = diagnostic.related.iter().filter_map(|it| Some((it.file.as_deref()?, it.line)));
        let places = diagnostic.file.as_deref().zip(diagnostic.line).into_iter().chain(related);
        let mut paths: Vec<_> = places.flat_map(|(file, line)| self.paths_at(file, line)).collect();
        // A helper's line prints for all its callers.
        for frame in diagnostic.stack.iter().take(3) {
            let outer = self.paths_at(&frame.file, frame.line);
            if paths.is_empty() && frame.name == "tpl" {
                paths = outer;
            } else if paths.iter().any(|path| outer.contains(path)) {
                paths.retain(|path| outer.contains(path));
            }
        }
        paths.extend(self.jinja_paths(diagnostic).into_iter().flatten());
        paths
    }

    pub(super) fn own_template(&self, diagnostic: &Diagnostic) -> Option<&Mapped<'_>> {
        self.templates.iter().find(|template| diagnostic.file.as_ref() == Some(&template.path))
    }

    /// None unless the finding is in a Jinja file.
    pub(super) fn jinja_paths(&self, diagnostic: &Diagnostic) -> Option<Vec<Path>> {
        let source = self.own_template(diagnostic).filter(|template| template.compiled.is_none())?.source;
        Some(jinja::paths(source, lines(source, diagnostic.line?, 1)))
    }

    pub(super) fn suspects(&self, paths: Vec<Path>) -> Suspects {
        let mut suspects = Suspects::default();
        let draft = self.tried.draft;
        let add = |list: &mut Vec<Path>, path: &Path| {
            list.extend((!list.contains(path) && list.len() < 40).then(|| path.clone()))
        };
        for path in &paths {
            let current = self.inventor.current(self.tried.layer, path);
            let is_empty = !is_true(current) && !current.is_boolean() && !current.is_number();
            match draft.holder(path).map(|holder| holder.2) {
                Some(Origin::Choice | Origin::Emptied) => suspects.is_forced = true,
                // A default of `false` may only mean that the value is not set.
                Some(Origin::Switch) if *current == true && !words::suggests_switch(name_of(path)) => {
                    suspects.is_forced = true;
                }
                Some(Origin::Invented) if !is_empty => add(&mut suspects.inventions, path),
                // What a lost `$` reads is no value to fill in.
                _ if names_built_in(path) => {}
                origin if is_empty => {
                    suspects.is_incomplete |= origin == Some(Origin::Invented);
                    add(&mut suspects.gaps, path);
                }
                _ => {}
            }
            for (inner, _, origin) in
                draft.values().filter(|edit| edit.0.len() > path.len() && edit.0.starts_with(path))
            {
                suspects.is_forced |= matches!(origin, Origin::Choice | Origin::Emptied);
                if origin == Origin::Invented {
                    add(&mut suspects.inventions, inner);
                }
            }
        }
        // The newest edit is the likeliest cause.
        let age = |path: &Path| draft.values().rev().position(|edit| path.starts_with(edit.0));
        suspects.inventions.sort_by_cached_key(age);
        suspects
    }
}
