//! A cluster for unit tests.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use charthouse_memory::Server;
use charthouse_release::Connection;
use serde_json::Value;

use super::{Cluster, ClusterOptions, Fault, MemoryOptions, ObjectQuery};
use crate::{Result, SystemHost};

/// A test that has cut an operation off should not wait long to take the release over.
const LEASE: Duration = Duration::from_secs(2);

/// A [`Cluster`] whose objects are in memory, with the means to seed and read them, and to make things fail. Clones
/// share the objects.
#[derive(Clone)]
pub struct MemoryCluster {
    cluster: Cluster,
    server: Server,
}

impl Cluster {
    /// A cluster in memory, for unit tests. Operations run as on a real one, and workloads are ready at once.
    ///
    /// ```
    /// # use charthouse::{release::*, *};
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<()> {
    /// # let chart = Chart::load("../../examples/charts/hello")?;
    /// let cluster = Cluster::in_memory(&MemoryOptions::default()).await?;
    /// cluster.install(&chart, &InstallRequest::new("web"), &Control::new()).await?;
    /// assert_eq!(cluster.objects(&ObjectQuery::new("Deployment", ""))?.len(), 1);
    ///
    /// cluster.fail(&Fault::new(FaultPoint::Wait))?;
    /// let failure = cluster.wait(&WaitRequest::new("web"), &Control::new()).await.unwrap_err();
    /// assert_eq!(failure.code, ErrorCode::NotReady);
    /// # Ok(()) }
    /// ```
    pub async fn in_memory(options: &MemoryOptions) -> Result<MemoryCluster> {
        let host = Arc::new(SystemHost::default());
        let server = Server::new(options)?;
        let mut connecting = ClusterOptions::default();
        connecting.namespace = Some(server.namespace().to_owned());
        connecting.driver = options.driver;
        connecting.storage_namespace.clone_from(&options.storage_namespace);
        connecting.field_manager.clone_from(&options.field_manager);
        connecting.retry.interval = Duration::ZERO;
        connecting.lease = LEASE;
        Ok(MemoryCluster { cluster: Self(Connection::in_memory(&server, &connecting, host)?), server })
    }
}

impl MemoryCluster {
    /// Creates or replaces an object, and returns it as it is stored. The fields that this changes pass to the manager
    /// `test`. A namespace that is missing is created.
    pub fn put(&self, object: Value) -> Result<Value> {
        self.server.put(object).inspect(|_| self.cluster.0.forget_apis())
    }

    /// The objects that match, in order of group, kind, namespace and name.
    pub fn objects(&self, query: &ObjectQuery) -> Result<Vec<Value>> {
        self.server.objects(query)
    }

    /// Deletes the objects that match, and says how many there were. The query must name a kind.
    pub fn remove(&self, query: &ObjectQuery) -> Result<usize> {
        self.server.remove(query).inspect(|_| self.cluster.0.forget_apis())
    }

    /// Makes requests, hooks or waits fail from now on.
    pub fn fail(&self, fault: &Fault) -> Result<()> {
        self.server.fail(fault)
    }

    /// Ends every fault. What they held back becomes ready, but a Job that has failed stays so.
    pub fn mend(&self) {
        self.server.mend();
    }
}

impl Deref for MemoryCluster {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl fmt::Debug for MemoryCluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryCluster").field("namespace", &self.namespace()).finish_non_exhaustive()
    }
}
