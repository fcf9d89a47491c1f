//! `Chart.lock`, or `requirements.lock` for a chart of the first format.

use std::path::Path;

use charthouse_chart::journal::LOCKS;
use charthouse_model::{Dependency, Error, ErrorCode, Metadata, Result};
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::typed_yaml::{self, Text, or_default};
use crate::{files, yaml};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LockFile {
    #[serde(deserialize_with = "or_default")]
    dependencies: Vec<LockEntry>,
    digest: Text,
    generated: Text,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LockEntry {
    name: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    version: Text,
    repository: Text,
}

#[derive(PartialEq)]
pub struct Lock {
    pub file_name: &'static str,
    digest: String,
    pub dependencies: Vec<Dependency>,
}

/// A dependency as a lock has it.
pub fn locked(name: String, version: String, repository: String) -> Dependency {
    let mut dependency = Dependency::default();
    dependency.name = name;
    dependency.version = version;
    dependency.repository = repository;
    dependency
}

/// Of the JSON that Go writes, which escapes what is special in HTML.
fn digest_of(value: &impl Serialize) -> String {
    let mut json = serde_json::to_string(value).unwrap_or_default();
    for special in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        json = json.replace(special, &format!("\\u{:04x}", u32::from(special)));
    }
    Digest::of(json.as_bytes()).to_string()
}

impl Lock {
    pub fn new(metadata: &Metadata, dependencies: Vec<Dependency>) -> Self {
        let file_name = if metadata.api_version == "v1" { "requirements.lock" } else { "Chart.lock" };
        Self { file_name, digest: digest_of(&[&metadata.dependencies, &dependencies]), dependencies }
    }

    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let Some(file_name) = LOCKS.into_iter().find(|name| folder.join(name).is_file()) else { return Ok(None) };
        let path = folder.join(file_name);
        let malformed = |problem| Error::new(ErrorCode::InvalidChart, format!("{}: {problem}", path.display()));
        let file: Option<LockFile> = typed_yaml::read(&files::read(&path)?).map_err(malformed)?;
        let LockFile { dependencies, digest, .. } = file.unwrap_or_default();
        let entries = dependencies.into_iter().map(|it| locked(it.name.0, it.version.0, it.repository.0));
        Ok(Some(Self { file_name, digest: digest.0, dependencies: entries.collect() }))
    }

    /// `declared` is as written, and `metadata` has URLs in place of the names of repositories.
    pub fn check(&self, metadata: &Metadata, declared: &[Dependency]) -> Result<()> {
        #[derive(Serialize)]
        struct Helm2<'d> {
            dependencies: &'d [Dependency],
        }
        let is_old = metadata.api_version == "v1";
        if self.digest == digest_of(&[&metadata.dependencies, &self.dependencies])
            || is_old && self.digest == digest_of(&Helm2 { dependencies: declared })
        {
            return Ok(());
        }
        let lock = self.file_name;
        let file = if is_old { "requirements.yaml" } else { "Chart.yaml" };
        let message = format!(
            "the lock file ({lock}) is out of sync with the dependencies file ({file}); run `charthouse dependency update`"
        );
        Err(Error::new(ErrorCode::StaleLock, message))
    }

    pub fn text(&self) -> Result<Vec<u8>> {
        let entry = |Dependency { name, version, repository, .. }: Dependency| LockEntry {
            name: Text(name),
            version: Text(version),
            repository: Text(repository),
        };
        let dependencies = self.dependencies.iter().cloned().map(entry).collect();
        typed_yaml::write(&LockFile { dependencies, digest: Text(self.digest.clone()), generated: Text(yaml::now()) })
    }
}
