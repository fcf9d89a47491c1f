//! A render in which each random value is a stand-in: the same every time, unless what it is made from changes.
//!
//! It is only ever compared. Its secrets are public, so it must not be installed.

use charthouse_model::{Host, RenderRequest, Result};
use charthouse_template::{Drawn, KeyCache, Tracker, Untraced};
use charthouse_value::Heap;

use super::{Basis, Environment, Job, RequestHost, blame};
use crate::chart::Chart;
use crate::output::Output;

/// Records hold digests of what this seed gives, so another would make each of their random values a change.
const SEED: u64 = 0;

/// Makes the stand-in renders of one operation, which share their keys.
pub struct StandIns {
    keys: KeyCache,
}

impl Default for StandIns {
    fn default() -> Self {
        Self { keys: KeyCache::one_per_kind() }
    }
}

impl StandIns {
    /// The clock stands at the request's `now`.
    pub fn render(&self, chart: &Chart, request: &RenderRequest, basis: &Basis, host: &dyn Host) -> Result<Output> {
        self.with_job(chart, request, basis, host, |job| job.output(Untraced))
    }

    /// As [`Self::render`], and says which of its bytes are stand-ins.
    pub fn track(
        &self,
        chart: &Chart,
        request: &RenderRequest,
        basis: &Basis,
        host: &dyn Host,
    ) -> Result<(Output, Drawn)> {
        self.with_job(chart, request, basis, host, |job| {
            let (pass, tracker) = job.run(job.values()?.0, Tracker::new(job.heap))?;
            let output = Output::new(job.heap, &job.root, pass, job.request, Vec::new());
            Ok((output.map_err(|invalid| blame::at_output(&invalid))??, tracker.finish()))
        })
    }

    fn with_job<T>(
        &self,
        chart: &Chart,
        request: &RenderRequest,
        basis: &Basis,
        host: &dyn Host,
        run: impl FnOnce(&Job<'_>) -> Result<T>,
    ) -> Result<T> {
        // The values were checked for the real render.
        let mut request = request.clone();
        request.seed = Some(SEED);
        request.skip_schema_validation = true;
        let (heap, host) = (Heap::new(request.limits), RequestHost::new(&request, host));
        let environment = Environment { host: &host, keys: Some(&self.keys) };
        run(&Job::prepare(&heap, chart, &request, environment)?.on(basis)?)
    }
}
