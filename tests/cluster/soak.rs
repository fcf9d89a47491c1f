//! Manages many releases at once through one cluster handle. soak.py runs and measures it.
//!
//! It works until a line comes on standard input, drops the handle at the next, and ends at the third. After each of
//! the first two it prints how many operations it has done.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use charthouse::release::{
    Cluster, ClusterOptions, Control, DriftRequest, Reason, RollbackRequest, StatusRequest, UninstallRequest,
    UpgradeRequest, WaitStrategy,
};
use charthouse::{Chart, Result, Values};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::Instant;

/// All releases take their next step together at each multiple of this, which leaves the machine idle in between.
const BEAT_SECONDS: u64 = 8;

#[derive(Clone)]
struct Manager {
    cluster: Cluster,
    chart: Chart,
    /// Cancelled when it is time to stop.
    stop: Control,
    operations: Arc<AtomicU64>,
    began: Instant,
}

#[tokio::main(flavor = "multi_thread", worker_threads = 2)]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [chart, count] = &arguments[..] else { return Err("usage: soak CHART COUNT".into()) };
    let (cluster, chart) = (Cluster::connect(&ClusterOptions::default()).await?, Chart::load(chart)?);
    let manager = Manager { cluster, chart, stop: Control::new(), operations: Arc::default(), began: Instant::now() };
    let mut releases: JoinSet<_> =
        (0..count.parse()?).map(|n: u32| manager.clone().manage(format!("app-{n}"))).collect();
    let next_line = || spawn_blocking(|| std::io::stdin().lines().next());
    tokio::select! {
        _ = next_line() => manager.stop.cancel(),
        Some(ended) = releases.join_next() => {
            eprintln!("a release ended early: {ended:?}");
            std::process::exit(1);
        }
    }
    releases.join_all().await.into_iter().collect::<Result<()>>()?;
    let operations = manager.operations.load(Ordering::Relaxed);
    println!("{operations}");
    next_line().await?;
    drop(manager);
    println!("{operations}");
    next_line().await?;
    Ok(())
}

impl Manager {
    /// Takes one release through its whole life, again and again.
    async fn manage(self, name: String) -> Result<()> {
        while !self.stop.is_cancelled() {
            self.ensure(&name, "one", Reason::Absent).await?;
            let (request, control) = (DriftRequest::new(&name), Control::new());
            tokio::select! {
                watched = self.cluster.watch_drift(&request, &control) => watched?,
                changed = self.change(&name) => changed?,
            }
            self.count(self.cluster.uninstall(&UninstallRequest::new(&name), &control).await)?;
            self.next_beat().await;
        }
        Ok(())
    }

    async fn change(&self, name: &str) -> Result<()> {
        let control = Control::new();
        self.next_beat().await;
        self.ensure(name, "one", Reason::Unchanged).await?;
        self.next_beat().await;
        self.ensure(name, "two", Reason::ValuesChanged).await?;
        self.next_beat().await;
        self.count(self.cluster.rollback(&RollbackRequest::new(name), &control).await)?;
        self.next_beat().await;
        self.count(self.cluster.status(&StatusRequest::new(name), &control).await)?;
        // An operation whose future is dropped must leave nothing behind either.
        let abandoned = tokio::time::timeout(Duration::from_millis(20), self.ensure(name, "one", Reason::Unchanged));
        abandoned.await.unwrap_or(Ok(()))?;
        self.next_beat().await;
        Ok(())
    }

    async fn next_beat(&self) {
        if !self.stop.is_cancelled() {
            let next = (self.began.elapsed().as_secs() + 1).next_multiple_of(BEAT_SECONDS);
            tokio::time::sleep_until(self.began + Duration::from_secs(next)).await;
        }
    }

    async fn ensure(&self, name: &str, text: &str, expected: Reason) -> Result<()> {
        let mut request = UpgradeRequest::new(name);
        (request.install, request.skip_unchanged, request.wait) = (true, true, WaitStrategy::Watcher);
        request.values.push(Values::Set(format!("text={text}")));
        let outcome = self.count(self.cluster.upgrade(&self.chart, &request, &Control::new()).await)?;
        assert_eq!(outcome.reason, Some(expected), "{name}");
        Ok(())
    }

    fn count<T>(&self, result: Result<T>) -> Result<T> {
        self.operations.fetch_add(1, Ordering::Relaxed);
        result
    }
}
