//! Decides whose fault each failure and finding of a trial is, the chart's or the tried values', and what may mend it.

use std::ops::Range;

use charthouse_chart::Mapped;
use charthouse_model::{Diagnostic, Error, ErrorCode};
use charthouse_template::Misuse;
use serde_json::Value as Json;

use super::draft::{Edit, Key, LAYER, Origin, Path, below, fingerprint, is_true};
use super::inventor::{Inventor, Tried, names_built_in};
use super::jinja;
use super::solver::{Solver, Want};
use super::watcher::{Print, Stop, Watcher};
use crate::lint::kubernetes::{Kubernetes, group_of};
use crate::lint::utf8;

/// The codes that a template's own text can cause. Any other may come of values that are at odds with each other.
const OF_STRUCTURE: &str = "template_execution invalid_manifest unknown_field wrong_type removed_api deprecated_api \
                            unknown_kind duplicate_key leading_indent unknown_hook";
/// How many decisions before a `fail` are reversed, and how many lines after a missing field may hold it.
const GUARDS: usize = 8;
const LINES_OF_A_MAP: usize = 25;
const MOST_PRINTS: usize = 300;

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

/// The values that flow into a fault, where the search has had a hand in them or they are empty.
#[derive(Default)]
struct Suspects {
    inventions: Vec<Path>,
    gaps: Vec<Path>,
    /// Whether one of the gaps is within an invention.
    is_incomplete: bool,
    /// Whether one was emptied or set to a constant, or comes from the cluster.
    is_forced: bool,
}

pub fn place_of(diagnostic: &Diagnostic) -> u64 {
    fingerprint((&diagnostic.code, &diagnostic.file, diagnostic.line, diagnostic.column))
}

impl Obstacle {
    fn new(diagnostic: Diagnostic, stage: Stage, blame: Blame) -> Self {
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

/// A finding may stand at the tried values, which are no file. It moves to the template that renders them.
fn at_template(mut diagnostic: Diagnostic) -> Diagnostic {
    let is_tried = |file: &Option<String>| file.as_deref() == Some(LAYER);
    diagnostic.related.retain(|related| !is_tried(&related.file));
    let writer = diagnostic.related.iter().rposition(|related| related.file.is_some());
    if let Some(writer) = writer.filter(|_| is_tried(&diagnostic.file)) {
        let writer = diagnostic.related.remove(writer);
        (diagnostic.file, diagnostic.excerpt) = (writer.file, writer.excerpt);
        (diagnostic.line, diagnostic.column) = (Some(writer.line), Some(writer.column));
    }
    diagnostic
}

fn lines(source: &[u8], first: u32, count: usize) -> Range<usize> {
    let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', source).map(|at| at + 1));
    let start = starts.nth(first.saturating_sub(1) as usize).unwrap_or(source.len());
    start..starts.nth(count - 1).unwrap_or(source.len())
}

pub struct Judge<'j, 'k, 'w, 'a, 'c> {
    pub tried: Tried<'j>,
    pub watcher: &'w Watcher<'a, 'c>,
    pub solver: Solver<'w, 'a, 'c>,
    pub inventor: &'j Inventor<'j>,
    pub kubernetes: &'j Kubernetes<'k>,
    pub templates: &'j [Mapped<'j>],
}

impl<'w, 'a> Judge<'_, '_, 'w, 'a, '_> {
    pub fn obstacles(&mut self, failures: &[(&str, Error)], findings: Vec<Diagnostic>) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        for (template, error) in failures {
            let stop = self.watcher.stops.iter().find(|stop| stop.template == *template);
            obstacles.extend(error.clone().into_diagnostics().pop().map(|it| self.failure(error.code, it, stop)));
        }
        // A template that failed here has gone on in the lint, with gaps in its output.
        let is_whole = |found: &Diagnostic| {
            let template = found.stack.last().map(|frame| &frame.file).or(found.file.as_ref());
            failures.iter().all(|(failed, _)| Some(*failed) != template.map(String::as_str))
        };
        let (watcher, findings) = (self.watcher, findings.into_iter().map(at_template).filter(is_whole));
        let steps = (watcher.prints.len() + watcher.decisions.len()) * (1 + self.tried.draft.edits.len() / 8);
        obstacles.extend(findings.take_while(|_| watcher.heap.affords(steps)).map(|found| self.finding(found)));
        obstacles
    }

    fn failure(&mut self, code: ErrorCode, diagnostic: Diagnostic, stop: Option<&Stop<'a>>) -> Obstacle {
        let mut obstacle = Obstacle::new(diagnostic, Stage::Templates, Blame::Values);
        let misuses = stop.map_or(&[][..], |stop| &stop.misuses);
        let (mut paths, mut has_lookup) = (Vec::new(), false);
        for &(_, mark) in misuses {
            let sources = self.solver.sources(mark);
            paths.extend(sources.paths);
            has_lookup |= sources.has_lookup;
        }
        let jinja = self.jinja_paths(&obstacle.diagnostic);
        let mut suspects = self.suspects(paths.iter().chain(jinja.iter().flatten()).cloned().collect());
        suspects.is_forced |= has_lookup;
        match (code, misuses.first().map(|it| it.0)) {
            (ErrorCode::ChartRefused, misuse) => {
                obstacle.blame = Blame::Refusal;
                if misuse != Some(Misuse::Function("fail")) {
                    obstacle.mends = self.mends(&suspects);
                }
                let before = &self.watcher.decisions[..stop.map_or(0, |stop| stop.decisions)];
                for decision in before.iter().rev().filter(|it| !it.mark.is_constant()).take(GUARDS) {
                    let edits =
                        self.solver.reverse(decision).into_iter().filter_map(|it| self.inventor.grant(self.tried, it));
                    obstacle.mends.extend(edits.map(|edit| vec![edit]));
                }
                obstacle.mends.extend(self.jinja_guards(&obstacle.diagnostic));
            }
            (ErrorCode::TemplateExecution, Some(Misuse::Field(name))) => {
                let fields: Vec<_> = paths.iter().map(|path| below(path, utf8(name))).collect();
                let is_ours = !suspects.inventions.is_empty() || suspects.is_incomplete;
                if fields.iter().any(|field| names_built_in(field)) {
                    obstacle.blame = if has_lookup { Blame::Values } else { Blame::Chart };
                } else if is_ours || suspects.is_forced || suspects.gaps.iter().any(|gap| self.inventor.expects(gap)) {
                    let first = |field: &Path| self.inventor.fillings(self.tried, field).into_iter().next();
                    obstacle.mends = fields.iter().filter_map(first).map(|edit| vec![edit]).collect();
                } else {
                    obstacle.blame = Blame::Chart;
                }
            }
            (ErrorCode::TemplateExecution, _) => {
                // In Jinja it is an error to print a key that is not there.
                suspects.gaps.retain(|gap| {
                    jinja.is_none() || self.tried.draft.holder(gap).is_some() || self.inventor.expects(gap)
                });
                let is_declared = suspects
                    .inventions
                    .iter()
                    .all(|path| self.inventor.is_container_as_declared(self.tried.layer, path));
                obstacle.blame = match suspects.inventions.is_empty() {
                    _ if suspects.is_forced || suspects.is_incomplete || !is_declared => Blame::Values,
                    true => Blame::Chart,
                    false => Blame::Doubtful,
                };
                obstacle.mends = self.mends(&suspects);
            }
            _ => obstacle.mends = self.mends(&suspects),
        }
        obstacle
    }

    fn finding(&mut self, diagnostic: Diagnostic) -> Obstacle {
        let code = diagnostic.code.clone();
        let stage = if code == ErrorCode::InvalidManifest.as_str() { Stage::Yaml } else { Stage::Objects };
        let paths = self.flowing_into(&diagnostic);
        let mut suspects = self.suspects(paths);
        let mut obstacle = Obstacle::new(diagnostic, stage, Blame::Chart);
        let is_of_structure = OF_STRUCTURE.split(' ').any(|known| known == code);
        if stage == Stage::Yaml {
            // The line at which a parser gives up may be far from the value that misled it.
            let (everywhere, has_odd_block) = (self.printed(), self.has_odd_block());
            suspects.inventions = everywhere.inventions;
            let within = everywhere.gaps.into_iter().filter(|gap| self.tried.draft.holder(gap).is_some());
            suspects.gaps.extend(within.filter(|_| everywhere.is_incomplete));
            obstacle.blame = match suspects.inventions.is_empty() {
                _ if suspects.is_forced || suspects.is_incomplete || has_odd_block => Blame::Values,
                true if suspects.gaps.is_empty() => Blame::Chart,
                _ => Blame::Doubtful,
            };
        } else if self.is_of_another_cluster() {
            obstacle.blame = Blame::Values;
            return obstacle;
        } else if code == "unknown_field" && self.is_at_text(&obstacle.diagnostic) {
            return obstacle;
        } else if code == "wrong_type" && self.prints_container(&obstacle.diagnostic, &suspects) {
            return obstacle;
        } else if suspects.is_forced
            || suspects.is_incomplete
            || !suspects.inventions.is_empty()
            || !(is_of_structure || (suspects.gaps.is_empty() && self.has_only_switches()))
        {
            obstacle.blame = Blame::Values;
        }
        obstacle.mends = self.mends(&suspects);
        let is_switched_off = |edit: (_, &Json, _)| edit.2 == Origin::Switch && *edit.1 == false;
        if code == "missing_field" && self.tried.draft.values().any(is_switched_off) {
            // Whoever switches a part off has to supply what it would have.
            obstacle.blame = Blame::Values;
        } else if !is_of_structure && obstacle.blame == Blame::Chart {
            obstacle.mends.extend(self.optional_fields(&obstacle.diagnostic));
        }
        obstacle.inventions = suspects.inventions;
        obstacle
    }

    /// Under a Kubernetes version or an API that the search chose, objects would be held against no real cluster.
    fn is_of_another_cluster(&self) -> bool {
        let kubernetes = self.kubernetes;
        self.tried.draft.edits.iter().any(|edit| match edit {
            Edit::KubeVersion(_) => true,
            Edit::ApiVersion(api) => {
                let (version, name) =
                    api.rsplit_once('/').filter(|it| it.1.starts_with(char::is_uppercase)).unwrap_or((api, ""));
                let mut of_group =
                    kubernetes.kinds.iter().filter(|it| group_of(it.api_version) == group_of(version)).peekable();
                of_group.peek().is_some()
                    && !of_group.any(|kind| {
                        let is_served = kind.introduced <= kubernetes.minor
                            && kind.removed.is_none_or(|end| end > kubernetes.minor);
                        kind.api_version == version && (name.is_empty() || kind.name == name) && is_served
                    })
            }
            _ => false,
        })
    }

    /// Whether no content that the search chose is in the output, or missing from it.
    fn has_only_switches(&mut self) -> bool {
        let printed = self.printed();
        let is_emptied = self.tried.draft.values().any(|edit| edit.2 == Origin::Emptied);
        printed.inventions.is_empty() && !printed.is_forced && !printed.is_incomplete && !is_emptied
    }

    /// Whether an invention is inserted as YAML, although nothing says that it has the form which is meant there.
    fn has_odd_block(&mut self) -> bool {
        let (watcher, layer) = (self.watcher, self.tried.layer);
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
    fn is_within_block(&self, path: &Path) -> bool {
        self.tried.draft.holder(path).is_some_and(|holder| holder.0.len() < path.len())
    }

    fn printed(&mut self) -> Suspects {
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

    fn source_of(&self, file: &str) -> Option<&'w [u8]>
    where
        'a: 'w,
    {
        let places =
            self.watcher.prints.iter().map(|it| it.place).chain(self.watcher.decisions.iter().map(|it| it.place));
        places.into_iter().find(|place| place.file == Some(file)).map(|place| place.source)
    }

    fn prints_at(&self, file: &str, line: u32) -> Vec<&'w Print<'a>> {
        let Some(source) = self.source_of(file) else { return Vec::new() };
        self.watcher.heap.charge(source.len() / 64 + self.watcher.prints.len() / 4);
        let line = lines(source, line, 1);
        let is_there = |print: &&Print<'_>| line.contains(&print.place.offset) && print.place.file == Some(file);
        self.watcher.prints.iter().filter(is_there).take(MOST_PRINTS).collect()
    }

    fn paths_at(&mut self, file: &str, line: u32) -> Vec<Path> {
        self.prints_at(file, line).into_iter().flat_map(|print| self.solver.sources(print.operand.mark).paths).collect()
    }

    /// The values that the lines of a finding print.
    fn flowing_into(&mut self, diagnostic: &Diagnostic) -> Vec<Path> {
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

    fn own_template(&self, diagnostic: &Diagnostic) -> Option<&Mapped<'_>> {
        self.templates.iter().find(|template| diagnostic.file.as_ref() == Some(&template.path))
    }

    /// None unless the finding is in a Jinja file.
    fn jinja_paths(&self, diagnostic: &Diagnostic) -> Option<Vec<Path>> {
        let source = self.own_template(diagnostic).filter(|template| template.compiled.is_none())?.source;
        Some(jinja::paths(source, lines(source, diagnostic.line?, 1)))
    }

    /// Fills the empty values that the lines before a Jinja file's `fail` name.
    fn jinja_guards(&self, diagnostic: &Diagnostic) -> Vec<Vec<Edit>> {
        let Some(template) = self.own_template(diagnostic).filter(|it| it.compiled.is_none()) else {
            return Vec::new();
        };
        let before = lines(template.source, diagnostic.line.unwrap_or(1).saturating_sub(2), 3);
        self.mends(&self.suspects(jinja::paths(template.source, before)))
    }

    /// Whether a finding stands at a template's own text, outside any action.
    fn is_at_text(&self, diagnostic: &Diagnostic) -> bool {
        let Some(template) = self.own_template(diagnostic) else { return false };
        let line = utf8(&template.source[lines(template.source, diagnostic.line.unwrap_or(1), 1)]);
        let before: String = line.chars().take(diagnostic.column.unwrap_or(1) as usize + 1).collect();
        before.rfind("{{") <= before.rfind("}}")
    }

    /// Whether the finding's line prints a map or a list of the defaults' type without `toYaml`.
    fn prints_container(&self, diagnostic: &Diagnostic, suspects: &Suspects) -> bool {
        let prints = diagnostic.file.as_deref().zip(diagnostic.line).map(|(file, line)| self.prints_at(file, line));
        let is_container = |print: &&Print<'_>| matches!(print.operand.value.kind(), "map" | "slice");
        prints.unwrap_or_default().iter().any(is_container)
            && suspects.inventions.iter().all(|path| self.inventor.is_container_as_declared(self.tried.layer, path))
            && !suspects.is_incomplete
    }

    /// A missing field may be one that the template writes once its user has set a value.
    fn optional_fields(&mut self, diagnostic: &Diagnostic) -> Vec<Vec<Edit>> {
        let (file, line) = (diagnostic.file.as_deref().unwrap_or_default(), diagnostic.line.unwrap_or(1));
        let Some(source) = self.source_of(file) else { return Vec::new() };
        let (near, mut mends) = (lines(source, line, LINES_OF_A_MAP), Vec::new());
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

    fn suspects(&self, paths: Vec<Path>) -> Suspects {
        let (mut suspects, draft) = (Suspects::default(), self.tried.draft);
        let add = |list: &mut Vec<Path>, path: &Path| {
            list.extend((!list.contains(path) && list.len() < 40).then(|| path.clone()))
        };
        for path in &paths {
            let current = self.inventor.current(self.tried.layer, path);
            let is_empty = !is_true(current) && !current.is_boolean() && !current.is_number();
            match draft.holder(path).map(|holder| holder.2) {
                Some(Origin::Choice | Origin::Emptied) => suspects.is_forced = true,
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
        charthouse_value::sort_by_key(&mut suspects.inventions, age);
        suspects
    }

    fn mends(&self, suspects: &Suspects) -> Vec<Vec<Edit>> {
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
}
