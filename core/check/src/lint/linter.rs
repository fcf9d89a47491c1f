//! One run of lint over a chart and its subcharts, with one set of values.

use std::cell::Cell;

use charthouse_chart::{Basis, Chart, Environment, inspect};
use charthouse_model::{
    Coverage, Diagnostic, ErrorCode, FileCoverage, LintRequest, LintResult, RenderRequest, Result, Severity,
};
use charthouse_value::Heap;
use memchr::memmem;
use rustc_hash::FxHashSet;

use super::basics::Given;
use super::branches::{self, Explored};
use super::findings::{self, Findings};
use super::templates::{self, layout_severity};
use super::values::{self, LazyMentions};
use super::{chart_file, failures, objects, sources, unrun};

/// What is found in one chart, or in several.
#[derive(Default)]
struct Found {
    diagnostics: Vec<Diagnostic>,
    files: Vec<FileCoverage>,
}

/// What the charts of one lint share.
struct Linter<'l> {
    request: &'l LintRequest,
    render: RenderRequest,
    environment: Environment<'l>,
    given: Given,
    searches: bool,
    /// The work that the searches of further charts may take, so that subcharts cannot multiply it without end.
    branch_budget: Cell<u64>,
}

/// How many times one chart's budget all searches of a lint may take.
const BRANCH_BUDGETS: u64 = 4;

/// With the request's values and nothing of the chart's settings. `spent` gets the work that it took.
pub fn lint_once(
    chart: &Chart,
    request: &LintRequest,
    environment: Environment<'_>,
    spent: &mut u64,
) -> Result<LintResult> {
    let schemas = sources::read_schemas(&request.schemas, environment.host, request.limits)?;
    let crds = sources::read_crds(&request.crds, environment.host, request.limits)?;
    let given =
        Given { schemas, crds, ip_families: request.ip_families.clone(), owns_values: true, ..Given::default() };
    let branch_budget = Cell::new(request.branch_budget.saturating_mul(BRANCH_BUDGETS));
    let (render, searches) = (render_request(request), request.all_branches);
    let mut linter = Linter { request, render, environment, given, searches, branch_budget };
    let Found { mut diagnostics, mut files } = lint_chart(chart, &linter, spent)?;
    if request.with_subcharts {
        linter.given.schemas = Vec::new();
        linter.given.owns_values = false;
        linter.searches &= request.branch_templates.is_empty();
        let of_subcharts = lint_subcharts(chart, &linter, &mut 0)?;
        diagnostics.extend(of_subcharts.diagnostics);
        files.extend(of_subcharts.files);
    }
    let mut result = LintResult::new(findings::in_order(diagnostics), request.strict);
    result.coverage = request.all_branches.then(|| Coverage::new(files));
    Ok(result)
}

pub fn render_request(request: &LintRequest) -> RenderRequest {
    let mut render = RenderRequest::new(&request.name);
    render.namespace = request.namespace.clone();
    render.values = request.values.clone();
    render.helm_version = request.helm_version;
    render.kube_version = request.kube_version.clone();
    render.api_versions = request.api_versions.clone();
    render.lookup = request.lookup.clone();
    render.skip_schema_validation = request.skip_schema_validation;
    render.limits = request.limits;
    // Nothing is installed, so findings may as well be repeatable.
    render.seed = Some(request.seed);
    render
}

/// `spent` is the work that counts against the limit already, and grows.
fn lint_chart(chart: &Chart, linter: &Linter<'_>, spent: &mut u64) -> Result<Found> {
    let request = &linter.render;
    let environment = linter.environment;
    let given = &linter.given;
    let mut explored = Explored::default();
    if linter.searches {
        let budget = linter.request.branch_budget.min(linter.branch_budget.get());
        explored = branches::explore(chart, linter.request, request, budget, environment.host, given)?;
        linter.branch_budget.update(|left| left.saturating_sub(explored.spent));
    }
    let mut findings = Findings::default();
    let dialect = request.helm_version.dialect();
    chart_file::check(chart, request.limits, layout_severity(dialect), &mut findings);
    templates::check_files(chart, dialect, &mut findings);
    let heap = Heap::new(request.limits);
    heap.charge(*spent as usize);
    let outcome = inspect(&heap, chart, request, &Basis::default(), environment, |run| -> Result<()> {
        failures::report(run, &mut findings);
        values::check_schemas(run, &given.schemas, environment.host, &mut findings)?;
        let documents = objects::check(run, request, given, environment.host, &mut findings)?;
        let mentions = LazyMentions::new(run);
        values::check(run, &documents, &mentions, given.owns_values, &mut findings)?;
        unrun::check(run, &explored.misses, &mentions, &mut findings)
    });
    match outcome.flatten() {
        Err(error) if matches!(error.code, ErrorCode::InvalidRequest | ErrorCode::Io) => return Err(error),
        Err(error) => findings.extend(error.into_diagnostics()),
        Ok(()) => {}
    }
    *spent = heap.usage().1;
    drop(heap);
    if asks_for_install(chart) && *spent <= request.limits.work {
        let heap = Heap::new(request.limits);
        findings.extend(failures_outside_install(&heap, chart, request, environment));
        *spent += heap.usage().1;
    }
    Ok(Found { diagnostics: joined(findings.into_diagnostics(), explored.diagnostics), files: explored.files })
}

/// The search adds only what is new, and a template that fails on a line needs no guess about that line.
fn joined(mut plain: Vec<Diagnostic>, mut searched: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let line = |found: &Diagnostic| (found.file.clone(), found.line);
    let known: FxHashSet<_> = plain.iter().map(|found| (line(found), found.code.clone())).collect();
    searched.retain(|found| !known.contains(&(line(found), found.code.clone())));
    plain.extend(searched);
    let fails = |found: &&Diagnostic| matches!(&*found.code, "template_execution" | "removed_feature");
    let failing: FxHashSet<_> = plain.iter().filter(fails).map(line).collect();
    plain.retain(|found| !(unrun::CODES.contains(&&*found.code) && failing.contains(&line(found))));
    plain
}

fn asks_for_install(chart: &Chart) -> bool {
    let finder = memmem::Finder::new(".IsInstall");
    chart.template_files().any(|file| finder.find(&file.data).is_some()) || chart.subcharts.iter().any(asks_for_install)
}

/// `helm lint` renders neither an install nor an upgrade, and so fails in branches that an install does not take.
fn failures_outside_install(
    heap: &Heap,
    chart: &Chart,
    request: &RenderRequest,
    environment: Environment<'_>,
) -> Vec<Diagnostic> {
    let basis = Basis { denies_install: true, ..Basis::default() };
    let mut findings = Findings::default();
    // The first render has reported whatever ends this one.
    let _ = inspect(heap, chart, request, &basis, environment, |run| {
        failures::report(run, &mut findings);
        objects::read_documents(run, &mut findings).map(drop)
    });
    findings.into_diagnostics().into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect()
}

/// As in Helm, each subchart gets the caller's values as they are. Together they get the work of one render.
fn lint_subcharts(chart: &Chart, linter: &Linter<'_>, spent: &mut u64) -> Result<Found> {
    let mut all = Found::default();
    for subchart in &chart.subcharts {
        let Found { mut diagnostics, mut files } = lint_chart(subchart, linter, spent)?;
        let inner = lint_subcharts(subchart, linter, spent)?;
        diagnostics.extend(inner.diagnostics);
        files.extend(inner.files);
        files.iter_mut().for_each(|it| it.file = format!("{}/charts/{}", chart.metadata.name, it.file));
        all.files.extend(files);
        let own = format!("{}/", subchart.metadata.name);
        for diagnostic in &mut diagnostics {
            let related = diagnostic.related.iter_mut().filter_map(|related| related.file.as_mut());
            let calls = diagnostic.stack.iter_mut().map(|frame| &mut frame.file);
            for file in diagnostic.file.iter_mut().chain(related).chain(calls).filter(|file| file.starts_with(&own)) {
                *file = format!("{}/charts/{file}", chart.metadata.name);
            }
        }
        all.diagnostics.extend(diagnostics);
    }
    Ok(all)
}
