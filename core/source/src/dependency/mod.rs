//! Fills a chart's `charts/`. Nothing there changes until every dependency has arrived.

mod filling;
mod journal;
mod list;
mod lock;

use std::path::{Path, PathBuf};

use charthouse_chart::Chart;
use charthouse_model::source::{
    Access, Archive, DependencyList, DependencyRequest, DependencyUpdate, PullRequest, RepositoryUpdate,
};
use charthouse_model::{Dependency, Error, ErrorCode, Metadata, Result};
use charthouse_net::{blocking, is_getter_url, is_url, redacted};

use self::filling::Filling;
use self::journal::Journal;
use self::lock::Lock;
use crate::http::is_outage;
use crate::pull::Downloads;
use crate::reader::ChartReader;
use crate::registry::{Reference, Registries, SCHEME};
use crate::reporter::Reporter;
use crate::repository::{Freshness, Indexes, Known, Repositories};
use crate::version::Wanted;
use crate::{archive, concurrently, overlay, without_login};

/// Where a dependency comes from.
enum Origin {
    /// It is kept in `charts/` by hand, where the chart has these versions of it.
    Vendored(Vec<String>),
    Folder(PathBuf),
    Registry,
    Repository(Box<Known>),
}

/// The version for the lock, and the archive unless the dependency is vendored.
type Obtained = (String, Option<Archive>);

pub struct Dependencies {
    pub(crate) reader: ChartReader,
    pub(crate) repositories: Repositories,
    pub(crate) indexes: Indexes,
    pub(crate) registries: Registries,
    pub(crate) downloads: Downloads,
    pub(crate) reporter: Reporter,
}

impl Dependencies {
    /// Of a folder or an archive. It blocks.
    pub fn list(&self, path: &str) -> Result<DependencyList> {
        list::list(&self.reader, path)
    }

    /// With `follows_lock`, gets the versions of the lock file if there is one.
    pub async fn fill(&self, request: &DependencyRequest, follows_lock: bool) -> Result<DependencyUpdate> {
        let folder = PathBuf::from(&request.path);
        let reader = self.reader.clone();
        let path = folder.clone();
        let (chart, old) = blocking(move || {
            let chart = reader.load_folder(&path)?;
            let _journal = Journal::open(&path)?;
            Ok((chart, Lock::read(&path)?))
        })
        .await?;
        let declared = &chart.metadata.dependencies;
        let mut metadata = chart.metadata.clone();
        self.replace_aliases(&mut metadata)?;
        let lock = old.as_ref().filter(|_| follows_lock);
        lock.map_or(Ok(()), |lock| lock.check(&metadata, declared))?;
        let wanted = lock.map_or(&metadata.dependencies, |lock| &lock.dependencies);
        let mut update = DependencyUpdate::default();
        if wanted.is_empty() {
            return Ok(update);
        }

        let origins = wanted.iter().map(|it| self.origin(it, &chart, request)).collect::<Result<Vec<_>>>()?;
        if !request.skip_refresh {
            update.repositories = self.refresh(&origins).await?;
        }
        let tasks = wanted.iter().zip(&origins).map(|(dependency, origin)| self.obtain(dependency, origin, request));
        let mut archives = Vec::new();
        for (Dependency { name, repository, .. }, outcome) in wanted.iter().zip(concurrently(tasks.collect()).await) {
            let (version, archive) = outcome.map_err(|mut error| {
                error.message = format!("dependency {name:?}: {}", error.message);
                error
            })?;
            update.dependencies.push(lock::locked(name.clone(), version, repository.clone()));
            archives.extend(archive);
        }

        let new = lock.is_none().then(|| Lock::new(&metadata, update.dependencies.clone()));
        let filling = Filling { folder, archives, dependencies: update.dependencies.clone(), followed: old, new };
        let reader = self.reader.clone();
        let reporter = self.reporter.clone();
        update.deleted = blocking(move || filling.store(&reader, &reporter)).await?;
        Ok(update)
    }

    /// `@name` and `alias:name` stand for the URL of a repository, also in the lock and its digest.
    fn replace_aliases(&self, metadata: &mut Metadata) -> Result<()> {
        for Dependency { repository, .. } in &mut metadata.dependencies {
            if let Some(name) = repository.strip_prefix('@').or_else(|| repository.strip_prefix("alias:")) {
                *repository = self.repositories.named(name)?.repository.url;
            }
        }
        Ok(())
    }

    fn origin(&self, dependency: &Dependency, parent: &Chart, request: &DependencyRequest) -> Result<Origin> {
        let Dependency { name, repository, .. } = dependency;
        Ok(if repository.is_empty() {
            let named = parent.subcharts.iter().filter(|subchart| subchart.metadata.name == *name);
            Origin::Vendored(named.map(|subchart| subchart.metadata.version.clone()).collect())
        } else if let Some(path) = repository.strip_prefix("file://") {
            Origin::Folder(Path::new(&request.path).join(path))
        } else if repository.starts_with(SCHEME) {
            Origin::Registry
        } else if is_url(repository) || is_getter_url(repository) {
            // A chart chooses its repositories, so they get the request's TLS settings but not its credentials.
            let mut known = self.repositories.at(repository)?;
            let mut given = request.access.clone();
            given.username = None;
            given.password = None;
            given.token = None;
            given.pass_credentials = false;
            known.repository.access = overlay(given, &known.repository.access);
            Origin::Repository(Box::new(known))
        } else {
            let forms = "an http, https, oci or file URL, or @NAME of a repository that was added";
            let message = format!("dependency {name:?}: the repository {:?} must be {forms}", redacted(repository));
            return Err(Error::new(ErrorCode::InvalidChart, message));
        })
    }

    /// A chart chooses its registries too, so they get the request's credentials only with `pass_credentials`.
    fn access_to_registry(&self, given: &Access, registry: &str) -> Access {
        let mut access = if given.pass_credentials { given.clone() } else { without_login(given) };
        if access != *given {
            let advice = "log in there, or pass --pass-credentials-all if you trust the chart";
            let message =
                format!("the credentials do not go to {}, which the chart names: {advice}", redacted(registry));
            self.reporter.warn("credentials_withheld", message);
        }
        // That does not extend to where a registry redirects.
        access.pass_credentials = false;
        access
    }

    /// Fetches each index once. One whose server is out may still be cached.
    async fn refresh(&self, origins: &[Origin]) -> Result<Vec<RepositoryUpdate>> {
        let mut all: Vec<&Known> = Vec::new();
        for origin in origins {
            if let Origin::Repository(known) = origin
                && all.iter().all(|other| other.repository != known.repository)
            {
                all.push(known);
            }
        }
        let updates = concurrently(all.iter().map(|known| self.indexes.update(known)).collect()).await;
        for (known, update) in all.iter().zip(&updates) {
            if let Some(error) = update.error.as_ref().filter(|error| !(is_outage(error) && self.indexes.has(known))) {
                return Err(error.clone());
            }
        }
        Ok(updates)
    }

    async fn obtain(&self, dependency: &Dependency, origin: &Origin, request: &DependencyRequest) -> Result<Obtained> {
        let Dependency { name, version, repository, .. } = dependency;
        let reader = self.reader.clone();
        let wanted = Wanted::new(Some(version), false)?;
        let vendored_path = Path::new(&request.path).join("charts").join(name);
        let download = match origin {
            // Read as a part of its parent, its links may lead anywhere in that.
            Origin::Vendored(versions) if !versions.is_empty() && vendored_path.is_dir() => {
                return wanted.choose(versions, &format!("charts/{name}")).map(|_| (version.clone(), None));
            }
            Origin::Vendored(_) => {
                return blocking(move || local(&reader, &vendored_path, &wanted).map(drop))
                    .await
                    .map(|()| (version.clone(), None));
            }
            Origin::Folder(path) => {
                let path = path.clone();
                let time = request.source_date_epoch;
                let packed = blocking(move || {
                    let chart = local(&reader, &path, &wanted)?;
                    Ok(archive::describe(&chart, archive::pack(&chart, time)?))
                });
                return packed.await.map(|archive| (archive.metadata.version.clone(), Some(archive)));
            }
            Origin::Registry => {
                let reference = Reference::parse(&format!("{}/{name}", repository.trim_end_matches('/')))?;
                let access = self.access_to_registry(&request.access, repository);
                self.registries.pull(&reference, (Some(version), false), &access, request.verify).await?
            }
            Origin::Repository(known) => {
                let listed = self.indexes.find(known, Freshness::Cached, name, wanted).await?;
                self.downloads.pull_listed(known, listed, request.verify).await?
            }
        };
        let mut checks = PullRequest::default();
        checks.verify = request.verify;
        checks.keyring = request.keyring.clone();
        let version = download.version.clone().unwrap_or_else(|| download.chart.metadata.version.clone());
        Ok((version, Some(self.downloads.checked(download, &checks)?.0)))
    }
}

fn local(reader: &ChartReader, path: &Path, wanted: &Wanted) -> Result<Chart> {
    let chart = reader.load_folder(path)?;
    wanted.choose(std::slice::from_ref(&chart.metadata.version), &path.display().to_string())?;
    Ok(chart)
}
