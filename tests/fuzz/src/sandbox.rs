//! Small charts, rendered under limits that keep each run short.

use charthouse::{Chart, ErrorCode, Host, Limits, LintRequest, LoadOptions, RenderRequest, Result, Values};

pub const CHART_YAML: &[u8] = b"{apiVersion: v2, name: fuzz, version: 1.0.0, annotations: {charthouse/jinja: 'true'}}";
const VALUES_YAML: &[u8] = b"{a: 1, b: text, list: [1, {c: null}], map: {d: true, e: {}}}";

/// A host with no world outside.
pub struct Offline;

impl Host for Offline {
    fn now(&self) -> i128 {
        0
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        bytes.fill(7);
        Ok(())
    }
}

pub fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.work = 30_000;
    limits.alias_nodes = 10_000;
    limits.template_depth = 2_000;
    limits.memory = 4 << 20;
    limits.output_size = 1 << 18;
    limits.chart_size = 1 << 20;
    limits
}

pub fn load_options() -> LoadOptions {
    let mut options = LoadOptions::default();
    options.limits = limits();
    options
}

pub fn chart(files: &[(&str, &[u8])]) -> Result<Chart> {
    let fixed = [("Chart.yaml", CHART_YAML), ("values.yaml", VALUES_YAML)];
    Chart::from_files_with(fixed.iter().chain(files).copied(), &load_options())
}

fn request(values: Vec<Values>) -> RenderRequest {
    let mut request = RenderRequest::default();
    request.values = values;
    request.seed = Some(1);
    request.limits = limits();
    request
}

pub fn render(chart: &Chart, values: Vec<Values>) {
    render_with_work(chart, values, limits().work);
}

pub fn render_with_work(chart: &Chart, values: Vec<Values>, work: u64) {
    let mut request = request(values);
    request.limits.work = work;
    if let Err(error) = chart.render_with(&request, &Offline).and_then(|rendered| rendered.to_result()) {
        assert_ne!(error.code, ErrorCode::Internal, "{error}");
        assert!(!error.message.ends_with("broken promise"), "{error}");
    }
}

/// Renders, and then does all that traces a render.
pub fn examine(chart: &Chart) {
    render(chart, Vec::new());
    let _ = chart.source_map_with(&request(Vec::new()), &Offline);
    let mut lint = LintRequest::default();
    lint.limits = limits();
    let _ = chart.lint_with(&lint, &Offline);
}

/// The parts of an input between its zero bytes. The last has the rest, and those that it lacks are empty.
pub fn parts<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let mut parts = input.splitn(N, |&byte| byte == 0);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}
