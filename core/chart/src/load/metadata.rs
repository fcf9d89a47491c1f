//! `Chart.yaml`, `requirements.yaml` and their lock files.

use bytes::Bytes;
use charthouse_model::{Dependency, Diagnostic, Error, ErrorCode, Maintainer, Metadata, Result};
use charthouse_value::format::is_print;
use charthouse_value::semver::is_version;
use charthouse_value::{Heap, Value, yaml};
use rustc_hash::FxHashSet;

use super::record::{Decoded, FieldError, Record, boolean, list_of, string, string_map};
use crate::chart::{Chart, File};
use crate::values::yaml_error;

/// As of a folder on most systems. The path of every file of a render repeats it.
const LONGEST_NAME: usize = 255;
const NAME_IS_TOO_LONG: &str = "is longer than 255 bytes";

/// A chart that has only its metadata so far.
pub fn read(heap: &Heap, files: &[File], folder: &str, given: Option<&Metadata>) -> Result<Chart> {
    let mut chart = Chart::default();
    let named = |name: &'static str| files.iter().filter(move |file| file.path == name);
    if let Some(given) = given {
        chart.metadata = given.clone();
        chart.declares_dependencies = !given.dependencies.is_empty();
        chart.declares_annotations = !given.annotations.is_empty();
    } else if named("Chart.yaml").next().is_none() {
        let place = |diagnostic: Diagnostic| if folder.is_empty() { diagnostic } else { diagnostic.in_file(folder) };
        let near_misses = files.iter().map(|file| &file.path).filter(|path| {
            let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
            matches!(name.as_str(), "chart.yaml" | "chart.yml" | "chart.yaml.txt") && !path.starts_with("charts/")
        });
        let hint = near_misses.min_by_key(|path| path.len()).map(|path| {
            let place = if path.contains('/') { "deeper down" } else { "instead" };
            format!("; there is {path:?} {place}")
        });
        let message = format!("Chart.yaml is missing{}", hint.unwrap_or_default());
        return Err(Error::located(ErrorCode::InvalidChart, message, place));
    }
    for file in named("Chart.yaml") {
        decode(heap, file, folder, |record| fill_metadata(heap, record, &mut chart))?;
        chart.metadata_text = file.data.clone();
    }
    if chart.metadata.api_version.is_empty() {
        chart.metadata.api_version = "v1".into();
    }
    let folder = if folder.is_empty() { chart.metadata.name.clone() } else { folder.to_owned() };
    for file in named("requirements.yaml") {
        decode(heap, file, &folder, |record| fill_metadata(heap, record, &mut chart))?;
    }
    for file in named("Chart.lock").chain(named("requirements.lock")) {
        decode(heap, file, &folder, |record| check_lock(heap, record))?;
    }
    // The heap holds an aliased string once, and the metadata holds every copy.
    if [&chart.metadata_text].into_iter().chain(named("requirements.yaml").map(|file| &file.data)).any(has_alias) {
        heap.account(serde_json::to_vec(&chart.metadata).map_or(0, |json| json.len()));
    }
    sanitize(&mut chart.metadata);
    validate(&chart.metadata)
        .map_err(|error| field_error(heap, error, &path_in(&folder, "Chart.yaml"), &chart.metadata_text))?;
    Ok(chart)
}

fn has_alias(text: &Bytes) -> bool {
    text.contains(&b'*') && text.contains(&b'&')
}

/// An error at a key of a chart's `Chart.yaml`.
pub fn fault_at(chart: &Chart, folder: &str, path: &[&str], code: ErrorCode, message: String) -> Error {
    Error::located(code, message, |diagnostic| {
        place(&Heap::default(), diagnostic, &path_in(folder, "Chart.yaml"), &chart.metadata_text, path)
    })
}

fn path_in(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

fn place(heap: &Heap, diagnostic: Diagnostic, file: &str, text: &[u8], path: &[&str]) -> Diagnostic {
    match (1..=path.len()).rev().find_map(|length| yaml::locate(heap, text, &path[..length])) {
        Some(offset) => diagnostic.at(file, text, offset),
        None => diagnostic.in_file(file),
    }
}

fn field_error(heap: &Heap, error: FieldError, file: &str, text: &[u8]) -> Error {
    let path: Vec<&str> = error.path.iter().map(String::as_str).collect();
    let subject = if path.is_empty() { "the file".to_owned() } else { path.join(".") };
    Error::located(ErrorCode::InvalidChart, format!("{subject} {}", error.message), |diagnostic| {
        place(heap, diagnostic, file, text, &path)
    })
}

fn decode<'a>(
    heap: &'a Heap,
    file: &'a File,
    folder: &str,
    fill: impl FnOnce(Record<'a>) -> Decoded<()>,
) -> Result<()> {
    let name = || path_in(folder, &file.path);
    let value = yaml::read_object(heap, &file.data)
        .map_err(|error| yaml_error(error, ErrorCode::InvalidChart, name(), &file.data))?;
    if value.is_nil() {
        return Ok(());
    }
    Record::new(value).and_then(fill).map_err(|error| field_error(heap, error, &name(), &file.data))
}

fn fill_metadata<'a>(heap: &'a Heap, record: Record<'a>, chart: &mut Chart) -> Decoded<()> {
    let metadata = &mut chart.metadata;
    record.fill_strings([
        ("name", &mut metadata.name),
        ("home", &mut metadata.home),
        ("version", &mut metadata.version),
        ("description", &mut metadata.description),
        ("icon", &mut metadata.icon),
        ("apiVersion", &mut metadata.api_version),
        ("condition", &mut metadata.condition),
        ("tags", &mut metadata.tags),
        ("appVersion", &mut metadata.app_version),
        ("kubeVersion", &mut metadata.kube_version),
        ("type", &mut metadata.chart_type),
    ])?;
    chart.declares_sources |= record.fill("sources", &mut metadata.sources, list_of(string))?;
    chart.declares_keywords |= record.fill("keywords", &mut metadata.keywords, list_of(string))?;
    chart.declares_maintainers |= record.fill("maintainers", &mut metadata.maintainers, list_of(maintainer))?;
    record.fill("deprecated", &mut metadata.deprecated, boolean)?;
    chart.declares_annotations |= record.fill("annotations", &mut metadata.annotations, string_map)?;
    chart.declares_dependencies |=
        record.fill("dependencies", &mut metadata.dependencies, list_of(|value| dependency(heap, value)))?;
    Ok(())
}

fn maintainer(value: Value<'_>) -> Decoded<Maintainer> {
    let mut maintainer = Maintainer::default();
    let Maintainer { name, email, url, .. } = &mut maintainer;
    Record::new(value)?.fill_strings([("name", name), ("email", email), ("url", url)])?;
    Ok(maintainer)
}

fn dependency(heap: &Heap, value: Value<'_>) -> Decoded<Dependency> {
    let (record, mut dependency) = (Record::new(value)?, Dependency::default());
    record.fill_strings([
        ("name", &mut dependency.name),
        ("version", &mut dependency.version),
        ("repository", &mut dependency.repository),
        ("condition", &mut dependency.condition),
        ("alias", &mut dependency.alias),
    ])?;
    record.fill("tags", &mut dependency.tags, list_of(string))?;
    record.fill("enabled", &mut dependency.enabled, boolean)?;
    let anything = |value: Value<'_>| value.to_json(heap).map_err(|fault| FieldError::new(&[], fault.message()));
    record.fill("import-values", &mut dependency.import_values, list_of(anything))?;
    Ok(dependency)
}

/// A render does not use the lock, but Helm refuses a chart whose lock it cannot read.
fn check_lock(heap: &Heap, record: Record<'_>) -> Decoded<()> {
    let is_time = |text: &str| text.as_bytes().get(10) == Some(&b'T') && text.parse::<jiff::Timestamp>().is_ok();
    record.fill("generated", &mut (), |value| {
        string(value)
            .ok()
            .filter(|text| is_time(text))
            .map(drop)
            .ok_or_else(|| FieldError::new(&[], "must be an RFC 3339 time"))
    })?;
    record.fill("digest", &mut String::new(), string)?;
    let entry = |value: Value<'_>| if value.is_nil() { Ok(()) } else { dependency(heap, value).map(drop) };
    record.fill("dependencies", &mut Vec::new(), list_of(entry)).map(drop)
}

/// Helm turns each whitespace character into a space, and drops what is not printable.
fn sanitize(metadata: &mut Metadata) {
    let Metadata { name, description, home, icon, condition, tags, app_version, kube_version, .. } = metadata;
    let maintainers =
        metadata.maintainers.iter_mut().flat_map(|Maintainer { name, email, url, .. }| [name, email, url]);
    let dependencies = metadata.dependencies.iter_mut().flat_map(
        |Dependency { name, version, repository, condition, tags, .. }| {
            [name, version, repository, condition].into_iter().chain(tags)
        },
    );
    let fields = [name, description, home, icon, condition, tags, app_version, kube_version].into_iter();
    for text in fields.chain(&mut metadata.sources).chain(&mut metadata.keywords).chain(maintainers).chain(dependencies)
    {
        if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            *text = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).filter(|&c| is_print(c)).collect();
        }
    }
}

fn validate(metadata: &Metadata) -> Decoded<()> {
    let refuse = |key, message| Err(FieldError::new(&[key], message));
    match (metadata.name.as_str(), metadata.version.as_str()) {
        ("", _) => return refuse("name", "is required"),
        (name, _) if name.contains('/') || name == "." || name == ".." => return refuse("name", "cannot be a path"),
        // As in Helm, what counts as a path is up to the system.
        (name, _) if cfg!(windows) && name.contains(['\\', ':']) => return refuse("name", "cannot be a path"),
        (name, _) if name.len() > LONGEST_NAME => return refuse("name", NAME_IS_TOO_LONG),
        (_, "") => return refuse("version", "is required"),
        (_, version) if !is_version(version) => return refuse("version", "must be a semantic version, such as 1.2.3"),
        _ => {}
    }
    if !matches!(metadata.chart_type.as_str(), "" | "application" | "library") {
        return refuse("type", "must be application or library");
    }
    let mut names = FxHashSet::default();
    for (index, Dependency { name, alias, .. }) in metadata.dependencies.iter().enumerate() {
        let error = if !alias.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')) {
            FieldError::new(&["alias"], "may hold only letters, digits, _ and -")
        } else if alias.len() > LONGEST_NAME {
            FieldError::new(&["alias"], NAME_IS_TOO_LONG)
        } else if !names.insert(if alias.is_empty() { name } else { alias }) {
            FieldError::new(&[], "has the name or alias of an earlier dependency")
        } else {
            continue;
        };
        return Err(error.below(index).below("dependencies"));
    }
    Ok(())
}
