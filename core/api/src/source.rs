//! Charts from repositories and OCI registries, and the dependencies of charts.
//!
//! Every operation is a method of [`Sources`] that takes a request and a [`Control`], and runs on the caller's tokio
//! runtime, which needs its time and I/O drivers.
//!
//! ```no_run
//! use charthouse::source::{Control, PullRequest, SourceOptions, Sources};
//!
//! # async fn fetch() -> charthouse::Result<()> {
//! let mut request = PullRequest::new("web");
//! request.repo = Some("https://charts.example.com".into());
//! request.version = Some("^1.2".into());
//! let chart = Sources::new(&SourceOptions::default()).load(&request, &Control::new()).await?;
//! println!("{}", chart.metadata().version);
//! # Ok(())
//! # }
//! ```

use std::fmt;

pub use charthouse_model::release::{Event, RetryPolicy};
pub use charthouse_model::source::*;
pub use charthouse_release::Control;
use charthouse_source::{Client, blocking};

use crate::{Chart, Result, SystemHost};

/// Repositories and registries, with their credentials, caches and connections. It is cheap to clone and can be shared
/// between the tasks of one runtime.
#[derive(Clone)]
pub struct Sources(pub(crate) Client);

impl Sources {
    /// It reads no file and sends no request.
    pub fn new(options: &SourceOptions) -> Self {
        Self(Client::new(options, crate::folder::load))
    }

    /// The same sources, which ask `getter` for the URLs of other schemes than `http`, `https` and `oci`: indexes,
    /// archives, provenance files and, through [`Self::host`], files of values. It is given the credentials that may go to
    /// that URL. It runs on a thread of its own, and may block.
    ///
    /// ```
    /// # use charthouse::{source::*, *};
    /// let sources = Sources::new(&SourceOptions::default()).with_getter(|url, _access| match url {
    ///     "vault://web" => Ok(b"password: swordfish".to_vec()),
    ///     _ => Err(Error::new(ErrorCode::NotFound, "no such entry")),
    /// });
    /// assert!(sources.host().read_file("vault://web").is_ok());
    /// ```
    #[must_use]
    pub fn with_getter(&self, getter: impl Fn(&str, &Access) -> Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self(self.0.with_getter(std::sync::Arc::new(getter)))
    }

    /// Gets a Helm plugin's archive, for the command.
    #[doc(hidden)]
    pub async fn pull_plugin(&self, request: &PullRequest, control: &Control) -> Result<Archive> {
        self.run(control, |client| async move { client.plugins().pull(request).await }).await
    }

    /// The system's host, which may also fetch: the URLs of [`Values::File`](crate::Values::File) and
    /// [`Values::SetFile`](crate::Values::SetFile), and those that a chart's schema names. Pass it to
    /// [`Chart::render_with`] or [`Control::host`].
    pub fn host(&self) -> SystemHost {
        SystemHost { sources: Some(Self(self.0.detached())) }
    }

    /// Gets a chart, ready to render or install.
    pub async fn load(&self, request: &PullRequest, control: &Control) -> Result<Chart> {
        self.run(control, |client| async move { Ok(Chart::new(client.downloads().pull(request).await?.1)) }).await
    }

    /// Gets a chart's archive.
    pub async fn pull(&self, request: &PullRequest, control: &Control) -> Result<Archive> {
        self.run(control, |client| async move { Ok(client.downloads().pull(request).await?.0) }).await
    }

    /// Puts an archive in a registry.
    pub async fn push(&self, request: &PushRequest, control: &Control) -> Result<OciLocation> {
        self.run(control, |client| async move { client.registries().push(request).await }).await
    }

    /// Makes an archive of a folder. The same files give the same bytes.
    pub async fn package(&self, request: &PackageRequest, control: &Control) -> Result<Archive> {
        self.on_files(request, control, |client, request| client.archives().package(request)).await
    }

    /// Checks an archive on disk against its provenance file.
    pub async fn verify(&self, request: &VerifyRequest, control: &Control) -> Result<Archive> {
        self.on_files(request, control, |client, request| client.archives().verify(request)).await
    }

    /// Writes the `index.yaml` of a folder of archives, and gives its path.
    pub async fn write_index(&self, request: &IndexRequest, control: &Control) -> Result<String> {
        self.on_files(request, control, |client, request| client.publisher().write_index(request)).await
    }

    /// Finds charts in the repositories' indexes, the best match first.
    pub async fn search(&self, request: &SearchRequest, control: &Control) -> Result<Vec<SearchResult>> {
        self.run(control, |client| async move { client.search().run(request).await }).await
    }

    /// Fetches a repository's index, and stores it under a name. False if it is stored with the same settings already.
    pub async fn add_repository(&self, request: &AddRepositoryRequest, control: &Control) -> Result<bool> {
        self.run(control, |client| async move { client.repositories().add(request).await }).await
    }

    /// Forgets a stored repository and its index.
    pub async fn remove_repository(&self, name: &str, control: &Control) -> Result<()> {
        self.run(control, |client| async move { client.repositories().remove(name).await }).await
    }

    /// Fetches the indexes of the named repositories, or else of all. One that fails does not stop the others.
    pub async fn update_repositories(&self, names: &[String], control: &Control) -> Result<Vec<RepositoryUpdate>> {
        self.run(control, |client| async move { client.repositories().update(names).await }).await
    }

    /// Lists the names and URLs of the repositories, without credentials or queries.
    pub fn list_repositories(&self) -> Result<Vec<Repository>> {
        self.0.repositories().list()
    }

    /// Tries credentials on a registry, and stores them.
    pub async fn login(&self, request: &LoginRequest, control: &Control) -> Result<()> {
        self.run(control, |client| async move { client.registries().login(request).await }).await
    }

    /// Forgets the stored credentials of a registry.
    pub async fn logout(&self, host: &str, control: &Control) -> Result<()> {
        self.run(control, |client| async move { client.registries().logout(host).await }).await
    }

    /// Fills `charts/` with the latest versions that `Chart.yaml` allows, and writes `Chart.lock`.
    pub async fn update_dependencies(
        &self,
        request: &DependencyRequest,
        control: &Control,
    ) -> Result<DependencyUpdate> {
        self.run(control, |client| async move { client.dependencies().fill(request, false).await }).await
    }

    /// Fills `charts/` with the versions of `Chart.lock`. Without a lock, it updates.
    pub async fn build_dependencies(&self, request: &DependencyRequest, control: &Control) -> Result<DependencyUpdate> {
        self.run(control, |client| async move { client.dependencies().fill(request, true).await }).await
    }

    /// Compares what the chart at a path declares with what it has.
    pub async fn list_dependencies(&self, path: &str, control: &Control) -> Result<DependencyList> {
        self.on_files(&path.to_owned(), control, |client, path| client.dependencies().list(path)).await
    }

    async fn run<T, F: Future<Output = Result<T>>>(
        &self,
        control: &Control,
        work: impl FnOnce(Client) -> F,
    ) -> Result<T> {
        charthouse_release::supervise(control, |listener| work(self.0.reporting_to(listener))).await
    }

    async fn on_files<R: Clone + Send + 'static, T: Send + 'static>(
        &self,
        request: &R,
        control: &Control,
        work: fn(&Client, &R) -> Result<T>,
    ) -> Result<T> {
        let request = request.clone();
        self.run(control, |client| blocking(move || work(&client, &request))).await
    }
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sources").finish_non_exhaustive()
    }
}
