//! Runs all tests of a chart.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use charthouse_chart::Chart;
use charthouse_model::unittest::{SuiteResult, UnitTestRequest, UnitTestResult, Verdict};
use charthouse_model::{Diagnostic, Host, Result, Severity};
use charthouse_template::{Counts, KeyCache};
use charthouse_value::Heap;

use crate::case::{Case, Ran, Stage, or};
use crate::coverage;
use crate::discover::{Broken, DEFAULT_PATTERN, Search};
use crate::files::Files;
use crate::report::{Reported, report};
use crate::selection::Selection;
use crate::snapshots::{self, Album, Revision};
use crate::suite::Suite;
use crate::values::{Layer, Pantry};

/// What Helm 3 assumes as a library.
pub const DEFAULT_KUBE_VERSION: [&str; 2] = ["1", "20"];

/// Fewer tests end before another thread has started.
const FEWEST_SHARED: usize = 12;

/// The snapshot files by their paths.
type Albums = BTreeMap<String, Result<Album, Vec<Diagnostic>>>;

/// Finds and runs a chart's suites, and stores their snapshots. An error means that the request is at fault.
pub fn run(chart: &Chart, folder: Option<&str>, request: &UnitTestRequest, host: &dyn Host) -> Result<UnitTestResult> {
    coverage::check_request(request)?;
    let heap = &Heap::new(request.limits);
    let files = &Files::new(heap, folder, host)?.with(chart, request);
    let given =
        request.values.iter().map(|values| Layer::of_request(heap, values, host)).collect::<Result<Vec<_>>>()?;
    let mut search = Search { heap, files, request, host, suites: Vec::new(), broken: Vec::new() };
    search.add_all(chart, &given)?;
    let Search { suites, broken, .. } = search;

    let albums = read_albums(heap, files, &suites);
    let selections: Vec<_> = suites.iter().map(|suite| Selection::of(heap, suite)).collect();
    let cases = plan(&suites, &selections, &albums, Pantry::new(heap, files, &given));
    let mut entropy = [0; 8];
    host.fill_random(&mut entropy)?;
    let seed = u64::from_le_bytes(entropy);
    let keys = KeyCache::default();
    let stage = Stage { chart, request, seed, keys, post_renderer_turn: Mutex::new(()) };
    let (ran, counts) = run_cases(&stage, &cases, host);

    let mut result = UnitTestResult::default();
    result.suites.extend(broken.into_iter().map(|Broken { file, diagnostics }| errored("", file, diagnostics)));
    gather(request, files, &suites, &albums, ran, &mut result);
    if result.suites.is_empty() {
        let patterns = request.patterns.join(" or ");
        let message = format!("no suite matches {}", or(&patterns, DEFAULT_PATTERN));
        result.diagnostics.push(Diagnostic::warning("no_suites", message));
    }
    if coverage::is_wanted(request) {
        coverage::add(&stage, &suites, &counts, host, &mut result)?;
    }
    result.passed = !result.suites.iter().any(|suite| suite.verdict.is_failure())
        && result.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    let whole = [Reported { chart, folder: "", result: &result }];
    result.reports = request.reports.iter().map(|&format| report(format, &whole, host.now())).collect();
    Ok(result)
}

fn errored(name: &str, file: String, diagnostics: Vec<Diagnostic>) -> SuiteResult {
    let mut result = SuiteResult::default();
    result.name = name.to_owned();
    result.file = file;
    result.verdict = Verdict::Errored;
    result.diagnostics = diagnostics;
    result
}

fn read_albums(heap: &Heap, files: &Files<'_>, suites: &[Suite<'_>]) -> Albums {
    let mut albums = Albums::new();
    for suite in suites {
        albums.entry(snapshots::path_of(suite)).or_insert_with_key(|path| match files.read_text(path) {
            Ok(None) => Ok(Album::new()),
            Ok(Some(text)) => snapshots::read(heap, path, text).map_err(|diagnostic| vec![*diagnostic]),
            Err(error) => Err(error.into_diagnostics()),
        });
    }
    albums
}

/// The tests of the suites whose snapshots can be read, in order.
fn plan<'a>(
    suites: &'a [Suite<'a>],
    selections: &'a [Selection],
    albums: &'a Albums,
    mut pantry: Pantry<'_, 'a>,
) -> Vec<Case<'a>> {
    let mut cases = Vec::new();
    let mut kube_version = DEFAULT_KUBE_VERSION;
    for (suite, selection) in suites.iter().zip(selections) {
        let Ok(album) = &albums[&snapshots::path_of(suite)] else { continue };
        for test in &suite.tests {
            // In the plugin a test's Kubernetes version lasts until a later test sets another, and suites lean on that.
            if test.skip_reason.is_none() {
                kube_version = [0, 1]
                    .map(|at| or(or(test.setup.kube_version[at], suite.setup.kube_version[at]), kube_version[at]));
            }
            let layers = pantry.layers(suite, test);
            cases.push(Case { suite, test, selection, layers, kube_version, stored: album.get(test.name) });
        }
    }
    cases
}

/// The results in order, up to a failure that stops the run.
fn run_cases(stage: &Stage<'_>, cases: &[Case<'_>], host: &dyn Host) -> (Vec<Ran>, Counts) {
    let slots: Vec<OnceLock<Ran>> = cases.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let total = Mutex::new(Counts::default());
    let work = |host: &dyn Host| {
        let mut counts = coverage::is_wanted(stage.request).then(Counts::default);
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < cases.len()
        {
            let ran = slots[index].get_or_init(|| cases[index].run(stage, host, counts.as_mut()));
            if stage.request.fail_fast && ran.result.verdict.is_failure() {
                break;
            }
        }
        counts.into_iter().for_each(|counts| total.lock().unwrap_or_else(PoisonError::into_inner).merge(&counts));
    };
    // In wasm, a pointer to the work would keep all of it in the module that every render loads.
    let is_shared = !cfg!(target_family = "wasm") && cases.len() >= FEWEST_SHARED && !stage.request.fail_fast;
    match if is_shared { host.shared() } else { None } {
        Some(shared) => shared.share_work(&|| work(shared)),
        None => work(host),
    }
    (
        slots.into_iter().map_while(OnceLock::into_inner).collect(),
        total.into_inner().unwrap_or_else(PoisonError::into_inner),
    )
}

/// Adds the results of the suites, and stores their snapshots.
fn gather(
    request: &UnitTestRequest,
    files: &Files<'_>,
    suites: &[Suite<'_>],
    albums: &Albums,
    ran: Vec<Ran>,
    result: &mut UnitTestResult,
) {
    let mut ran = ran.into_iter();
    // Each with the result of the last suite that has run on it.
    let mut revisions: BTreeMap<String, (Revision<'_>, Option<usize>)> = BTreeMap::new();
    for suite in suites {
        let path = snapshots::path_of(suite);
        let (revision, last) = match &albums[&path] {
            Ok(album) => {
                revisions.entry(path).or_insert_with(|| (Revision::new(album, request.update_snapshots), None))
            }
            Err(diagnostics) => {
                result.suites.push(errored(suite.name, suite.file.to_owned(), diagnostics.clone()));
                continue;
            }
        };
        let own: Vec<Ran> = ran.by_ref().take(suite.tests.len()).collect();
        for (index, test) in suite.tests.iter().enumerate() {
            let has_passed = own.get(index).is_some_and(|ran| ran.result.verdict == Verdict::Passed);
            revision.add(test.name, has_passed, own.get(index).map_or(&[], |ran| &ran.snapshots));
        }
        if !own.is_empty() {
            *last = Some(result.suites.len());
            result.suites.push(summarise(suite, own, request.update_snapshots));
        }
    }
    for (path, (revision, last)) in revisions {
        let Some(last) = last.filter(|_| revision.has_changed()) else { continue };
        let text = snapshots::write(&Heap::new(request.limits), &revision.album).map_err(Into::into);
        match text.and_then(|text| files.write(&path, &text).map(|()| text)) {
            Ok(text) => _ = result.snapshots.insert(path, text),
            Err(error) => {
                result.suites[last].verdict = Verdict::Errored;
                result.suites[last].diagnostics.extend(error.into_diagnostics());
            }
        }
    }
}

fn summarise(suite: &Suite<'_>, ran: Vec<Ran>, is_updating: bool) -> SuiteResult {
    let mut result = errored(suite.name, suite.file.to_owned(), suite.diagnostics.clone());
    for Ran { result: test, snapshots, warnings } in ran {
        for shot in snapshots {
            result.snapshots.total += 1;
            result.snapshots.failed += u32::from(shot.differs && !is_updating);
            result.snapshots.written += u32::from(shot.is_new || (shot.differs && is_updating));
        }
        result.diagnostics.extend(warnings);
        result.tests.push(test);
    }
    result.verdict = match result.tests.iter().any(|test| test.verdict.is_failure()) {
        true => Verdict::Failed,
        false if suite.tests.iter().all(|test| test.skip_reason.is_some()) => Verdict::Skipped,
        false => Verdict::Passed,
    };
    result
}
