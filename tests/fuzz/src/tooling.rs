//! What a chart's author writes for lint and for unit tests.

use charthouse::unittest::{ReportFormat, UnitTestRequest};
use charthouse::{Chart, ErrorCode, LintRequest, Result};
use serde_json::json;

use crate::sandbox::{CHART_YAML, Offline, chart, limits, load_options, parts};

const MANIFEST: &[u8] = b"apiVersion: v1
kind: Pod
metadata: {name: {{ .Release.Name }}, labels: {a.b/c: '1'}}
spec: {containers: [{name: a, ports: [{containerPort: 80}]}, {name: b}], values: {{ toJson .Values }} }
{{- if not .Values.a }}{{ fail .Values.b }}{{ end }}";

/// Between zero bytes: a template, `values.yaml`, the settings of lint, a schema, and a Jinja template. Any may hold
/// silencing comments. The search for all branches runs too.
pub fn lint(input: &[u8]) {
    let [template, values, settings, schema, jinja] = parts(input);
    let optional = [
        ("templates/t.yaml", template),
        ("values.yaml", values),
        (".charthouse-lint.yaml", settings),
        ("values.schema.json", schema),
        ("templates/u.yaml.j2", jinja),
    ];
    let files = optional.into_iter().filter(|(_, text)| !text.is_empty()).chain([("Chart.yaml", CHART_YAML)]);
    let Ok(chart) = Chart::from_files_with(files, &load_options()) else { return };
    let mut request = LintRequest::default();
    request.limits = limits();
    request.all_branches = true;
    request.branch_budget = 300_000;
    assert_no_fault(chart.lint_with(&request, &Offline));
}

/// A suite and, after a zero byte, its snapshots. A single line is the path of an assertion instead.
pub fn suites(input: &[u8]) {
    let [suite, snapshots] = parts(input);
    let by_path = (!suite.contains(&b'\n')).then(|| {
        let assertion = json!({"equal": {"path": String::from_utf8_lossy(suite), "value": 1}});
        json!({"tests": [{"asserts": [assertion]}]}).to_string().into_bytes()
    });
    let files = [
        ("templates/t.yaml", MANIFEST),
        ("tests/a_test.yaml", by_path.as_deref().unwrap_or(suite)),
        ("tests/__snapshot__/a_test.yaml.snap", snapshots),
    ];
    let mut request = UnitTestRequest::default();
    request.limits = limits();
    request.coverage = true;
    request.reports = vec![ReportFormat::Junit, ReportFormat::Lcov];
    assert_no_fault(chart(&files).and_then(|chart| chart.unit_test_with(&request, &Offline)));
}

fn assert_no_fault<T>(result: Result<T>) {
    if let Err(error) = result {
        assert_ne!(error.code, ErrorCode::Internal, "{error}");
    }
}
