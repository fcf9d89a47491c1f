//! Keeps a release as it should be: installs it, skips it while nothing changes, and restores objects and fields that
//! were deleted.
//!
//!     cargo run --example reconciler -- NAME CHART [KEY=VALUE]...

use std::sync::Arc;
use std::time::Duration;

use charthouse::release::{Cluster, ClusterOptions, Control, Drift, DriftRequest, Event, UpgradeRequest};
use charthouse::{Chart, Values};
use tokio::sync::Notify;

const RESYNC: Duration = Duration::from_secs(60);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, chart, settings @ ..] = &arguments[..] else {
        return Err("usage: reconciler NAME CHART [KEY=VALUE]...".into());
    };
    let chart = Chart::load(chart)?;
    let cluster = Cluster::connect(&ClusterOptions::default()).await?;
    let mut request = UpgradeRequest::new(name);
    request.install = true;
    request.skip_unchanged = true;
    request.reset_values = true;
    request.values = settings.iter().cloned().map(Values::Set).collect();

    loop {
        match cluster.upgrade(&chart, &request, &Control::new()).await {
            Ok(outcome) => {
                if let (Some(reason), Some(release)) = (outcome.reason, outcome.release) {
                    println!("{reason:?}: revision {}, {} objects written", release.revision, outcome.changes.len());
                }
                until_drift(&cluster, name, outcome.drift).await;
            }
            Err(error) if error.retryable => {
                eprintln!("will try again: {error}");
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
            Err(error) => return Err(error.into()),
        }
    }
}

/// Returns when an object of the release is deleted or edited, and otherwise when it is time to look again. What
/// others have `taken` stays theirs, and is no news.
async fn until_drift(cluster: &Cluster, name: &str, taken: Vec<Drift>) {
    let drifted = Arc::new(Notify::new());
    let notifier = drifted.clone();
    let control = Control::new().on_event(move |event| {
        if matches!(event, Event::Drift(drift) if !taken.contains(drift)) {
            notifier.notify_one();
        }
    });
    let request = DriftRequest::new(name);
    tokio::select! {
        () = drifted.notified() => {}
        () = tokio::time::sleep(RESYNC) => {}
        Err(error) = cluster.watch_drift(&request, &control) => {
            eprintln!("cannot watch: {error}");
            tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
        }
    }
}
