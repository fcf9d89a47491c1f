//! Helm's `--qps` and `--burst-limit`.

use std::sync::Mutex;
use std::time::Duration;

use charthouse_model::Result;
use charthouse_model::release::ClusterOptions;
use charthouse_net::locked;
use tokio::time::Instant;

use crate::failure::invalid_request;

/// What client-go takes for a zero.
const FALLBACK_QPS: f64 = 5.0;
const FALLBACK_BURST: u32 = 10;
const LEAST_QPS: f64 = 0.001;

pub(super) struct Throttle {
    interval: Duration,
    /// How far ahead of the steady rate a request may be.
    credit: Duration,
    /// When the next request is due at the steady rate.
    due: Mutex<Instant>,
}

impl Throttle {
    /// None if there is no limit. Helm's defaults mean none, as every plugin is handed them.
    pub fn of(options: &ClusterOptions) -> Result<Option<Self>> {
        let ClusterOptions { qps, burst_limit, .. } = *options;
        if !qps.is_finite() || (qps > 0.0 && qps < LEAST_QPS) {
            return Err(invalid_request(format!("qps must be a number, and if it is above zero at least {LEAST_QPS}")));
        }
        let Ok(burst) = u32::try_from(burst_limit) else { return Ok(None) };
        if qps < 0.0 || (qps == 0.0 && burst_limit == ClusterOptions::default().burst_limit) {
            return Ok(None);
        }
        let interval = Duration::from_secs_f64(1.0 / if qps == 0.0 { FALLBACK_QPS } else { qps });
        let credit = interval * (if burst == 0 { FALLBACK_BURST } else { burst } - 1);
        Ok(Some(Self { interval, credit, due: Mutex::new(Instant::now()) }))
    }

    pub async fn wait(&self) {
        tokio::time::sleep(self.reserve(Instant::now())).await;
    }

    /// Books a request, and says how long it has to wait.
    fn reserve(&self, now: Instant) -> Duration {
        let mut due = locked(&self.due);
        let ahead = due.saturating_duration_since(now);
        *due = now + ahead + self.interval;
        ahead.saturating_sub(self.credit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds that each of four requests waits, if they come at once.
    fn waits(qps: f64, burst_limit: i32) -> Option<Vec<u128>> {
        let mut options = ClusterOptions::default();
        options.qps = qps;
        options.burst_limit = burst_limit;
        let throttle = Throttle::of(&options).unwrap()?;
        let now = Instant::now();
        Some((0..4).map(|_| throttle.reserve(now).as_millis()).collect())
    }

    #[test]
    fn a_burst_goes_at_once_and_the_rest_at_the_rate() {
        assert_eq!(waits(10.0, 2), Some(vec![0, 0, 100, 200]));
        assert_eq!(waits(0.0, 1), Some(vec![0, 200, 400, 600]));
        assert_eq!(waits(1.0, 0), Some(vec![0, 0, 0, 0]));
        assert_eq!([waits(0.0, 100), waits(-1.0, 1), waits(1.0, -1)], [None, None, None]);
    }
}
