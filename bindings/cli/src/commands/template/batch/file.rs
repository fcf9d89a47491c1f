//! The file of `--releases`. Its errors name a key, but never quote a value, which may be secret.

use std::path::Path;

use charthouse::{Error, Host, Result, Values};
use clap::ArgMatches;
use serde_json::{Map, Value as Json};

use super::release::Release;
use crate::flags::reference::{self, Reference};
use crate::flags::usage;

const KEYS: [&str; 14] = [
    "name",
    "chart",
    "version",
    "repo",
    "namespace",
    "kubeVersion",
    "apiVersions",
    "values",
    "set",
    "setString",
    "setJson",
    "setFile",
    "setLiteral",
    "outputDir",
];

pub fn read(arguments: &ArgMatches, path: &str, host: &dyn Host) -> Result<Vec<Release>> {
    // Whoever serves the file could have any file of this machine read into a manifest.
    if path.contains("://") {
        return Err(usage("--releases takes a path, or - for standard input, and no URL"));
    }
    let documents = charthouse::parse_objects(path, &host.read_file(path)?)?;
    let misshapen = || usage(format!("{path}: it must have one key, releases, with a list of them"));
    if documents.is_empty() {
        return Err(misshapen());
    }
    let folder = Path::new(path).parent().unwrap_or(Path::new(""));
    let mut releases = Vec::new();
    for document in documents {
        let Json::Object(mut fields) = document.content else { return Err(misshapen()) };
        let (Some(Json::Array(items)), true) = (fields.remove("releases"), fields.is_empty()) else {
            return Err(misshapen());
        };
        for item in items {
            let origin = format!("{path}, item {}", releases.len() + 1);
            let Json::Object(fields) = item else { return Err(usage(format!("{origin}: it must be a map"))) };
            releases.push(Item { origin, folder, fields }.into_release(arguments)?);
        }
    }
    Ok(releases)
}

/// An item of the list, from which each key is taken as it is read.
struct Item<'f> {
    origin: String,
    /// That of the file, from which its paths start.
    folder: &'f Path,
    fields: Map<String, Json>,
}

impl Item<'_> {
    fn into_release(mut self, arguments: &ArgMatches) -> Result<Release> {
        if let Some(key) = self.fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(self.mistake(&format!("{key:?} is none of the keys {}", KEYS.join(", "))));
        }
        let name = self.required("name")?;
        let chart = self.required("chart")?;
        let repo = self.text("repo")?.or_else(|| reference::repository(arguments));
        let version = self.text("version")?.or_else(|| reference::version(arguments));
        Ok(Release {
            name: Some(name),
            chart: Reference::seen_from(self.folder, &chart, repo, version),
            namespace: self.text("namespace")?,
            kube_version: self.text("kubeVersion")?,
            api_versions: self.texts("apiVersions")?,
            values: self.layers()?,
            folder: self.text("outputDir")?,
            origin: self.origin,
        })
    }

    fn layers(&mut self) -> Result<Vec<Values>> {
        let mut layers = Vec::new();
        for layer in self.list("values") {
            layers.push(match layer {
                Json::String(path) => Values::File(self.locate(&path)),
                Json::Object(map) => Values::Map(map),
                _ => return Err(self.mistake("each of values must be a path, a URL or a map")),
            });
        }
        layers.extend(self.texts("setJson")?.into_iter().map(Values::SetJson));
        layers.extend(self.texts("set")?.into_iter().map(Values::Set));
        layers.extend(self.texts("setString")?.into_iter().map(Values::SetString));
        for pair in self.texts("setFile")? {
            let (key, path) = pair.split_once('=').ok_or_else(|| self.mistake("each of setFile must be KEY=PATH"))?;
            let escaped = self.locate(path).replace('\\', r"\\").replace(',', r"\,");
            layers.push(Values::SetFile(format!("{key}={escaped}")));
        }
        layers.extend(self.texts("setLiteral")?.into_iter().map(Values::SetLiteral));
        Ok(layers)
    }

    fn locate(&self, path: &str) -> String {
        if path.contains("://") { path.to_owned() } else { self.folder.join(path).to_string_lossy().into_owned() }
    }

    fn required(&mut self, key: &str) -> Result<String> {
        self.text(key)?.ok_or_else(|| self.mistake(&format!("{key} is missing")))
    }

    fn text(&mut self, key: &str) -> Result<Option<String>> {
        match self.fields.remove(key) {
            None | Some(Json::Null) => Ok(None),
            Some(Json::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
            // YAML has read 1.10 as 1.1 by now.
            Some(_) => Err(self.mistake(&format!("{key} must be a text; put a number in quotes"))),
        }
    }

    fn texts(&mut self, key: &str) -> Result<Vec<String>> {
        let items = self.list(key);
        let texts = items.iter().map(|item| item.as_str().map(str::to_owned)).collect::<Option<_>>();
        texts.ok_or_else(|| self.mistake(&format!("{key} must be a list of texts, each as its flag takes it")))
    }

    /// One item stands for a list of one.
    fn list(&mut self, key: &str) -> Vec<Json> {
        match self.fields.remove(key) {
            None | Some(Json::Null) => Vec::new(),
            Some(Json::Array(items)) => items,
            Some(item) => vec![item],
        }
    }

    fn mistake(&self, what: &str) -> Error {
        usage(format!("{}: {what}", self.origin))
    }
}
