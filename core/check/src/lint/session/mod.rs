//! A lint as a whole: the chart's settings, one run for each set of values, and what is done to all findings.

mod causes;
mod comments;
mod crd_folders;
mod files;
mod settings;

use charthouse_chart::{Chart, Environment};
use charthouse_model::{Diagnostic, ErrorCode, LintRequest, LintResult, Result, Severity, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use self::files::Files;
use self::settings::Settings;
use super::findings::{check_codes, in_order};
use super::linter::{lint_once, render_request};
use super::sources::read_once;

/// All runs together may do this many times the work that the caller allows one.
const MOST_RUNS_OF_WORK: u64 = 20;

pub fn lint(chart: &Chart, caller: &LintRequest, environment: Environment<'_>) -> Result<LintResult> {
    check_codes(&caller.ignore)?;
    let files = Files { chart, folder: caller.folder.as_deref(), host: environment.host };
    let mut own = caller.clone();
    own.values = read_once(&caller.values, environment.host)?;
    own.crds = crd_folders::expand(&caller.crds, environment.host, caller.limits)?;
    let settings = if caller.isolated { Settings::none(own) } else { Settings::read(&files, own) };
    let mut session =
        Session { chart, environment, spent: 0, most: caller.limits.work.saturating_mul(MOST_RUNS_OF_WORK) };
    let outcome = match &settings.faults[..] {
        [] => session
            .run_all(&settings, &files)
            .or_else(|error| settings.blame(error).map(|fault| (failed(fault), Vec::new()))),
        faults => Ok((LintResult::new(faults.to_vec(), false), Vec::new())),
    };
    let (mut result, layers) = outcome?;
    let request = &settings.request;
    let mut findings = std::mem::take(&mut result.diagnostics);
    if !request.ignore.iter().any(|code| code == "missing_dependency") {
        causes::blame_missing_dependencies(&mut findings);
    }
    if !caller.isolated {
        comments::apply(chart, &[&request.values[..], &layers].concat(), &mut findings);
    }
    findings.retain(|it| !request.ignore.contains(&it.code));
    findings.retain(|it| !settings.is_quiet || it.severity != Severity::Info);
    files.add_paths(caller, &mut findings);
    let verdict = LintResult::new(in_order(findings), request.strict);
    result.diagnostics = verdict.diagnostics;
    result.passed = verdict.passed;
    Ok(result)
}

fn failed(error: Diagnostic) -> LintResult {
    LintResult::new(vec![error], false)
}

struct Session<'s> {
    chart: &'s Chart,
    environment: Environment<'s>,
    spent: u64,
    most: u64,
}

impl Session<'_> {
    /// Also returns the files of `ci/` that were used.
    fn run_all(&mut self, settings: &Settings, files: &Files<'_>) -> Result<(LintResult, Vec<Values>)> {
        let request = &settings.request;
        let sets = match if request.ci_values { files.ci_values() } else { Ok(Vec::new()) } {
            Ok(sets) if sets.is_empty() => return Ok((self.run(request)?, Vec::new())),
            Ok(sets) => sets,
            Err(error) => return Ok((LintResult::new(error.into_diagnostics(), false), Vec::new())),
        };
        let mut results = Vec::new();
        for (_, layer) in &sets {
            let mut own = if results.is_empty() { request.clone() } else { plain(request) };
            own.values.insert(settings.own_layers, layer.clone());
            results.push(self.run(&own)?);
        }
        let names: Vec<_> = sets.iter().map(|(name, _)| name.as_str()).collect();
        let findings = joined(results.iter_mut().map(|it| std::mem::take(&mut it.diagnostics)).collect(), &names);
        let mut result = results.swap_remove(0);
        result.diagnostics = findings;
        Ok((result, sets.into_iter().map(|(_, layer)| layer).collect()))
    }

    /// Lints with one set of values. A slip in them is reported, and the rest is linted as if it were mended.
    fn run(&mut self, request: &LintRequest) -> Result<LintResult> {
        let chart = self.chart;
        let environment = self.environment;
        let mut trial = plain(request);
        let first = self.once(&trial)?;
        let is_plain = trial == *request;
        let slips = causes::slips_behind(chart, &render_request(request), environment, &first.diagnostics, |values| {
            trial.values = values;
            Ok(self.once(&trial)?.diagnostics)
        })?;
        let Some((slips, values)) = slips else { return if is_plain { Ok(first) } else { self.once(request) } };
        let mut mended = request.clone();
        mended.values = values;
        let mut result = self.once(&mended)?;
        causes::add_slips(&mut result.diagnostics, slips);
        Ok(result)
    }

    fn once(&mut self, request: &LintRequest) -> Result<LintResult> {
        if self.spent > self.most {
            let message =
                format!("the runs of this lint do too much work (limit work={})", self.most / MOST_RUNS_OF_WORK);
            return Ok(failed(Diagnostic::error(ErrorCode::LimitExceeded.as_str(), message)));
        }
        let mut spent = 0;
        let result = lint_once(self.chart, request, self.environment, &mut spent);
        self.spent = self.spent.saturating_add(spent);
        result
    }
}

/// The request without what is done only once for a chart.
fn plain(request: &LintRequest) -> LintRequest {
    let mut plain = request.clone();
    plain.with_subcharts = false;
    plain.all_branches = false;
    plain
}

/// Each finding once. One that only some files of values lead to names the first of them.
fn joined(runs: Vec<Vec<Diagnostic>>, names: &[&str]) -> Vec<Diagnostic> {
    let key = |it: &Diagnostic| (it.file.clone(), it.line, it.column, it.message.clone());
    let mut counts = FxHashMap::<_, usize>::default();
    for findings in &runs {
        findings
            .iter()
            .map(key)
            .collect::<FxHashSet<_>>()
            .into_iter()
            .for_each(|key| *counts.entry(key).or_default() += 1);
    }
    let mut all = Vec::new();
    for (findings, name) in runs.into_iter().zip(names) {
        for mut finding in findings {
            let Some(count) = counts.remove(&key(&finding)) else { continue };
            if count < names.len() && !finding.file.as_ref().is_some_and(|file| file.ends_with(name)) {
                let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
                finding.message += &format!(" (with {name}{others})");
            }
            all.push(finding);
        }
    }
    all
}
