//! Releases on a cluster, in the records that Helm itself reads and writes.
//!
//! Every operation is a method of [`Cluster`] that takes a request and a [`Control`], and runs on the caller's tokio
//! runtime, which needs its time and I/O drivers.
//!
//! ```no_run
//! use charthouse::Chart;
//! use charthouse::release::{Cluster, ClusterOptions, Control, UpgradeRequest};
//!
//! # async fn ensure() -> charthouse::Result<()> {
//! let cluster = Cluster::connect(&ClusterOptions::default()).await?;
//! let mut request = UpgradeRequest::new("web");
//! request.install = true;
//! request.skip_unchanged = true;
//! let control = Control::new().on_event(|event| println!("{event:?}"));
//! let outcome = cluster.upgrade(&Chart::load("charts/web")?, &request, &control).await?;
//! println!("{:?}", outcome.reason);
//! # Ok(())
//! # }
//! ```

mod memory;

use std::fmt;
use std::sync::Arc;

pub use charthouse_model::release::*;
pub use charthouse_release::Control;
use charthouse_release::{Client, Connection, inspect, operation, query};

pub use self::memory::MemoryCluster;
use crate::{Chart, Diff, ErrorCode, RenderRequest, Rendered, Result, SystemHost};

/// A cluster, with its connections and its cached list of APIs. It is cheap to clone and can be shared between tasks.
///
/// Each operation runs as a task of its own. Dropping its future cancels it as [`Control::cancel`] does: one that
/// writes still records that it failed, as long as the runtime lives.
#[derive(Clone)]
pub struct Cluster(Arc<Connection>);

impl Cluster {
    /// Reads the kubeconfig and its credentials. It sends no request. If there is no kubeconfig at all, the first
    /// request fails, so a client dry run of an install needs none.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// let mut options = ClusterOptions::default();
    /// options.kubeconfig = Kubeconfig::Path("admin.conf".into());
    /// println!("{}", Cluster::connect(&options).await?.namespace());
    /// # Ok(()) }
    /// ```
    pub async fn connect(options: &ClusterOptions) -> Result<Self> {
        Connection::open(options, Arc::new(SystemHost::default())).await.map(Self)
    }

    /// The namespace of requests that name none.
    pub fn namespace(&self) -> &str {
        self.0.namespace()
    }

    fn client(&self, request: &impl Scoped, control: &Control) -> Result<Client> {
        Client::scoped(&self.0, control, request.scope())
    }

    /// Has every later request carry this bearer token, also those of the operations that run.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # fn example(cluster: Cluster, renewed: &str) -> Result<()> {
    /// cluster.set_token(renewed)?;
    /// # Ok(()) }
    /// ```
    pub fn set_token(&self, token: &str) -> Result<()> {
        self.0.set_token(token)
    }

    /// The newest tokens of the kubeconfig's OIDC provider, if this cluster has refreshed them. A kubeconfig file has
    /// them already. One that was given as text is never written, so keep the new text.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # fn example(cluster: Cluster, mut stored_text: String) {
    /// if let Some(text) = cluster.refreshed_tokens().and_then(|tokens| tokens.kubeconfig) {
    ///     stored_text = text;
    /// }
    /// # }
    /// ```
    pub fn refreshed_tokens(&self) -> Option<RefreshedTokens> {
        self.0.refreshed_tokens()
    }

    /// Installs a chart as a new release.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// let mut request = InstallRequest::new("web");
    /// request.rollback_on_failure = true;
    /// for change in cluster.install(&chart, &request, &Control::new()).await?.changes {
    ///     println!("{} {:?}", change.object, change.action);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn install(&self, chart: &Chart, request: &InstallRequest, control: &Control) -> Result<Outcome> {
        operation::install(self.client(request, control)?, chart.shared(), request.clone()).await
    }

    /// Upgrades a release to a chart and values, or ensures that it has them.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// let mut request = UpgradeRequest::new("web");
    /// request.values.push(Values::Set("replicaCount=3".into()));
    /// print!("{}", cluster.upgrade(&chart, &request, &Control::new()).await?.diff.unwrap_or_default());
    /// # Ok(()) }
    /// ```
    pub async fn upgrade(&self, chart: &Chart, request: &UpgradeRequest, control: &Control) -> Result<Outcome> {
        operation::upgrade(self.client(request, control)?, chart.shared(), request.clone()).await
    }

    /// Shows what an upgrade would change. It writes nothing.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// print!("{}", cluster.diff_upgrade(&chart, &DiffUpgradeRequest::new("web"), &Control::new()).await?);
    /// # Ok(()) }
    /// ```
    pub async fn diff_upgrade(&self, chart: &Chart, request: &DiffUpgradeRequest, control: &Control) -> Result<Diff> {
        operation::diff_upgrade(self.client(request, control)?, chart.shared(), request.clone()).await
    }

    /// Shows what differs between two revisions.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// print!("{}", cluster.diff_revision(&DiffRevisionRequest::new("web"), &Control::new()).await?);
    /// # Ok(()) }
    /// ```
    pub async fn diff_revision(&self, request: &DiffRevisionRequest, control: &Control) -> Result<Diff> {
        let request = request.clone();
        self.client(&request, control)?
            .read(|client| async move { operation::diff_revision(&client, &request).await })
            .await
    }

    /// Makes an earlier revision the latest.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// let mut request = RollbackRequest::new("web");
    /// request.revision = Some(1);
    /// cluster.rollback(&request, &Control::new()).await?;
    /// # Ok(()) }
    /// ```
    pub async fn rollback(&self, request: &RollbackRequest, control: &Control) -> Result<Outcome> {
        operation::rollback(self.client(request, control)?, request.clone()).await
    }

    /// Deletes a release's objects and records.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// let mut request = UninstallRequest::new("web");
    /// request.ignore_not_found = true;
    /// cluster.uninstall(&request, &Control::new()).await?;
    /// # Ok(()) }
    /// ```
    pub async fn uninstall(&self, request: &UninstallRequest, control: &Control) -> Result<Outcome> {
        operation::uninstall(self.client(request, control)?, request.clone()).await
    }

    /// Runs a release's test hooks.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// cluster.test(&TestRequest::new("web"), &Control::new()).await?;
    /// # Ok(()) }
    /// ```
    pub async fn test(&self, request: &TestRequest, control: &Control) -> Result<Outcome> {
        operation::test(self.client(request, control)?, request.clone()).await
    }

    /// Renders a chart with the cluster's version and APIs in place of the request's, and its objects behind `lookup`,
    /// as the handle's own user sees them.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// let mut request = RenderRequest::new("web");
    /// request.namespace = cluster.namespace().into();
    /// print!("{}", cluster.render(&chart, &request, &Control::new()).await?.manifest());
    /// # Ok(()) }
    /// ```
    pub async fn render(&self, chart: &Chart, request: &RenderRequest, control: &Control) -> Result<Rendered> {
        let (chart, request) = (chart.shared(), request.clone());
        let render = |client| async move { operation::preview::render(&client, chart, &request).await };
        Client::new(&self.0, control).read(render).await.map(Rendered::new)
    }

    /// Reads one revision.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// println!("{}", cluster.get(&GetRequest::new("web"), &Control::new()).await?.notes);
    /// # Ok(()) }
    /// ```
    pub async fn get(&self, request: &GetRequest, control: &Control) -> Result<Release> {
        let request = request.clone();
        self.client(&request, control)?.read(|client| async move { query::get(&client, &request).await }).await
    }

    /// Lists a release's revisions, oldest first.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// for release in cluster.history(&HistoryRequest::new("web"), &Control::new()).await? {
    ///     println!("{} {}", release.revision, release.status);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn history(&self, request: &HistoryRequest, control: &Control) -> Result<Vec<Release>> {
        let request = request.clone();
        self.client(&request, control)?.read(|client| async move { query::history(&client, &request).await }).await
    }

    /// Lists releases.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// for release in cluster.list(&ListRequest::default(), &Control::new()).await? {
    ///     println!("{} {}", release.name, release.chart.version);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn list(&self, request: &ListRequest, control: &Control) -> Result<Vec<Release>> {
        let request = request.clone();
        self.client(&request, control)?.read(|client| async move { query::list(&client, &request).await }).await
    }

    /// Reads one revision and the state of its objects.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// for status in cluster.status(&StatusRequest::new("web"), &Control::new()).await?.objects {
    ///     println!("{} {:?}", status.object, status.state);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn status(&self, request: &StatusRequest, control: &Control) -> Result<ReleaseStatus> {
        let request = request.clone();
        self.client(&request, control)?.read(|client| async move { inspect::status(&client, &request).await }).await
    }

    /// Waits until the objects of an existing release are ready.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// cluster.wait(&WaitRequest::new("web"), &Control::new()).await?;
    /// # Ok(()) }
    /// ```
    pub async fn wait(&self, request: &WaitRequest, control: &Control) -> Result<ReleaseStatus> {
        let request = request.clone();
        self.client(&request, control)?.read(|client| async move { inspect::wait(&client, &request).await }).await
    }

    /// Finds the objects that are missing or differ from the release's manifest.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// for drift in cluster.drift(&DriftRequest::new("web"), &Control::new()).await? {
    ///     println!("{} {:?}", drift.object, drift.fields);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn drift(&self, request: &DriftRequest, control: &Control) -> Result<Vec<Drift>> {
        let request = request.clone();
        self.client(&request, control)?.read(|client| async move { inspect::drift(&client, &request).await }).await
    }

    /// Finds the addresses at which a release can be reached.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// for endpoint in cluster.endpoints(&EndpointsRequest::new("web"), &Control::new()).await? {
    ///     println!("{}:{}", endpoint.host, endpoint.port);
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn endpoints(&self, request: &EndpointsRequest, control: &Control) -> Result<Vec<Endpoint>> {
        let request = request.clone();
        self.client(&request, control)?.read(|client| async move { inspect::endpoints(&client, &request).await }).await
    }

    /// Reports drift as [`Event::Drift`], first what there is and then as it happens. It succeeds when it is cancelled.
    ///
    /// ```no_run
    /// # use charthouse::{release::*, *};
    /// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
    /// let control = Control::new().on_event(|event| println!("{event:?}"));
    /// cluster.watch_drift(&DriftRequest::new("web"), &control).await?;
    /// # Ok(()) }
    /// ```
    pub async fn watch_drift(&self, request: &DriftRequest, control: &Control) -> Result<()> {
        let request = request.clone();
        let client = self.client(&request, control)?;
        match client.read(|client| async move { inspect::watch_drift(&client, &request).await }).await {
            Err(error) if error.code == ErrorCode::Cancelled => Ok(()),
            result => result,
        }
    }
}

/// Passes the objects and hooks of a render through a program and its arguments, as an install does. The request's
/// `show_only` and `include_crds` then apply to what it printed. It needs a runtime, but no cluster.
///
/// ```no_run
/// # use charthouse::{release::*, *};
/// # async fn example(cluster: Cluster, chart: Chart) -> Result<()> {
/// let request = RenderRequest::new("web");
/// let program = ["sed".into(), "s/nginx/httpd/".into()];
/// print!("{}", post_render(chart.render(&request)?, &program, &request).await?.manifest());
/// # Ok(()) }
/// ```
pub async fn post_render(rendered: Rendered, program: &[String], request: &RenderRequest) -> Result<Rendered> {
    operation::preview::post_render(rendered.0, program, request).await.map(Rendered::new)
}

/// As [`post_render`], through a function. It needs no runtime.
#[doc(hidden)]
pub fn post_render_with(
    rendered: Rendered,
    renderer: impl FnOnce(&str) -> Result<String>,
    request: &RenderRequest,
) -> Result<Rendered> {
    operation::preview::post_render_with(rendered.0, renderer, request).map(Rendered::new)
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("namespace", &self.namespace()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn futures_that_nobody_polls_do_not_hold_up_the_others() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut options = ClusterOptions::default();
        options.kubeconfig = Kubeconfig::Text(String::new());
        options.api_server = Some(format!("http://{}", server.local_addr().unwrap()));
        std::thread::spawn(move || {
            for mut stream in server.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\n{}");
            }
        });
        let cluster = Cluster::connect(&options).await.unwrap();
        let (request, control) = (ListRequest::default(), Control::new());
        let mut paused: Vec<_> = (0..100).map(|_| Box::pin(cluster.list(&request, &control))).collect();
        for future in &mut paused {
            tokio::task::yield_now().await;
            std::future::poll_fn(|context| future.as_mut().poll(context).is_pending().into()).await;
        }
        let listed = tokio::time::timeout(Duration::from_secs(60), cluster.list(&request, &control)).await;
        assert_eq!(listed.expect("it hangs").unwrap(), []);
    }
}
