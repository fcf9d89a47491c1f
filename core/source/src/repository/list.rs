//! The repositories that have names: those of `repositories.yaml`, and those of the options.

use std::sync::Arc;

use charthouse_model::source::{Access, AddRepositoryRequest, Repository, RepositoryUpdate};
use charthouse_model::{Error, ErrorCode, Result, nearest};
use charthouse_net::{Url, blocking, redacted};

use super::file::{RepositoryEntry, RepositoryFile};
use super::{Indexes, Known};
use crate::storage::Settings;
use crate::{concurrently, invalid};

/// Whether both would be stored alike.
fn is_same(first: &Repository, second: &Repository) -> bool {
    RepositoryEntry::from(first) == RepositoryEntry::from(second)
}

/// A name becomes part of a file's name.
pub fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || name.contains(['/', '\\', '\0']) {
        return Err(invalid(format!("the repository name {name:?} is empty or contains '/'")));
    }
    charthouse_os::check_relative_path(&format!("{name}-index.yaml")).map_err(|error| invalid(error.to_string()))
}

fn taken(name: &str) -> Error {
    Error::new(ErrorCode::Conflict, format!("repository name ({name}) already exists, please specify a different name"))
}

fn unknown(name: &str, all: &[Known]) -> Error {
    let near = nearest(name, all.iter().map(|known| known.repository.name.as_str()));
    let advice = near.map_or("add it with `charthouse repo add`".into(), |near| format!("did you mean {near:?}?"));
    Error::new(ErrorCode::NotFound, format!("repo {name} not found; {advice}"))
}

pub struct Repositories {
    /// `repositories.yaml`.
    pub(crate) settings: Arc<Settings>,
    /// Those of the options.
    pub(crate) configured: Vec<Repository>,
    pub(crate) indexes: Indexes,
}

impl Repositories {
    pub(crate) fn named(&self, name: &str) -> Result<Known> {
        let all = self.all()?;
        all.iter().find(|known| known.repository.name == name).cloned().ok_or_else(|| unknown(name, &all))
    }

    /// The repository that was added with this URL, or else one without a name.
    pub(crate) fn at(&self, url: &str) -> Result<Known> {
        let nameless = Known::passing(Repository::new("", url));
        let wanted = nameless.url()?;
        let has_url = |known: &Known| known.url().is_ok_and(|other| other.is_same_folder(&wanted));
        Ok(self.all()?.into_iter().find(has_url).unwrap_or(nameless))
    }

    /// The repository with settings of its own that an archive's URL lies in, or whose index has that URL.
    pub(crate) fn owner_of(&self, text: &str, url: &Url) -> Result<Option<Known>> {
        let mut all = self.all()?;
        all.retain(|known| known.repository.access != Access::default() || known.repository.url.contains('@'));
        let holds = |known: &&Known| known.url().is_ok_and(|folder| folder.contains(url));
        let lists = |known: &&Known| {
            let ends = [b'\n', b'\r', b'"', b'\''];
            self.indexes.cached(known).is_some_and(|index| {
                let mut places = memchr::memmem::find_iter(&index, text);
                places.any(|at| index.get(at + text.len()).is_none_or(|next| ends.contains(next)))
            })
        };
        let innermost = all.iter().filter(holds).max_by_key(|known| known.repository.url.len());
        Ok(innermost.or_else(|| all.iter().find(lists)).cloned())
    }

    pub(crate) fn all(&self) -> Result<Vec<Known>> {
        let settings = &self.settings;
        let given = &self.configured;
        let file = RepositoryFile::read(&settings.read()?, &settings.name())?;
        let stored =
            file.repositories().filter(|stored| given.iter().all(|given| given.name != stored.name)).map(Known::stored);
        Ok(given.iter().cloned().map(Known::passing).chain(stored).collect())
    }

    /// Without their credentials.
    pub fn list(&self) -> Result<Vec<Repository>> {
        let all = self.all()?.into_iter();
        Ok(all.map(|Known { repository, .. }| Repository::new(repository.name, redacted(&repository.url))).collect())
    }

    /// False if the repository is there already, with the same settings.
    pub async fn add(&self, request: &AddRepositoryRequest) -> Result<bool> {
        let repository = &request.repository;
        let replaces = request.force_update;
        let name = repository.name.clone();
        let access = &repository.access;
        check_name(&name)?;
        if [&access.token, &access.ca_pem, &access.cert_pem, &access.key_pem].iter().any(|field| field.is_some()) {
            return Err(invalid("a token or PEM text cannot be stored: give such a repository in the options"));
        }
        match self.all()?.iter().find(|known| known.repository.name == name) {
            Some(known) if !replaces && is_same(&known.repository, repository) => return Ok(false),
            Some(known) if !replaces || !known.is_stored => return Err(taken(&name)),
            _ => {}
        }
        let known = Known::stored(repository.clone());
        let checked = self.indexes.fetch_checked(&known).await?;
        self.edit(move |indexes, file| {
            let is_in_the_way = |other: Repository| other.name == name && !is_same(&other, &known.repository);
            if !replaces && file.repositories().any(is_in_the_way) {
                return Err(taken(&name));
            }
            file.put(&known.repository);
            indexes.keep(&known, &checked)
        })
        .await?;
        Ok(true)
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        let all = self.all()?;
        let known = all.iter().find(|known| known.is_stored && known.repository.name == name).cloned();
        let known = known.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("no repo named {name:?} found")))?;
        self.edit(move |indexes, file| {
            file.remove(&known.repository.name);
            indexes.forget(&known)
        })
        .await
    }

    /// Of those that are named, or else of all.
    pub async fn update(&self, names: &[String]) -> Result<Vec<RepositoryUpdate>> {
        let mut all = self.all()?;
        if let Some(name) = names.iter().find(|name| all.iter().all(|known| known.repository.name != **name)) {
            return Err(unknown(name, &all));
        }
        all.retain(|known| names.is_empty() || names.contains(&known.repository.name));
        Ok(concurrently(all.iter().map(|known| self.indexes.update(known)).collect()).await)
    }

    async fn edit(
        &self,
        change: impl FnOnce(&Indexes, &mut RepositoryFile) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let settings = self.settings.clone();
        let indexes = self.indexes.clone();
        blocking(move || {
            settings.edit(|bytes| {
                let mut file = RepositoryFile::read(bytes, &settings.name())?;
                change(&indexes, &mut file)?;
                file.text()
            })
        })
        .await
    }
}
