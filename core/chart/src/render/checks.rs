//! What Helm checks of a request and a chart before it renders.

use charthouse_model::{Diagnostic, Error, ErrorCode, RenderRequest, Result, abridged};
use charthouse_value::Heap;
use charthouse_value::semver::satisfies;

use crate::chart::Chart;
use crate::load::fault_at;

const LONGEST_RELEASE_NAME: usize = 53;

/// 2025-01-01T00:00:00Z, in nanoseconds.
const TIME_OF_SEEDED_RENDERS: i128 = 1_735_689_600_000_000_000;

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}

pub fn is_release_name(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    name.len() <= LONGEST_RELEASE_NAME && name.split('.').all(is_label)
}

pub fn release_name(name: &str) -> Result<()> {
    if is_release_name(name) {
        return Ok(());
    }
    Err(invalid(format!(
        "invalid release name {name:?}: it may have up to {LONGEST_RELEASE_NAME} lower-case letters, digits, - and ., \
         and must start and end with a letter or digit"
    )))
}

pub fn fixed_time(request: &RenderRequest) -> Result<Option<i128>> {
    let Some(text) = &request.now else { return Ok(request.seed.map(|_| TIME_OF_SEEDED_RENDERS)) };
    let time = text.parse::<jiff::Timestamp>();
    let time = time.map_err(|_| invalid(format!("invalid time {text:?}: write it as 2025-01-31T12:00:00Z")))?;
    Ok(Some(time.as_nanosecond()))
}

pub fn installable(chart: &Chart) -> Result<()> {
    let metadata = &chart.metadata;
    if chart.is_library() {
        let message = "library charts are not installable".to_owned();
        return Err(fault_at(chart, &metadata.name, &["type"], ErrorCode::InvalidChart, message));
    }
    has_dependencies(chart)
}

pub fn has_dependencies(chart: &Chart) -> Result<()> {
    let metadata = &chart.metadata;
    let is_missing = |name: &str| chart.subcharts.iter().all(|subchart| subchart.metadata.name != name);
    let missing = metadata.dependencies.iter().enumerate().filter(|(_, dependency)| is_missing(&dependency.name));
    let names: Vec<&str> = missing.clone().take(20).map(|(_, dependency)| abridged(&dependency.name)).collect();
    let diagnostics = missing.take(20).flat_map(|(index, dependency)| {
        let message = format!("the dependency {} is missing from charts/", dependency.name);
        let path = ["dependencies", &index.to_string()];
        fault_at(chart, &metadata.name, &path, ErrorCode::MissingDependency, message).diagnostics
    });
    let diagnostics: Vec<_> =
        diagnostics.map(|diagnostic| diagnostic.with_help("fetch it with `charthouse dependency build`")).collect();
    if diagnostics.is_empty() {
        Ok(())
    } else {
        // Argo CD builds dependencies when it sees these words of Helm's.
        let mut error = Error::from_diagnostics(ErrorCode::MissingDependency, diagnostics);
        error.message = format!("found in Chart.yaml, but missing in charts/ directory: {}", names.join(", "));
        Err(error)
    }
}

pub fn warnings(chart: &Chart, request: &RenderRequest) -> impl Iterator<Item = Diagnostic> {
    let seeded = "with a seed, generated passwords and keys are predictable; do not install this output";
    let deprecated =
        chart.metadata.deprecated.then(|| Diagnostic::warning("chart_deprecated", "this chart is deprecated"));
    deprecated.into_iter().chain(request.seed.map(|_| Diagnostic::warning("predictable_secrets", seeded)))
}

#[derive(Clone, Copy)]
pub struct KubeVersion<'a> {
    /// As given, with a `v` before it.
    pub full: &'a str,
    /// Without what follows the numbers.
    pub normalized: &'a str,
    /// The major and minor version, if a cluster gave them.
    pub discovered: Option<[&'a str; 2]>,
}

impl<'a> KubeVersion<'a> {
    pub fn of(heap: &'a Heap, request: &RenderRequest) -> Result<Self> {
        let default = format!("v1.{}.0", request.helm_version.dialect().kube_minor_version);
        let text = request.kube_version.as_deref().filter(|text| !text.is_empty()).unwrap_or(&default);
        let numbers = leading_numbers(text)
            .ok_or_else(|| invalid(format!("invalid Kubernetes version {text:?}: write it as 1.34 or v1.34.0")))?;
        let full = format!("v{}", text.strip_prefix('v').unwrap_or(text));
        Ok(Self { full: heap.str(&full), normalized: heap.str(&format!("v{}", numbers.join("."))), discovered: None })
    }

    pub fn major_and_minor(self) -> [&'a str; 2] {
        let mut numbers = self.normalized.trim_start_matches('v').split('.');
        self.discovered.unwrap_or_else(|| std::array::from_fn(|_| numbers.next().unwrap_or_default()))
    }

    pub fn check(self, chart: &Chart) -> Result<()> {
        let range = &chart.metadata.kube_version;
        if range.is_empty() || satisfies(range, self.normalized) {
            return Ok(());
        }
        let message = format!("the chart requires kubeVersion {range}, which Kubernetes {} does not meet", self.full);
        Err(fault_at(chart, &chart.metadata.name, &["kubeVersion"], ErrorCode::IncompatibleKubeVersion, message))
    }
}

/// Two or more numbers with dots between them. Anything may follow.
fn leading_numbers(text: &str) -> Option<Vec<String>> {
    let text = text.trim_ascii_start();
    let text = text.strip_prefix('v').unwrap_or(text);
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let parts = text[..end].split('.').take_while(|part| !part.is_empty());
    let numbers: Vec<String> = parts.map(|part| Some(part.parse::<u64>().ok()?.to_string())).collect::<Option<_>>()?;
    (numbers.len() >= 2 && text.starts_with(&format!("{}.", numbers[0])) && !text.contains('\n')).then_some(numbers)
}
