//! The repositories that have names: those of `repositories.yaml`, and those of the options.

use charthouse_model::source::{AddRepositoryRequest, Repository, RepositoryUpdate};
use charthouse_model::{Error, ErrorCode, Result, nearest};
use serde_json::{Value as Json, json};

use super::Known;
use crate::yaml::{self, items, text};
use crate::{Client, concurrently, invalid, redacted};

fn parse(bytes: &[u8], name: &str) -> Result<Json> {
    match yaml::read(bytes).map_err(|problem| yaml::malformed(name, problem))? {
        Json::Null => Ok(json!({"apiVersion": "", "generated": "0001-01-01T00:00:00Z"})),
        file if file.is_object() && matches!(file["repositories"], Json::Null | Json::Array(_)) => Ok(file),
        _ => Err(yaml::malformed(name, "it has no list of repositories")),
    }
}

fn from_entry(entry: &Json) -> Repository {
    let field = |name: &str| Some(text(&entry[name])).filter(|text| !text.is_empty());
    let mut repository = Repository::new(text(&entry["name"]), text(&entry["url"]));
    let access = &mut repository.access;
    (access.username, access.password) = (field("username"), field("password"));
    (access.ca_file, access.cert_file, access.key_file) = (field("caFile"), field("certFile"), field("keyFile"));
    access.insecure_skip_tls_verify = entry["insecure_skip_tls_verify"] == true;
    access.pass_credentials = entry["pass_credentials_all"] == true;
    repository
}

fn to_entry(Repository { name, url, access, .. }: &Repository) -> Json {
    let field = |value: &Option<String>| value.clone().unwrap_or_default();
    json!({
        "name": name,
        "url": url,
        "username": field(&access.username),
        "password": field(&access.password),
        "caFile": field(&access.ca_file),
        "certFile": field(&access.cert_file),
        "keyFile": field(&access.key_file),
        "insecure_skip_tls_verify": access.insecure_skip_tls_verify,
        "pass_credentials_all": access.pass_credentials,
    })
}

/// A name becomes part of a file's name.
pub fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || name.contains(['/', '\\', '\0']) {
        return Err(invalid(format!("the repository name {name:?} is empty or contains '/'")));
    }
    Ok(())
}

fn taken(name: &str) -> Error {
    Error::new(ErrorCode::Conflict, format!("repository name ({name}) already exists, please specify a different name"))
}

pub fn unknown(name: &str, all: &[Known]) -> Error {
    let near = nearest(name, all.iter().map(|known| known.repository.name.as_str()));
    let advice = near.map_or("add it with `charthouse repo add`".into(), |near| format!("did you mean {near:?}?"));
    Error::new(ErrorCode::NotFound, format!("repo {name} not found; {advice}"))
}

impl Client {
    pub(crate) fn known_repositories(&self) -> Result<Vec<Known>> {
        let (settings, given) = (&self.store.repositories, &self.store.options.repositories);
        let file = parse(&settings.read()?, &settings.name())?;
        let stored = items(&file["repositories"]).iter().filter(|entry| entry.is_object()).map(from_entry);
        let stored = stored.filter(|stored| given.iter().all(|given| given.name != stored.name)).map(Known::stored);
        Ok(given.iter().cloned().map(Known::passing).chain(stored).collect())
    }

    /// Without their credentials.
    pub fn list_repositories(&self) -> Result<Vec<Repository>> {
        let all = self.known_repositories()?.into_iter();
        Ok(all.map(|Known { repository, .. }| Repository::new(repository.name, redacted(&repository.url))).collect())
    }

    /// False if the repository is there already, with the same settings.
    pub async fn add_repository(&self, request: &AddRepositoryRequest) -> Result<bool> {
        let (repository, replaces) = (&request.repository, request.force_update);
        let (name, entry, access) = (repository.name.clone(), to_entry(repository), &repository.access);
        check_name(&name)?;
        if [&access.token, &access.ca_pem, &access.cert_pem, &access.key_pem].iter().any(|field| field.is_some()) {
            return Err(invalid("a token or PEM text cannot be stored: give such a repository in the options"));
        }
        match self.known_repositories()?.iter().find(|known| known.repository.name == name) {
            Some(known) if !replaces && to_entry(&known.repository) == entry => return Ok(false),
            Some(known) if !replaces || !known.is_stored => return Err(taken(&name)),
            _ => {}
        }
        let known = Known::stored(repository.clone());
        let checked = self.fetch_checked_index(&known).await?;
        self.edit_repositories(move |client, entries| {
            match entries.iter_mut().find(|other| text(&other["name"]) == name) {
                Some(other) if replaces || to_entry(&from_entry(other)) == entry => *other = entry,
                Some(_) => return Err(taken(&name)),
                None => entries.push(entry),
            }
            client.keep_index(&known, &checked)
        })
        .await?;
        Ok(true)
    }

    pub async fn remove_repository(&self, name: &str) -> Result<()> {
        let all = self.known_repositories()?;
        let known = all.iter().find(|known| known.is_stored && known.repository.name == name).cloned();
        let known = known.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("no repo named {name:?} found")))?;
        self.edit_repositories(move |client, entries| {
            entries.retain(|entry| text(&entry["name"]) != known.repository.name);
            client.forget_index(&known)
        })
        .await
    }

    /// Of those that are named, or else of all.
    pub async fn update_repositories(&self, names: &[String]) -> Result<Vec<RepositoryUpdate>> {
        let mut all = self.known_repositories()?;
        if let Some(name) = names.iter().find(|name| all.iter().all(|known| known.repository.name != **name)) {
            return Err(unknown(name, &all));
        }
        all.retain(|known| names.is_empty() || names.contains(&known.repository.name));
        Ok(concurrently(all.iter().map(|known| self.update_repository(known)).collect()).await)
    }

    pub(crate) async fn update_repository(&self, known: &Known) -> RepositoryUpdate {
        let outcome = self.fetch_checked_index(known).await.and_then(|checked| self.keep_index(known, &checked));
        known.update(outcome.err())
    }

    async fn edit_repositories(
        &self,
        change: impl FnOnce(&Self, &mut Vec<Json>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.blocking(move |client| {
            let settings = &client.store.repositories;
            settings.edit(|bytes| {
                let mut file = parse(bytes, &settings.name())?;
                let mut entries = items(&file["repositories"]).to_vec();
                change(client, &mut entries)?;
                file["repositories"] = entries.into();
                yaml::write(&file)
            })
        })
        .await
    }
}
