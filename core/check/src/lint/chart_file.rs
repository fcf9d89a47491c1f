//! What `helm lint` asks of `Chart.yaml`, beyond what loading does.

use charthouse_chart::Chart;
use charthouse_model::{Diagnostic, Limits, Severity, abridged, nearest};
use charthouse_value::semver::satisfies;
use charthouse_value::yaml::{Outline, coerce_to_string, read_object};
use charthouse_value::{Heap, Value};
use rustc_hash::FxHashSet;

use super::addresses::{is_absolute_url, is_email, is_web_address};
use super::basics::utf8;
use super::findings::{Findings, suggest, with_severity};

const CODE: &str = "chart_metadata";
const CHART_KEYS: &str = "name home sources version description keywords maintainers icon apiVersion condition tags \
                          appVersion deprecated annotations kubeVersion dependencies type";
const MAINTAINER_KEYS: &str = "name email url";
const DEPENDENCY_KEYS: &str = "name version repository condition tags enabled import-values alias";

pub fn check(chart: &Chart, limits: Limits, looseness: Severity, findings: &mut Findings) {
    let heap = Heap::new(limits);
    let text = &chart.metadata_text[..];
    let name = format!("{}/Chart.yaml", chart.metadata.name);
    let mut file = ChartFile { name, text, outline: Outline::of_document(&heap, text), looseness, findings };
    file.check_subcharts(chart);
    file.check_ranges(chart, &heap);
    if chart.metadata.deprecated {
        let note = Diagnostic::warning("chart_deprecated", "this chart is deprecated");
        file.report(with_severity(note, Severity::Info), &["deprecated"]);
    }
    // A chart whose metadata came from the caller has no text to check.
    if let Ok(content @ Value::Map(_)) = read_object(&heap, text) {
        file.check_keys(content);
        file.check_versions(content, chart);
        file.check_addresses(content);
    }
}

/// Places a diagnostic at a key of a dependency, which an old chart declares in a file of their own.
pub fn at_dependency(chart: &Chart, heap: &Heap, index: usize, key: &str, diagnostic: Diagnostic) -> Diagnostic {
    let requirements = chart.files.iter().find(|file| file.path == "requirements.yaml");
    let (path, text) = requirements.map_or(("Chart.yaml", &chart.metadata_text), |file| (&file.path, &file.data));
    let name = format!("{}/{path}", chart.metadata.name);
    match Outline::of_document(heap, text).find(&["dependencies", &index.to_string(), key]) {
        Some(spot) => diagnostic.at(name, text, spot.value),
        None => diagnostic.in_file(name),
    }
}

struct ChartFile<'f, 'a> {
    name: String,
    text: &'a [u8],
    outline: Outline<'a>,
    /// Of what Helm loads, but a strict reader would refuse.
    looseness: Severity,
    findings: &'f mut Findings,
}

/// Helm finds a field whatever its case.
fn field<'a>(record: Value<'a>, name: &str) -> Option<Value<'a>> {
    let mut entries = record.as_table()?.iter();
    entries.rfind(|(key, _)| key.text.eq_ignore_ascii_case(name.as_bytes())).map(|(_, value)| value)
}

fn text(record: Value<'_>, name: &str) -> String {
    field(record, name).and_then(coerce_to_string).unwrap_or_default()
}

fn items<'a>(record: Value<'a>, name: &str) -> Vec<(String, Value<'a>)> {
    let Some(Value::List(list)) = field(record, name) else { return Vec::new() };
    list.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
}

impl ChartFile<'_, '_> {
    fn report(&mut self, diagnostic: Diagnostic, path: &[&str]) {
        self.findings.add(diagnostic, |diagnostic| {
            match (1..=path.len()).rev().find_map(|length| self.outline.find(&path[..length])) {
                Some(spot) => diagnostic.at(&self.name, self.text, spot.key),
                None => diagnostic.in_file(&self.name),
            }
        });
    }

    fn refuse(&mut self, path: &[&str], predicate: &str) {
        self.report(Diagnostic::error(CODE, format!("{} {predicate}", path.join("."))), path);
    }

    fn check_subcharts(&mut self, chart: &Chart) {
        let declared: FxHashSet<_> = chart.metadata.dependencies.iter().map(|dependency| &dependency.name).collect();
        for name in chart.subcharts.iter().map(|subchart| &subchart.metadata.name) {
            if !declared.contains(name) {
                let message = format!("charts/ holds {name}, which is not among the dependencies");
                self.report(Diagnostic::error("undeclared_dependency", message), &["dependencies"]);
            }
        }
    }

    /// Helm installs a chart of another version all the same, but without its alias and its imports.
    fn check_ranges(&mut self, chart: &Chart, heap: &Heap) {
        for (index, dependency) in chart.metadata.dependencies.iter().enumerate() {
            let named = chart.subcharts.iter().map(|it| &it.metadata).filter(|it| it.name == dependency.name);
            let range = &dependency.version;
            let fits = |version: &str| !heap.affords(20 + range.len() + version.len()) || satisfies(range, version);
            if heap.affords(chart.subcharts.len())
                && !range.is_empty()
                && let Some(held) = named.clone().next()
                && !named.clone().any(|it| fits(&it.version))
            {
                let [name, version, range] = [&held.name, &held.version, range].map(|text| abridged(text));
                let message = format!("charts/ holds {name} {version}, which is not in the range {range}");
                let warning = Diagnostic::warning("dependency_version", message);
                let warning = warning.with_help("fetch the right one with `charthouse dependency update`");
                self.findings.add(warning, |warning| at_dependency(chart, heap, index, "version", warning));
            }
        }
    }

    fn check_keys(&mut self, content: Value<'_>) {
        self.check_record(content, &[], CHART_KEYS);
        for (list, known) in [("maintainers", MAINTAINER_KEYS), ("dependencies", DEPENDENCY_KEYS)] {
            for (index, item) in items(content, list) {
                self.check_record(item, &[list, &index], known);
            }
        }
        for key in self.outline.repeated_keys() {
            let warning = Diagnostic::warning("duplicate_key", format!("`{}` is set twice; the last counts", key.name));
            self.findings.add(with_severity(warning, self.looseness), |diagnostic| {
                diagnostic.at(&self.name, self.text, key.offset)
            });
        }
    }

    fn check_record(&mut self, record: Value<'_>, path: &[&str], known: &str) {
        for key in record.as_table().into_iter().flat_map(|table| table.iter()).map(|(key, _)| utf8(key.text)) {
            if !known.split(' ').any(|name| name.eq_ignore_ascii_case(key)) {
                let warning = Diagnostic::warning(CODE, format!("Helm does not know the key `{key}`"));
                self.report(
                    suggest(with_severity(warning, self.looseness), nearest(key, known.split(' '))),
                    &[path, &[key]].concat(),
                );
            }
        }
    }

    fn check_versions(&mut self, content: Value<'_>, chart: &Chart) {
        let api_version = text(content, "apiVersion");
        if !matches!(api_version.as_str(), "v1" | "v2") {
            self.refuse(&["apiVersion"], "is required, and must be v1 or v2");
        }
        let uses =
            [("type", !text(content, "type").is_empty()), ("dependencies", !items(content, "dependencies").is_empty())];
        for (key, _) in uses.into_iter().filter(|&(_, is_used)| is_used && api_version != "v2") {
            self.refuse(&[key], "needs apiVersion v2");
        }
        for key in ["version", "appVersion"] {
            if content.as_table().and_then(|table| table.get(key)).is_some_and(|value| value.as_str().is_none()) {
                self.refuse(&[key], "must be a string; quote it");
            }
        }
        let version = &chart.metadata.version;
        if !satisfies(">0.0.0-0", version) {
            self.refuse(&["version"], "must be above 0.0.0-0");
        } else if !is_strict_version(version) {
            let message = "version should be three numbers without a v or leading zeros, such as 1.2.0";
            self.report(with_severity(Diagnostic::warning(CODE, message), self.looseness), &["version"]);
        }
    }

    fn check_addresses(&mut self, content: Value<'_>) {
        let fails = |record, key, is_valid: fn(&str) -> bool| {
            let address = text(record, key);
            !address.is_empty() && !is_valid(&address)
        };
        for (index, maintainer) in items(content, "maintainers") {
            if text(maintainer, "name").is_empty() {
                self.refuse(&["maintainers", &index], "needs a name");
            }
            if fails(maintainer, "email", is_email) {
                self.refuse(&["maintainers", &index, "email"], "is not an email address");
            }
            if fails(maintainer, "url", is_web_address) {
                self.refuse(&["maintainers", &index, "url"], "is not a URL");
            }
        }
        for (index, source) in items(content, "sources") {
            if !coerce_to_string(source).is_some_and(|url| is_absolute_url(&url)) {
                self.refuse(&["sources", &index], "is not a URL with a scheme");
            }
        }
        if fails(content, "icon", is_absolute_url) {
            self.refuse(&["icon"], "is not a URL with a scheme");
        }
    }
}

/// Loading has checked the rest of the syntax.
fn is_strict_version(version: &str) -> bool {
    let version = version.split('+').next().unwrap_or_default();
    let (numbers, prerelease) = version.split_once('-').unwrap_or((version, ""));
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_padded = |part: &str| is_number(part) && part.len() > 1 && part.starts_with('0');
    numbers.split('.').count() == 3
        && numbers.split('.').all(is_number)
        && !numbers.split('.').chain(prerelease.split('.')).any(is_padded)
}
