//! Renders and lints drafts, within the budget.

use charthouse_chart::{Basis, Chart, Environment, Mapped, Probe, RequestHost, inspect, probe};
use charthouse_model::{Diagnostic, Host, RenderRequest, Severity};
use charthouse_template::{Counts, KeyCache, Place};
use charthouse_value::Heap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::KnownCrds;
use super::draft::{Draft, Edit, Key, Origin, Path, applied, fingerprint, name_of};
use super::inventor::Inventor;
use super::landing::{Finder, Landing, marker_like};
use super::leads::leads;
use super::obstacle::Obstacle;
use super::solver::Solver;
use super::suspects::Judge;
use super::trial::{Purpose, Scope, Trial};
use super::turns::Open;
use super::watcher::Watcher;
use crate::lint::basics::Given;
use crate::lint::findings::Findings;
use crate::lint::kubernetes::Kubernetes;
use crate::lint::objects;

/// What a render costs beyond the steps that it meters: for itself, and for each byte that it builds.
const STEPS_OF_A_RENDER: u64 = 10_000;
const BYTES_PER_STEP: u64 = 16;
const MOST_MISSES: usize = 10_000;

pub struct Bench<'c> {
    pub chart: &'c Chart,
    pub request: RenderRequest,
    pub host: &'c dyn Host,
    pub keys: KeyCache,
    pub given: Given,
    pub definitions: KnownCrds,
    pub kubernetes: &'c Kubernetes<'c>,
    pub inventor: Inventor<'c>,
    pub literals: FxHashSet<&'c [u8]>,
    pub templates: &'c [Mapped<'c>],
    pub open: Open,
    pub counts: Counts,
    /// The keys that were read and not there, with the file and offset of each read.
    pub misses: FxHashMap<(&'c str, usize), Vec<String>>,
    /// The findings for each output that was linted.
    pub linted: FxHashMap<u64, Vec<Diagnostic>>,
    pub spent: u64,
}

fn cost(heap: &Heap) -> u64 {
    let (bytes, steps) = heap.usage();
    STEPS_OF_A_RENDER + steps + bytes / BYTES_PER_STEP
}

impl<'c> Bench<'c> {
    pub fn run(&mut self, draft: Draft, scope: &Scope, purpose: Purpose) -> Trial {
        let layer = draft.layer(&self.inventor.defaults);
        let request = applied(&self.request, draft.scenario(&layer));
        let heap = Heap::new(request.limits);
        let host = RequestHost::new(&request, self.host);
        let environment = Environment { host: &host, keys: Some(&self.keys) };
        let (turns, leads_found, obstacles) = Default::default();
        let mut trial = Trial { draft, layer, scope: scope.clone(), turns, leads: leads_found, obstacles };
        let jinja_before = self.open.jinja_counts(self.templates, &self.counts);
        self.spent += 20 * (jinja_before.len() + trial.draft.edits.len()) as u64;
        let counts = &mut self.counts;
        match probe(&heap, self.chart, &request, scope.as_deref(), environment, |it| Watcher::new(&heap, it, counts)) {
            Err(_) => trial.obstacles.push(Obstacle::dead_end()),
            Ok(Probe::Refused(paths)) => {
                trial.obstacles.push(Obstacle::of_schema(&self.inventor, trial.tried(), &paths))
            }
            Ok(Probe::Ran { pass, tracer: watcher, failures }) => {
                let jinja_after = self.open.jinja_counts(self.templates, watcher.counts);
                trial.turns = self.open.taken(&watcher, self.templates, &jinja_before, &jinja_after);
                let mut solver = Solver::new(&watcher, &self.literals);
                let is_useful = match purpose {
                    Purpose::Take(goal) => trial.turns.iter().any(|turn| *turn == goal || self.open.is_open(*turn)),
                    Purpose::Lint => true,
                    Purpose::Run => false,
                };
                if is_useful || matches!(purpose, Purpose::Take(_)) {
                    let only = if let (Purpose::Take(goal), false) = (purpose, is_useful) { Some(goal) } else { None };
                    trial.leads =
                        leads(&trial, &self.open, only, self.templates, &watcher, &mut solver, &self.inventor);
                }
                let mut found = Vec::new();
                if is_useful {
                    for &(mark, Place { source, offset, .. }) in &watcher.misses {
                        let file = self.open.template_of(source).map(|number| &self.templates[number].path[..]);
                        if let Some(file) = file.filter(|_| self.misses.len() < MOST_MISSES)
                            && !self.misses.contains_key(&(file, offset))
                            && let [path] = &solver.sources(mark).paths[..]
                        {
                            self.misses.insert((file, offset), spelled(path));
                        }
                    }
                    let identity = fingerprint((&pass.text, scope, &request.kube_version));
                    if !self.linted.contains_key(&identity) && !pass.text.is_empty() {
                        self.given.crds = self.definitions.needed_by(&pass.text, scope.is_some());
                        self.spent += (pass.text.len() / 256 * self.definitions.count()) as u64;
                        self.given.is_partial = scope.is_some();
                        let heap = Heap::new(request.limits);
                        self.linted
                            .insert(identity, lint(&heap, self.chart, &request, scope, environment, &self.given));
                        self.spent += cost(&heap);
                    }
                    found = self.linted.get(&identity).cloned().unwrap_or_default();
                }
                let inventor = &self.inventor;
                let kubernetes = self.kubernetes;
                let templates = self.templates;
                let mut judge =
                    Judge { tried: trial.tried(), watcher: &watcher, solver, inventor, kubernetes, templates };
                trial.obstacles = judge.obstacles(&failures, found);
            }
        }
        self.spent += cost(&heap);
        trial
    }

    /// Where the value at `path` goes in the output of a trial.
    pub fn landing(&mut self, trial: &Trial, path: &Path) -> Landing {
        let marker = marker_like(self.inventor.current(&trial.layer, path));
        let draft = trial.draft.with(&[Edit::Value(path.clone(), marker.clone(), Origin::Invented)]);
        let mut request = applied(&self.request, draft.scenario(&draft.layer(&self.inventor.defaults)));
        request.skip_schema_validation = true;
        let heap = Heap::new(request.limits);
        let host = RequestHost::new(&request, self.host);
        let environment = Environment { host: &host, keys: Some(&self.keys) };
        let mut counts = Counts::default();
        let mut landing = Landing::Unknown;
        if let Ok(Probe::Ran { pass, .. }) =
            probe(&heap, self.chart, &request, trial.scope.as_deref(), environment, |it| {
                Watcher::new(&heap, it, &mut counts)
            })
        {
            let finder = Finder { kubernetes: self.kubernetes, marker: &marker, name: name_of(path) };
            let mut landings = pass.files.iter().map(|file| finder.find(&heap, &pass.text[file.range.clone()]));
            landing = landings.find(|landing| !matches!(landing, Landing::Unknown)).unwrap_or(landing);
        }
        self.spent += cost(&heap);
        landing
    }
}

fn spelled(path: &[Key]) -> Vec<String> {
    let spell = |key: &Key| match key {
        Key::Name(name) => name.clone(),
        Key::Index(index) => index.to_string(),
    };
    path.iter().map(spell).collect()
}

/// The ordinary checks of a render's documents.
fn lint(
    heap: &Heap,
    chart: &Chart,
    request: &RenderRequest,
    scope: &Scope,
    environment: Environment<'_>,
    given: &Given,
) -> Vec<Diagnostic> {
    let mut request = request.clone();
    let mut findings = Findings::default();
    request.skip_schema_validation = true;
    let basis = Basis { only: scope.as_deref().map(str::to_owned), ..Basis::default() };
    // Only a limit ends it, and what was found until then holds.
    let _ = inspect(heap, chart, &request, &basis, environment, |run| {
        objects::check(run, &request, given, environment.host, &mut findings).map(drop)
    });
    findings.into_diagnostics().into_iter().filter(|diagnostic| diagnostic.severity != Severity::Info).collect()
}
