//! The templates that fail in a render.

use charthouse_model::{Diagnostic, ErrorCode, Severity};
use charthouse_template::Forgiven;

use super::basics::Run;
use super::completeness::{Completeness, completeness};
use super::findings::{Findings, with_listed_code, with_severity};
use super::values;

pub fn report(run: Run<'_, '_>, findings: &mut Findings) {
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
