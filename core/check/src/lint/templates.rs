//! What `helm lint` asks of the files of `templates/`.

use charthouse_chart::{Chart, JINJA_HELP};
use charthouse_model::{Diagnostic, Dialect, Severity};
use memchr::memmem;

use super::findings::{Findings, with_severity};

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

/// Of a flaw in a chart's layout that only some versions of `helm lint` warn of, and so fail with `--strict`.
pub fn layout_severity(dialect: &Dialect) -> Severity {
    if dialect.lints_layout_strictly { Severity::Warning } else { Severity::Info }
}
