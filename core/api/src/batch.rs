//! Many renders in one call.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crate::{Chart, Error, ErrorCode, Host, RenderRequest, Rendered, Result};

/// Bounds the threads of [`Chart::render_many`], and lets another thread cancel it. Clones are cancelled together.
///
/// ```
/// use charthouse::{BatchControl, Chart, ErrorCode, RenderRequest};
///
/// let control = BatchControl::new().threads(2);
/// control.clone().cancel();
/// let results = Chart::load("../../examples/charts/hello")?.render_many(&[RenderRequest::new("web")], &control);
/// assert_eq!(results[0].as_ref().unwrap_err().code, ErrorCode::Cancelled);
/// # Ok::<(), charthouse::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BatchControl {
    threads: usize,
    is_cancelled: Arc<AtomicBool>,
}

impl BatchControl {
    /// Uses all cores.
    pub fn new() -> Self {
        Self::default()
    }

    /// Renders on at most this many threads. 0 stands for one on each core.
    #[must_use]
    pub fn threads(self, most: usize) -> Self {
        Self { threads: most, ..self }
    }

    /// Lets the renders that have begun end. The others fail with [`ErrorCode::Cancelled`].
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Does `work` for each item, and gives the results in the items' order. The front ends use this to keep their own
    /// work, such as reading requests, on the same threads.
    #[doc(hidden)]
    pub fn map<I: Sync, T: Send + Sync>(
        &self,
        items: &[I],
        host: &dyn Host,
        work: impl Fn(&I, &dyn Host) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        let results: Vec<OnceLock<Result<T>>> = items.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let take_items = |host: &dyn Host| {
            while !self.is_cancelled.load(Ordering::Relaxed)
                && let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(item) = items.get(index)
            {
                results[index].get_or_init(|| work(item, host));
            }
        };
        let most = if self.threads == 0 { items.len() } else { self.threads.min(items.len()) };
        match host.shared() {
            Some(shared) if most > 0 => shared.share_batch(most, &|| take_items(shared)),
            _ => take_items(host),
        }
        let cancelled = || Err(Error::new(ErrorCode::Cancelled, "the batch was cancelled before this render began"));
        results.into_iter().map(|result| result.into_inner().unwrap_or_else(cancelled)).collect()
    }
}

impl Chart {
    /// Renders the chart once for each request, on all cores. The results are in the order of the requests, and a
    /// failure is the result of its request alone. No thread outlives the call.
    ///
    /// ```
    /// use charthouse::{BatchControl, Chart, RenderRequest};
    ///
    /// let requests = ["web", "No Name", "shop"].map(RenderRequest::new);
    /// let results = Chart::load("../../examples/charts/hello")?.render_many(&requests, &BatchControl::new());
    /// assert!(results[1].is_err());
    /// assert!(results[2].as_ref().unwrap().manifest().contains("shop"));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn render_many(&self, requests: &[RenderRequest], control: &BatchControl) -> Vec<Result<Rendered>> {
        self.render_many_with(requests, control, &crate::SystemHost::default())
    }

    /// As [`Self::render_many`], with a host of your own. Unless that is [`shared`](Host::shared), the renders take
    /// turns on the caller's thread.
    ///
    /// ```
    /// use charthouse::{BatchControl, Chart, RenderRequest, SystemHost};
    ///
    /// let chart = Chart::load("../../examples/charts/hello")?;
    /// let results = chart.render_many_with(&[RenderRequest::new("web")], &BatchControl::new(), &SystemHost::default());
    /// assert!(results[0].is_ok());
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn render_many_with(
        &self,
        requests: &[RenderRequest],
        control: &BatchControl,
        host: &dyn Host,
    ) -> Vec<Result<Rendered>> {
        control.map(requests, host, |request, host| self.render_with(request, host))
    }
}

#[cfg(all(test, feature = "system"))]
mod tests {
    use std::collections::HashSet;
    use std::sync::{Barrier, Mutex};
    use std::thread;

    use super::*;
    use crate::{SystemHost, Values};

    #[test]
    fn results_are_those_of_single_renders_in_order() {
        let chart = Chart::load("../../examples/charts/hello").unwrap();
        let request = |number: u32| {
            let mut request = RenderRequest::new(if number % 7 == 3 { "No Name" } else { "web" });
            request.values.push(Values::Set(format!("replicaCount={}", number + 1)));
            request
        };
        let requests: Vec<_> = (0..50).map(request).collect();
        let checksum = |result: Result<Rendered>| result.map(|rendered| rendered.checksum());
        let singly: Vec<_> = requests.iter().map(|request| checksum(chart.render(request))).collect();
        assert_eq!(singly.iter().filter(|result| result.is_err()).count(), 7);
        assert_eq!(
            Vec::from_iter(chart.render_many(&requests, &BatchControl::new()).into_iter().map(checksum)),
            singly
        );
        assert!(chart.render_many(&[], &BatchControl::new()).is_empty());
    }

    #[test]
    fn every_core_takes_part() {
        let cores = thread::available_parallelism().unwrap().get();
        let all_at_once = Barrier::new(cores);
        let threads = BatchControl::new().map(&vec![(); cores], &SystemHost::default(), |(), _| {
            all_at_once.wait();
            Ok(thread::current().id())
        });
        assert_eq!(HashSet::<_>::from_iter(threads.into_iter().flatten()).len(), cores);
    }

    #[test]
    fn the_bound_also_holds_for_work_that_a_render_shares() {
        let threads = Mutex::new(HashSet::new());
        BatchControl::new().threads(1).map(&[(); 20], &SystemHost::default(), |(), host| {
            host.share_work(&|| _ = threads.lock().unwrap().insert(thread::current().id()));
            Ok(())
        });
        assert_eq!(threads.into_inner().unwrap(), HashSet::from([thread::current().id()]));
    }

    #[test]
    fn cancelling_keeps_what_has_begun() {
        let control = BatchControl::new().threads(1);
        let results = control.map(&[0, 1, 2], &SystemHost::default(), |&number, _| {
            if number == 1 {
                control.cancel();
            }
            Ok(number)
        });
        let results: Vec<_> = results.into_iter().map(|result| result.map_err(|error| error.code)).collect();
        assert_eq!(results, [Ok(0), Ok(1), Err(ErrorCode::Cancelled)]);
    }
}
