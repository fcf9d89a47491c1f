//! Searches for values that reach each branch of a chart's templates, and lints what they render.
//!
//! A `draft` is a few edits of the request. The `bench` renders it under a `watcher`, from which the `solver` works
//! out what would turn each condition; the `inventor` makes edits of that, and `search` tries them one by one, on the
//! one template that they are meant for. The `judge` says whether a fault is the chart's, `mending` searches around
//! the others, and `proof` shrinks what is left and checks it on the whole chart.

mod bench;
mod comments;
mod definitions;
mod draft;
mod inventor;
mod jinja;
mod judge;
mod landing;
mod leads;
mod mending;
mod obstacle;
mod proof;
mod remedies;
mod schema;
mod search;
mod shrink;
mod solver;
mod suspects;
mod trial;
mod turns;
mod watcher;
mod words;

use charthouse_chart::{Chart, Environment, Mapped, merged_values, render_files};
use charthouse_model::{
    Coverage, Diagnostic, Error, ErrorCode, FileCoverage, Host, LintRequest, RenderRequest, Result,
};
use charthouse_template::{Counts, KeyCache};
use charthouse_value::{Heap, Value, yaml};
use rustc_hash::FxHashSet;

use self::bench::Bench;
use self::definitions::KnownCrds;
use self::draft::{Edit, Key, Origin, flatten};
use self::inventor::Inventor;
use self::search::Search;
use self::turns::{Open, Turn};
use super::basics::Given;
use super::kubernetes::{self, Kubernetes};
use super::sources::read_once;

/// A file of `ci/` with more values is not started from.
const LONGEST_START: usize = 2000;

/// What the search of one chart has found.
#[derive(Default)]
pub struct Explored {
    pub diagnostics: Vec<Diagnostic>,
    pub files: Vec<FileCoverage>,
    /// The keys that were read and not there, each with the file and offset of the read.
    pub misses: Vec<(Vec<String>, String, usize)>,
    pub spent: u64,
}

/// Searches the templates that `lint` asks for. Nothing runs if the values do not merge, which plain lint reports.
pub(super) fn explore(
    chart: &Chart,
    lint: &LintRequest,
    render: &RenderRequest,
    budget: u64,
    host: &dyn Host,
    given: &Given,
) -> Result<Explored> {
    let templates = chosen_templates(chart, &lint.branch_templates)?;
    let explored = with_search(chart, render, host, given, &templates, |search| {
        search.run(starts(chart, render, &templates), budget);
        let mut coverage = Coverage::new(templates.iter().map(|it| it.report(&search.bench.counts)).collect());
        // Shrinking what was found has a budget of its own, or a large chart would leave none for it.
        let diagnostics = search.findings(search.bench.spent.saturating_add(budget / 2));
        if lint.branch_values {
            add_scenarios(search, &mut coverage, |_| true, budget);
        }
        let misses = search.bench.misses.iter().map(|(&(file, offset), path)| (path.clone(), file.to_owned(), offset));
        let mut misses: Vec<_> = misses.collect();
        misses.sort_by_cached_key(|(_, file, offset)| (file.clone(), *offset));
        Explored { diagnostics, files: coverage.files, misses, spent: search.bench.spent }
    })?;
    let unrun = || templates.iter().map(|template| template.report(&Counts::default())).collect();
    Ok(explored.unwrap_or_else(|| Explored { files: unrun(), ..Explored::default() }))
}

fn chosen_templates<'c>(chart: &'c Chart, paths: &[String]) -> Result<Vec<Mapped<'c>>> {
    let name = &chart.metadata.name;
    if paths.is_empty() {
        return Ok(Mapped::all(chart, name));
    }
    if let Some(path) = paths.iter().find(|path| !has_template(chart, path)) {
        return Err(Error::new(ErrorCode::InvalidRequest, format!("the chart has no template {path} to search")));
    }
    let mut templates = Mapped::all_within(chart, name);
    templates.retain(|template| paths.iter().any(|path| *path == template.path[name.len() + 1..]));
    Ok(templates)
}

fn has_template(chart: &Chart, path: &str) -> bool {
    match path.strip_prefix("charts/").and_then(|inner| inner.split_once('/')) {
        Some((name, rest)) => chart.subcharts.iter().any(|it| it.metadata.name == name && has_template(it, rest)),
        None => chart.template_files().any(|file| file.path == path),
    }
}

/// Gives each branch of `coverage` that never ran the smallest values that reach it, where the search finds any. They
/// go over those of `request`, and are empty for a branch that the request takes as it is.
#[inline(never)]
pub fn reach(
    chart: &Chart,
    request: &RenderRequest,
    environment: Environment<'_>,
    coverage: &mut Coverage,
) -> Result<()> {
    let mut templates = Mapped::all_within(chart, &chart.metadata.name);
    templates.retain(|template| coverage.files.iter().any(|file| file.file == template.path));
    let mut request = request.clone();
    let budget = LintRequest::default().branch_budget;
    request.values = read_once(&request.values, environment.host)?;
    request.seed.get_or_insert(0);
    with_search(chart, &request, environment.host, &Given::default(), &templates, |search| {
        search.run(starts(chart, &request, &templates), budget);
        add_scenarios(search, coverage, |count| count == 0, budget);
    })?;
    Ok(())
}

fn with_search<R>(
    chart: &Chart,
    request: &RenderRequest,
    host: &dyn Host,
    given: &Given,
    templates: &[Mapped<'_>],
    work: impl FnOnce(&mut Search<'_>) -> R,
) -> Result<Option<R>> {
    let keys = KeyCache::imitating();
    let environment = Environment { host, keys: Some(&keys) };
    let mut bare = request.clone();
    bare.values.clear();
    let (Ok(values), Ok(defaults)) =
        (merged_values(chart, request, environment), merged_values(chart, &bare, environment))
    else {
        return Ok(None);
    };
    let mut definitions = KnownCrds::default();
    given.crds.iter().for_each(|crd| definitions.add(&crd.json, false, request.limits));
    for file in render_files(chart, request, environment).unwrap_or_default() {
        definitions.add(file.text.as_bytes(), true, request.limits);
    }
    definitions.add_files(chart, request.limits);
    let mut literals = FxHashSet::from_iter([request.name.as_bytes()]);
    add_literals(chart, &mut literals);

    let bundle = kubernetes::bundle(host)?;
    let default_version = format!("1.{}", request.helm_version.dialect().kube_minor_version);
    let version = request.kube_version.as_deref().filter(|text| !text.is_empty()).unwrap_or(&default_version);
    let numbers = version.trim_start_matches([' ', 'v']).split(|c: char| !c.is_ascii_digit()).take(2);
    let kubernetes = Kubernetes::new(&bundle, &format!("v{}", numbers.collect::<Vec<_>>().join(".")));
    let bench = Bench {
        chart,
        request: request.clone(),
        host,
        keys,
        given: Given { schemas: Vec::new(), crds: Vec::new(), has_all_crds: true, ..given.clone() },
        definitions,
        kubernetes: &kubernetes,
        inventor: Inventor::new(chart, values, defaults),
        literals,
        templates,
        open: Open::new(templates),
        counts: Default::default(),
        misses: Default::default(),
        linted: Default::default(),
        spent: 0,
    };
    Ok(Some(work(&mut Search::new(bench, request.seed.unwrap_or(0)))))
}

fn add_literals<'c>(chart: &'c Chart, literals: &mut FxHashSet<&'c [u8]>) {
    for (file, compiled) in chart.go_templates() {
        literals.extend(compiled.into_iter().flat_map(|compiled| compiled.literals(&file.data)));
    }
    chart.subcharts.iter().for_each(|subchart| add_literals(subchart, literals));
}

fn add_scenarios(search: &mut Search<'_>, coverage: &mut Coverage, is_wanted: fn(u64) -> bool, budget: u64) {
    let mut turns = Vec::new();
    let mut branches = Vec::new();
    for file in &mut coverage.files {
        let Some(template) = search.bench.templates.iter().find(|template| template.path == file.file) else {
            continue;
        };
        for (branch, arm) in file.branches.iter_mut().zip(&template.layout.arms).filter(|(it, _)| is_wanted(it.count)) {
            turns.push(Turn::of_arm(template, arm));
            branches.push(branch);
        }
    }
    let scenarios = search.scenarios(&turns, search.bench.spent.saturating_add(budget));
    for ((branch, scenario), turn) in branches.into_iter().zip(scenarios).zip(&turns) {
        let is_taken_as_it_is = branch.count == 0 && search.turns.contains_key(turn);
        branch.reached_with = scenario.or_else(|| is_taken_as_it_is.then(Default::default));
    }
}

/// The drafts that the search starts from, beside the request itself.
fn starts(chart: &Chart, request: &RenderRequest, templates: &[Mapped<'_>]) -> Vec<Vec<Edit>> {
    let own = format!("{}/templates/", chart.metadata.name);
    let has_subcharts = templates.iter().any(|template| !template.path.starts_with(&own));
    authored(chart, request).into_iter().chain(has_subcharts.then(|| subchart_switches(chart))).collect()
}

/// The values files that the chart's authors test it with.
fn authored(chart: &Chart, request: &RenderRequest) -> Vec<Vec<Edit>> {
    let is_values = |path: &str| path.starts_with("ci/") && (path.ends_with(".yaml") || path.ends_with(".yml"));
    let mut files: Vec<_> = chart.files.iter().filter(|file| is_values(&file.path)).collect();
    files.sort_by_cached_key(|&file| file.path.as_str());
    let edits = files.into_iter().filter_map(|file| {
        let heap = Heap::new(request.limits);
        let mut edits = Vec::new();
        let values = Value::from(yaml::read_values(&heap, &file.data).ok()?).to_json(&heap).ok()?;
        flatten(&values, &mut Vec::new(), Origin::Author, &mut edits);
        Some(edits).filter(|edits| edits.len() <= LONGEST_START)
    });
    edits.collect()
}

/// Edits that switch all of a chart's dependencies on.
fn subchart_switches(chart: &Chart) -> Vec<Edit> {
    let switches = chart.metadata.dependencies.iter().filter_map(|dependency| {
        let condition = dependency.condition.trim().split(',').next().filter(|path| !path.is_empty());
        let path = condition.map(str::to_owned).or_else(|| Some(format!("tags.{}", dependency.tags.first()?)))?;
        Some(Edit::Value(path.split('.').map(|key| Key::Name(key.to_owned())).collect(), true.into(), Origin::Switch))
    });
    switches.collect()
}
