//! Writing the files of `crds/`.

use charthouse_model::Result;
use charthouse_model::release::{Phase, WaitStrategy};

use super::{Executor, Ledger};
use crate::cluster::{Target, resources_of};
use crate::method::Method;
use crate::plan::Step;
use crate::wait;

impl Executor {
    pub async fn apply_crds(&self, steps: &[Step]) -> Result<()> {
        if steps.is_empty() {
            return Ok(());
        }
        let _phase = self.client.phase(Phase::Crds);
        self.apply_all(
            steps,
            Method { server_side: true, force_conflicts: true, ..Method::default() },
            &Ledger::default(),
        )
        .await?;
        self.await_crds(steps.iter().map(|step| step.target.clone()).collect()).await
    }

    /// Discovery lists a kind a moment after its CRD is established.
    async fn await_crds(&self, mut written: Vec<Target>) -> Result<()> {
        const POLL: std::time::Duration = std::time::Duration::from_millis(100);
        written.retain(|target| target.id.kind == "CustomResourceDefinition");
        wait::until_ready(&self.client, &written, WaitStrategy::Watcher, false, self.timeout).await?;
        for _ in 0..50 {
            let discovery = self.client.rediscover().await?;
            let is_listed = |crd: &Target| {
                resources_of(&crd.content).iter().all(|each| discovery.find(&each.api_version, &each.kind).is_some())
            };
            if written.iter().all(is_listed) {
                break;
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }
}
