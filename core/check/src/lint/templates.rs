//! The files of `templates/`, and how they fail.

use charthouse_chart::{Chart, JINJA_HELP};
use charthouse_model::{Diagnostic, Dialect, ErrorCode, Severity};
use charthouse_template::{Forgiven, Trail};
use memchr::memmem;

use super::findings::{Findings, with_listed_code, with_severity};
use super::{Run, layout_severity, values};

const HOOK: &[u8] = b"helm.sh/hook";

pub fn check_files(chart: &Chart, dialect: &Dialect, findings: &mut Findings) {
    let in_chart = |path: &str| format!("{}/{path}", chart.metadata.name);
    for file in chart.files.iter().filter(|file| matches!(file.path.as_str(), "templates" | "crds")) {
        let new = if dialect.lints_all_manifests { Diagnostic::error } else { Diagnostic::warning };
        findings.extend([new("invalid_chart", "this must be a folder").in_file(in_chart(&file.path))]);
    }
    if chart.template_files().next().is_none() {
        let warning = Diagnostic::warning("no_templates", "the chart has no templates").in_file(in_chart("templates"));
        findings.extend([with_severity(warning, layout_severity(dialect))]);
    }
    for file in chart.template_files().filter(|_| dialect.lints_helm_2_remnants) {
        check_remnants(&in_chart(&file.path), &file.data, findings);
    }
    let has_jinja = chart.metadata.annotations.get("charthouse/jinja").is_some_and(|value| value == "true");
    for path in chart.template_files().map(|file| &file.path) {
        let is_known = [".yaml", ".yml", ".tpl", ".txt"].iter().any(|extension| path.ends_with(extension));
        if !(is_known || (has_jinja && path.ends_with(".j2"))) {
            let message = "a template's name must end in .yaml, .yml, .tpl or .txt";
            let mut error = Diagnostic::error("template_extension", message).in_file(in_chart(path));
            error.help = path.ends_with(".j2").then(|| JINJA_HELP.to_owned());
            findings.extend([error]);
        }
    }
}

/// Helm searches the text, so it finds these in comments too, and in branches that are not taken.
fn check_remnants(path: &str, source: &[u8], findings: &mut Findings) {
    if let Some(offset) = memmem::find(source, b".Release.Time") {
        let error = Diagnostic::error("removed_feature", "Helm 3 has no .Release.Time").with_help("use `now`");
        findings.add(error, |error| error.at(path, source, offset));
    }
    let installs_crds = |&offset: &usize| {
        let rest = &source[offset + HOOK.len()..];
        let value = rest.strip_prefix(b":").or_else(|| rest.strip_prefix(b"\":")).unwrap_or_default();
        value.first().is_some_and(u8::is_ascii_whitespace) && value.trim_ascii_start().starts_with(b"crd-install")
    };
    if let Some(offset) = memmem::find_iter(source, HOOK).find(installs_crds) {
        let warning = Diagnostic::warning("removed_feature", "Helm 3 has no hook crd-install");
        findings.add(warning.with_help("put the definitions in crds/"), |warning| warning.at(path, source, offset));
    }
}

pub fn report_failures(run: Run<'_, '_>, findings: &mut Findings) {
    // These stop an install, but `helm lint` passes them: they are about the chart's surroundings.
    let is_tolerated = |code: &str| matches!(code, "missing_dependency" | "incompatible_kube_version");
    findings.extend(run.diagnostics.iter().cloned().map(|diagnostic| {
        let diagnostic = with_listed_code(diagnostic, ErrorCode::InvalidSchema);
        if is_tolerated(&diagnostic.code) { with_severity(diagnostic, Severity::Warning) } else { diagnostic }
    }));
    for Forgiven { fault, trail, reads } in run.trace.forgiven() {
        let error = Diagnostic::error(fault.code().as_str(), fault.message());
        let diagnostic = match fault.code() {
            // A chart may well need values that only its user can give, so `helm lint` passes this too.
            ErrorCode::ChartRefused => with_severity(error, Severity::Warning),
            _ => error,
        };
        findings.add(diagnostic, |diagnostic| values::explain_nil(run, diagnostic, trail, reads));
    }
    let lost_definitions = run.failures.iter().any(|(path, error)| {
        error.code == ErrorCode::TemplateSyntax && path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
    });
    for (path, error) in &run.failures {
        let follows_another = lost_definitions || completeness(run, path) == Completeness::ReadFromNil;
        if !(follows_another && error.code == ErrorCode::TemplateExecution) {
            let diagnostics = error.clone().into_diagnostics().into_iter();
            findings.extend(diagnostics.map(|diagnostic| with_listed_code(diagnostic, ErrorCode::TemplateExecution)));
        }
    }
}

/// Whether a template's output has gaps, which are the sign of a fault that is already reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    Complete,
    Refused,
    ReadFromNil,
}

pub fn completeness(run: Run<'_, '_>, template: &str) -> Completeness {
    let outermost = |trail: &Trail<'_>| trail.calls.last().map_or(trail.place, |call| call.0).file == Some(template);
    let own = run.trace.forgiven().iter().filter(|forgiven| outermost(&forgiven.trail));
    let gaps = own.map(|forgiven| match forgiven.fault.code() {
        ErrorCode::ChartRefused => Completeness::Refused,
        _ => Completeness::ReadFromNil,
    });
    gaps.max().unwrap_or(Completeness::Complete)
}
