//! One mistake can fail many templates. These are reported as that one mistake.

use charthouse_chart::{Chart, Environment, slips};
use charthouse_model::{Diagnostic, Related, RenderRequest, Result, Severity, Values};
use serde_json::{Map, Value as Json};

/// A value that is no map where the chart has one.
struct Suspect {
    path: Vec<String>,
    diagnostic: Diagnostic,
}

fn errors(findings: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    findings.iter().filter(|finding| finding.severity == Severity::Error)
}

fn is_same_line(first: &Diagnostic, second: &Diagnostic) -> bool {
    (&first.file, first.line) == (&second.file, second.line)
}

/// The errors of `findings` that `others` lacks.
fn beyond<'f>(findings: &'f [Diagnostic], others: &'f [Diagnostic]) -> impl Iterator<Item = &'f Diagnostic> {
    errors(findings)
        .filter(|error| !errors(others).any(|other| is_same_line(error, other) && error.message == other.message))
}

/// The values with an empty map, which takes all of the defaults, in the place of each suspect.
fn mended<'s>(request: &RenderRequest, suspects: impl Iterator<Item = &'s Suspect>) -> Vec<Values> {
    let mut layers = request.values.clone();
    for suspect in suspects {
        let nest = |inner, key: &String| Map::from_iter([(key.clone(), Json::Object(inner))]);
        layers.push(Values::Map(suspect.path.iter().rev().fold(Map::new(), nest)));
    }
    layers
}

/// The slips in the values that cause errors among `findings`, each as one error, and the values without them.
/// `lint` gives the findings with other values.
pub fn slips_behind(
    chart: &Chart,
    request: &RenderRequest,
    environment: Environment<'_>,
    findings: &[Diagnostic],
    mut lint: impl FnMut(Vec<Values>) -> Result<Vec<Diagnostic>>,
) -> Result<Option<(Vec<Diagnostic>, Vec<Values>)>> {
    let is_spent = |findings: &[Diagnostic]| findings.iter().any(|finding| finding.code == "limit_exceeded");
    if errors(findings).next().is_none() || is_spent(findings) {
        return Ok(None);
    }
    let own = |slip: charthouse_chart::Slip<'_>| Suspect {
        path: slip.path.into_iter().map(str::to_owned).collect(),
        diagnostic: slip.diagnostic,
    };
    let suspects: Vec<_> =
        slips(chart, request, environment, |all| all.into_iter().map(own).collect()).unwrap_or_default();
    if suspects.is_empty() {
        return Ok(None);
    }
    let without_any = lint(mended(request, suspects.iter()))?;
    if is_spent(&without_any) || beyond(findings, &without_any).next().is_none() {
        return Ok(None);
    }
    let mut culprits = Vec::new();
    let mut reports = Vec::new();
    for suspect in &suspects {
        let others = suspects.iter().filter(|other| !std::ptr::eq(*other, suspect));
        let with_it = if suspects.len() == 1 { findings.to_vec() } else { lint(mended(request, others))? };
        let caused: Vec<_> = beyond(&with_it, &without_any).collect();
        match caused[..] {
            _ if is_spent(&with_it) => return Ok(None),
            [] => {}
            // A schema or an object has said as much, and more exactly.
            [only] if is_same_line(only, &suspect.diagnostic) && suspect.diagnostic.help.is_none() => {}
            [first, ..] => {
                let mut report = suspect.diagnostic.clone();
                report.related.extend(Related::of(first.clone()).filter(|_| !is_same_line(first, &suspect.diagnostic)));
                reports.push(report);
                culprits.push(suspect);
            }
        }
    }
    Ok((!reports.is_empty()).then(|| (reports, mended(request, culprits.into_iter()))))
}

/// Adds the slips to the findings of the request without them, less the warnings that say the same.
pub fn add_slips(findings: &mut Vec<Diagnostic>, slips: Vec<Diagnostic>) {
    findings.retain(|finding| {
        let is_explained = |slip: &Diagnostic| match &finding.code[..] {
            "values_conflict" => finding.line.is_none() || is_same_line(finding, slip),
            // The key that has slipped out of the map.
            "unused_value" | "unknown_field" | "schema_violation" => {
                slip.help.is_some() && finding.file == slip.file && finding.line == slip.line.map(|line| line + 1)
            }
            _ => false,
        };
        !slips.iter().any(is_explained)
    });
    findings.extend(slips);
}

/// Templates that fail for want of a dependency's helpers or values say nothing that its absence does not.
pub fn blame_missing_dependencies(findings: &mut Vec<Diagnostic>) {
    let is_missing = |finding: &Diagnostic| finding.code == "missing_dependency";
    let files =
        findings.iter().filter(|it| is_missing(it)).filter_map(|it| it.file.as_ref()?.strip_suffix("Chart.yaml"));
    let mut folders: Vec<String> = files.map(str::to_owned).collect();
    folders.dedup();
    for folder in folders {
        // A subchart that is linted by itself speaks only for its own files.
        let is_root = folder.matches('/').count() == 1;
        let is_within = |it: &Diagnostic| is_root || it.file.as_ref().is_some_and(|file| file.starts_with(&folder));
        if errors(findings).any(|error| error.code == "template_execution" && is_within(error)) {
            findings.retain(|it| is_missing(it) || !is_within(it));
            findings.iter_mut().filter(|it| is_within(it)).for_each(|it| it.severity = Severity::Error);
        } else {
            findings.retain(|it| it.code != "unknown_helper" || !is_within(it));
        }
    }
}
