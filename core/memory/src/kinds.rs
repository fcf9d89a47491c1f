//! The kinds that are served, and the documents of discovery.

use std::cmp::Reverse;

use charthouse_check::served_kinds;
use charthouse_model::release::MemoryOptions;
use charthouse_model::{Error, ErrorCode, HelmVersion, Result};
use serde_json::{Value, json};

use crate::State;
use crate::json::{items, text};

pub const CRD: &str = "CustomResourceDefinition";
const VERBS: [&str; 7] = ["create", "delete", "get", "list", "patch", "update", "watch"];

/// A kind in one version.
#[derive(Clone)]
pub struct Kind {
    pub api_version: String,
    pub name: String,
    pub plural: String,
    pub is_namespaced: bool,
    pub is_builtin: bool,
}

/// What is served beside the kinds of CRDs.
pub struct Kinds {
    version: Value,
    fixed: Vec<Kind>,
    /// Groups and versions that were named without a kind.
    bare: Vec<String>,
}

impl Kind {
    fn new(api_version: &str, name: &str, is_namespaced: bool, is_builtin: bool) -> Self {
        Self { api_version: api_version.into(), name: name.into(), plural: plural_of(name), is_namespaced, is_builtin }
    }

    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    /// The name, or nothing for a custom kind, which may share that of a built-in one.
    pub fn builtin(&self) -> &str {
        if self.is_builtin { &self.name } else { "" }
    }
}

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

fn plural_of(kind: &str) -> String {
    let word = kind.to_lowercase();
    match word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if word == "endpoints" => word,
        None if word.ends_with('s') => word + "es",
        None => word + "s",
    }
}

impl Kinds {
    pub fn new(options: &MemoryOptions) -> Result<Self> {
        let (minor, git_version) = read_version(options.kube_version.as_deref().filter(|given| !given.is_empty()))?;
        let builtin = served_kinds(minor).into_iter();
        let fixed = builtin.map(|kind| Kind::new(&kind.api_version, &kind.name, kind.is_namespaced, true)).collect();
        let version = json!({"major": "1", "minor": minor.to_string(), "gitVersion": git_version});
        let mut kinds = Self { version, fixed, bare: Vec::new() };
        options.api_versions.iter().try_for_each(|api| kinds.add(api))?;
        kinds.fixed.sort_by_cached_key(|kind| (kind.api_version.contains("beta"), Reverse(kind.api_version.clone())));
        Ok(kinds)
    }

    fn add(&mut self, api: &str) -> Result<()> {
        let is_kind = |word: &str| word.starts_with(char::is_uppercase);
        let (api_version, name) = api.rsplit_once('/').filter(|(_, name)| is_kind(name)).unwrap_or((api, ""));
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-.".contains(letter))
        };
        if !api.split('/').all(is_word) || (api_version != "v1" && api_version.split('/').count() != 2) {
            let message = format!("the API {api:?} must be written as group/version or group/version/Kind");
            return Err(Error::new(ErrorCode::InvalidRequest, message));
        }
        if name.is_empty() {
            self.bare.push(api_version.into());
        } else if !self.fixed.iter().any(|kind| kind.api_version == api_version && kind.name == name) {
            self.fixed.push(Kind::new(api_version, name, true, false));
        }
        Ok(())
    }
}

/// The minor number and the whole version, from such as `1.34` or `v1.34.2-gke.1`.
fn read_version(given: Option<&str>) -> Result<(u32, String)> {
    let default = || format!("1.{}", HelmVersion::default().dialect().kube_minor_version);
    let given = given.map_or_else(default, str::to_owned);
    let bare = given.strip_prefix('v').unwrap_or(&given);
    let (numbers, suffix) = bare.split_at(bare.find(['-', '+']).unwrap_or(bare.len()));
    match numbers.split('.').map(|number| number.parse::<u32>().ok()).collect::<Vec<_>>()[..] {
        [Some(1), Some(minor)] => Ok((minor, format!("v1.{minor}.0{suffix}"))),
        [Some(1), Some(minor), Some(patch)] => Ok((minor, format!("v1.{minor}.{patch}{suffix}"))),
        _ => {
            let message = format!("invalid Kubernetes version {given:?}: write it as 1.34 or v1.34.0");
            Err(Error::new(ErrorCode::InvalidRequest, message))
        }
    }
}

fn defined_by(crd: &Value) -> impl Iterator<Item = Kind> {
    let spec = &crd["spec"];
    items(&spec["versions"]).iter().filter(|version| version["served"] == true).map(move |version| Kind {
        api_version: format!("{}/{}", text(&spec["group"]), text(&version["name"])),
        name: text(&spec["names"]["kind"]).into(),
        plural: text(&spec["names"]["plural"]).into(),
        is_namespaced: spec["scope"] == "Namespaced",
        is_builtin: false,
    })
}

impl State {
    fn custom_kinds(&self) -> impl Iterator<Item = Kind> {
        self.store.of_kind("apiextensions.k8s.io", CRD).flat_map(|(_, crd)| defined_by(crd))
    }

    /// A CRD wins over a kind that the options only name.
    pub fn find_kind(&self, is_it: impl Fn(&Kind) -> bool) -> Option<Kind> {
        self.custom_kinds().find(&is_it).or_else(|| self.kinds.fixed.iter().find(|kind| is_it(kind)).cloned())
    }

    /// Each group's preferred version comes first.
    fn api_versions(&self) -> Vec<String> {
        let fixed = self.kinds.fixed.iter().map(|kind| &kind.api_version).chain(&self.kinds.bare).cloned();
        let mut all = Vec::new();
        for api_version in fixed.chain(self.custom_kinds().map(|kind| kind.api_version)) {
            all.extend((!all.contains(&api_version)).then_some(api_version));
        }
        all
    }

    pub fn version(&self) -> Value {
        self.kinds.version.clone()
    }

    pub fn groups(&self) -> Value {
        let mut groups: Vec<(String, Vec<Value>)> = Vec::new();
        for api_version in self.api_versions() {
            let Some((name, version)) = api_version.split_once('/') else { continue };
            let version = json!({"groupVersion": api_version, "version": version});
            match groups.iter_mut().find(|(other, _)| other == name) {
                Some((_, versions)) => versions.push(version),
                None => groups.push((name.into(), vec![version])),
            }
        }
        let group = |(name, versions): (_, Vec<_>)| json!({"name": name, "preferredVersion": versions[0], "versions": versions});
        json!({"apiVersion": "v1", "kind": "APIGroupList", "groups": groups.into_iter().map(group).collect::<Vec<_>>()})
    }

    pub fn resources(&self, api_version: &str) -> Option<Value> {
        let mut kinds: Vec<Kind> = self.custom_kinds().filter(|kind| kind.api_version == api_version).collect();
        for kind in self.kinds.fixed.iter().filter(|kind| kind.api_version == api_version) {
            kinds.extend((!kinds.iter().any(|other| other.name == kind.name)).then(|| kind.clone()));
        }
        let resource = |Kind { name, plural, is_namespaced, .. }: &Kind| json!({"kind": name, "name": plural, "singularName": name.to_lowercase(), "namespaced": is_namespaced, "verbs": VERBS});
        let resources: Vec<_> = kinds.iter().map(resource).collect();
        (!kinds.is_empty() || self.kinds.bare.iter().any(|bare| bare == api_version))
            .then(|| json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": api_version, "resources": resources}))
    }
}
