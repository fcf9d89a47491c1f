//! A chart's `.charthouse-lint.yaml`, which holds what flags would.

use charthouse_chart::parse_objects;
use charthouse_model::{Diagnostic, Error, ErrorCode, IpFamily, LintRequest, Result, SchemaSource, Values, nearest};
use charthouse_value::yaml::{Outline, coerce_to_string, read_object};
use charthouse_value::{Heap, Value};
use serde_json::Value as Json;

use super::crd_folders::definitions;
use super::files::{Files, as_text};
use crate::lint::basics::utf8;
use crate::lint::findings::{Findings, check_codes, suggest};

const FILE: &str = ".charthouse-lint.yaml";
const CODE: &str = "invalid_settings";
const KEYS: &str = "strict quiet with-subcharts skip-schema-validation ci-values name namespace kube-version \
    helm-version api-versions ip-families ignore values set set-string set-json set-literal set-file schema crds \
    lookup limit all-branches branch-values branch-template branch-budget seed";

/// A chart may be a stranger's, so it can raise what the caller allows only so many times.
const MOST_RAISED: u64 = 10;

pub struct Settings {
    /// The caller's request, with the settings beneath it.
    pub request: LintRequest,
    /// How many of its layers of values are the settings'.
    pub own_layers: usize,
    pub is_quiet: bool,
    pub faults: Vec<Diagnostic>,
    /// What findings call the file, if it decides something that only a render checks.
    unchecked: Option<String>,
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}

impl Settings {
    pub fn none(request: LintRequest) -> Self {
        Self { request, own_layers: 0, is_quiet: false, faults: Vec::new(), unchecked: None }
    }

    pub fn read(files: &Files<'_>, request: LintRequest) -> Self {
        let heap = Heap::new(request.limits);
        let name = files.name(FILE);
        let mut faults = Findings::default();
        let asked = (request.name.clone(), request.kube_version.clone());
        let mut settings = Self::none(request);
        let bytes = match files.read(FILE) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return settings,
            Err(error) => {
                return Self { faults: vec![Diagnostic::error(CODE, error.message).in_file(name)], ..settings };
            }
        };
        let text = as_text(&bytes).map_or(bytes, String::into_bytes);
        let outline = Outline::of_document(&heap, &text);
        let mut refuse = |error: Diagnostic, offset| faults.add(error, |error| error.at_masked(&name, &text, offset));
        match read_object(&heap, &text) {
            Err(error) => refuse(Diagnostic::error(CODE, format!("invalid YAML: {}", error.fault)), error.offset),
            Ok(Value::Nil) => {}
            Ok(Value::Map(map)) => {
                let mut entries: Vec<_> = map.dict.iter().map(|(key, value)| (utf8(key.text), value)).collect();
                // As on the command line, files of values lie beneath what is set.
                entries.sort_by_cached_key(|(key, _)| usize::from(*key != "values"));
                for (key, value) in entries.into_iter().filter(|(_, value)| !value.is_nil()) {
                    let spot = outline.find(&[key]);
                    let entry = Setting { value, plain: spot.and_then(|spot| spot.plain).map(utf8), heap: &heap };
                    let error = match KEYS.split_whitespace().find(|known| is_spelling(key, known)) {
                        Some(known) => settings
                            .take(known, &entry, files)
                            .err()
                            .map(|it| Diagnostic::error(CODE, format!("{key}: {}", it.message))),
                        None => Some(suggest(
                            Diagnostic::error(CODE, format!("`{key}` is not a setting")),
                            nearest(key, KEYS.split_whitespace()),
                        )),
                    };
                    error.into_iter().for_each(|error| refuse(error, spot.map_or(0, |spot| spot.key)));
                }
                let repeated = |name| Diagnostic::error(CODE, format!("`{name}` is set twice"));
                outline.repeated_keys().into_iter().for_each(|key| refuse(repeated(key.name), key.offset));
            }
            Ok(_) => refuse(Diagnostic::error(CODE, "the settings must be a map, such as `strict: true`"), 0),
        }
        let decides = (&settings.request.name, &settings.request.kube_version) != (&asked.0, &asked.1);
        Self { faults: faults.into_diagnostics(), unchecked: decides.then_some(name), ..settings }
    }

    /// A fault of the request that may be one of the settings becomes a finding.
    pub fn blame(&self, error: Error) -> Result<Diagnostic> {
        match &self.unchecked {
            Some(file) if error.code == ErrorCode::InvalidRequest => {
                Ok(Diagnostic::error(CODE, error.message).in_file(file))
            }
            _ => Err(error),
        }
    }

    /// A list adds to the caller's. Anything else counts unless the caller has said otherwise.
    fn take(&mut self, key: &str, entry: &Setting<'_>, files: &Files<'_>) -> Result<()> {
        let request = &mut self.request;
        let default = LintRequest::default();
        let is_given = request.given.as_ref().map(|given| given.iter().any(|flag| flag == key));
        match key {
            "strict" => fill(&mut request.strict, false, entry.switch()?, is_given),
            "quiet" => fill(&mut self.is_quiet, false, entry.switch()?, is_given),
            "with-subcharts" => fill(&mut request.with_subcharts, false, entry.switch()?, is_given),
            "skip-schema-validation" => fill(&mut request.skip_schema_validation, false, entry.switch()?, is_given),
            "ci-values" => fill(&mut request.ci_values, false, entry.switch()?, is_given),
            "all-branches" => fill(&mut request.all_branches, false, entry.switch()?, is_given),
            "branch-values" => fill(&mut request.branch_values, false, entry.switch()?, is_given),
            "branch-template" => request.branch_templates.extend(entry.texts()?),
            "branch-budget" => {
                let budget = bounded(entry.text()?.replace('_', "").parse().ok(), default.branch_budget)?;
                fill(&mut request.branch_budget, default.branch_budget, budget, is_given);
            }
            "seed" => {
                let seed = entry.text()?.parse().map_err(|_| invalid("it must be a whole number"))?;
                fill(&mut request.seed, default.seed, seed, is_given);
            }
            "namespace" => fill(&mut request.namespace, default.namespace, entry.text()?, is_given),
            "helm-version" => fill(&mut request.helm_version, default.helm_version, entry.text()?.parse()?, is_given),
            "name" => fill(&mut request.name, default.name, entry.text()?, is_given),
            "kube-version" => fill(&mut request.kube_version, None, Some(entry.text()?), is_given),
            "ip-families" => {
                let families = entry.words()?.iter().map(|name| ip_family(name)).collect::<Result<_>>()?;
                fill(&mut request.ip_families, Vec::new(), families, is_given);
            }
            "api-versions" => request.api_versions.extend(entry.words()?),
            "ignore" => {
                let codes = entry.words()?;
                check_codes(&codes)?;
                request.ignore.extend(codes);
            }
            "limit" => raise_limits(request, entry)?,
            _ => entry.texts()?.into_iter().try_for_each(|text| self.add_input(key, text, files))?,
        }
        Ok(())
    }

    fn add_input(&mut self, key: &str, text: String, files: &Files<'_>) -> Result<()> {
        let read = |path: &str| {
            let bytes = files.read(path)?.ok_or_else(|| invalid(format!("there is no file {path}")))?;
            as_text(&bytes).ok_or_else(|| invalid(format!("{path} is not text")))
        };
        let layer = match key {
            "values" => files.read_values(&text)?,
            "set" => Values::Set(text),
            "set-string" => Values::SetString(text),
            "set-json" => Values::SetJson(text),
            "set-literal" => Values::SetLiteral(text),
            "set-file" => {
                let (name, path) = text.split_once('=').ok_or_else(|| invalid("write it as KEY=PATH"))?;
                Values::SetLiteral(format!("{name}={}", read(path)?))
            }
            "schema" => {
                let content = read(text.split('#').next().unwrap_or_default())?;
                self.request.schemas.push(SchemaSource::Yaml { text: content, name: Some(files.name(&text)) });
                return Ok(());
            }
            "lookup" => {
                let objects = parse_objects(&files.name(&text), read(&text)?.as_bytes(), self.request.limits)?;
                self.request.lookup.extend(objects.into_iter().map(|object| object.content));
                return Ok(());
            }
            _ => {
                let paths = if files.read(&text)?.is_some() { vec![text.clone()] } else { files.list(&text)? };
                let sources = paths.iter().map(|path| Ok((files.name(path), read(path)?.into_bytes())));
                let found = definitions(&files.name(&text), sources, self.request.limits)?;
                self.request.crds.extend(found);
                return Ok(());
            }
        };
        self.request.values.insert(self.own_layers, layer);
        self.own_layers += 1;
        Ok(())
    }
}

/// A key may be spelt as its flag or as its field of the request.
fn is_spelling(key: &str, flag: &str) -> bool {
    let letters = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    letters(key) == letters(flag) || matches!((key, flag), ("schemas", "schema") | ("limits", "limit"))
}

/// Where the caller does not say what it gave, a field that has its default was not given.
fn fill<T: PartialEq>(field: &mut T, default: T, setting: T, is_given: Option<bool>) {
    if !is_given.unwrap_or(*field != default) {
        *field = setting;
    }
}

fn ip_family(name: &str) -> Result<IpFamily> {
    match &name.to_ascii_lowercase()[..] {
        "ipv4" => Ok(IpFamily::Ipv4),
        "ipv6" => Ok(IpFamily::Ipv6),
        _ => Err(invalid("a family is IPv4 or IPv6")),
    }
}

fn raise_limits(request: &mut LintRequest, entry: &Setting<'_>) -> Result<()> {
    let Json::Object(wanted) = entry.value.to_json(entry.heap)? else {
        return Err(invalid("write it as a map, such as `work: 200000000`"));
    };
    let [mut limits, defaults] =
        [request.limits, LintRequest::default().limits].map(|it| serde_json::to_value(it).unwrap_or_default());
    for (name, amount) in wanted {
        let default = defaults[&name].as_u64().ok_or_else(|| invalid(format!("{name} is not a limit")))?;
        let amount = bounded(amount.as_f64(), default)?;
        if limits[&name] == default {
            limits[&name] = amount.into();
        }
    }
    request.limits = serde_json::from_value(limits).map_err(|error| invalid(error.to_string()))?;
    Ok(())
}

fn bounded(amount: Option<f64>, default: u64) -> Result<u64> {
    let most = default.saturating_mul(MOST_RAISED);
    let amount = amount.filter(|amount| amount.fract() == 0.0 && (0.0..=most as f64).contains(amount));
    amount
        .map(|amount| amount as u64)
        .ok_or_else(|| invalid(format!("it must be a whole number of at most {most}; a flag can give more")))
}

/// The value of one setting.
struct Setting<'e> {
    value: Value<'e>,
    /// As it is written, if that is without quotes.
    plain: Option<&'e str>,
    heap: &'e Heap,
}

impl Setting<'_> {
    fn switch(&self) -> Result<bool> {
        if let Value::Bool(flag) = self.value { Ok(flag) } else { Err(invalid("it must be true or false")) }
    }

    /// As it is written, since the version 1.30 is not 1.3.
    fn text(&self) -> Result<String> {
        self.plain.map(str::to_owned).or_else(|| coerce_to_string(self.value)).ok_or_else(|| invalid("it must be text"))
    }

    /// One text, or a list of them.
    fn texts(&self) -> Result<Vec<String>> {
        let Value::List(list) = self.value else { return Ok(vec![self.text()?]) };
        list.iter().map(|item| coerce_to_string(item).ok_or_else(|| invalid("each item must be text"))).collect()
    }

    /// As [`Self::texts`], where commas part them too.
    fn words(&self) -> Result<Vec<String>> {
        Ok(self.texts()?.iter().flat_map(|text| text.split(',')).map(|word| word.trim().to_owned()).collect())
    }
}
