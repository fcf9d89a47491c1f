//! `repositories.yaml`.

use charthouse_model::Result;
use charthouse_model::source::Repository;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::typed_yaml::{self, Text, or_default};
use crate::yaml::malformed;

#[derive(Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RepositoryFile {
    api_version: Text,
    generated: Option<Text>,
    #[serde(deserialize_with = "or_default")]
    repositories: Vec<Option<RepositoryEntry>>,
    #[serde(flatten)]
    unknown: Map<String, Json>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RepositoryEntry {
    name: Text,
    url: Text,
    username: Text,
    password: Text,
    ca_file: Text,
    cert_file: Text,
    key_file: Text,
    #[serde(rename = "insecure_skip_tls_verify", deserialize_with = "or_default")]
    insecure_skip_tls_verify: bool,
    #[serde(rename = "pass_credentials_all", deserialize_with = "or_default")]
    pass_credentials_all: bool,
    #[serde(flatten)]
    unknown: Map<String, Json>,
}

impl Default for RepositoryFile {
    fn default() -> Self {
        let generated = Some(Text("0001-01-01T00:00:00Z".into()));
        Self { api_version: Text::default(), generated, repositories: Vec::new(), unknown: Map::new() }
    }
}

impl RepositoryFile {
    /// `name` is what errors call it.
    pub fn read(bytes: &[u8], name: &str) -> Result<Self> {
        typed_yaml::read(bytes).map(Option::unwrap_or_default).map_err(|problem| malformed(name, problem))
    }

    pub fn text(&self) -> Result<Vec<u8>> {
        typed_yaml::write(self)
    }

    pub fn repositories(&self) -> impl Iterator<Item = Repository> {
        self.repositories.iter().flatten().map(RepositoryEntry::to_repository)
    }

    /// In the place of any of the same name.
    pub fn put(&mut self, repository: &Repository) {
        match self.repositories.iter_mut().flatten().find(|entry| entry.name.0 == repository.name) {
            Some(entry) => *entry = repository.into(),
            None => self.repositories.push(Some(repository.into())),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.repositories.retain(|entry| entry.as_ref().is_some_and(|entry| entry.name.0 != name));
    }
}

impl RepositoryEntry {
    fn to_repository(&self) -> Repository {
        let given = |field: &Text| (!field.is_empty()).then(|| field.0.clone());
        let mut repository = Repository::new(&self.name.0, &self.url.0);
        let access = &mut repository.access;
        access.username = given(&self.username);
        access.password = given(&self.password);
        access.ca_file = given(&self.ca_file);
        access.cert_file = given(&self.cert_file);
        access.key_file = given(&self.key_file);
        access.insecure_skip_tls_verify = self.insecure_skip_tls_verify;
        access.pass_credentials = self.pass_credentials_all;
        repository
    }
}

impl From<&Repository> for RepositoryEntry {
    fn from(Repository { name, url, access, .. }: &Repository) -> Self {
        let field = |value: &Option<String>| Text(value.clone().unwrap_or_default());
        Self {
            name: Text(name.clone()),
            url: Text(url.clone()),
            username: field(&access.username),
            password: field(&access.password),
            ca_file: field(&access.ca_file),
            cert_file: field(&access.cert_file),
            key_file: field(&access.key_file),
            insecure_skip_tls_verify: access.insecure_skip_tls_verify,
            pass_credentials_all: access.pass_credentials,
            unknown: Map::new(),
        }
    }
}
