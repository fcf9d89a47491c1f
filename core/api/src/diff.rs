//! What a change of chart or values does, without a cluster.

use charthouse_check::chart_diff::Side;
use charthouse_check::values_report::are_alike;

use crate::{Chart, Diff, DiffRequest, Host, ManifestDiffRequest, Result};

impl Chart {
    /// Compares this chart's render with that of `new`, which may be the same chart with further values.
    ///
    /// ```
    /// use charthouse::{Chart, DiffRequest, Values};
    ///
    /// let chart = Chart::load("../../examples/charts/hello")?;
    /// let mut request = DiffRequest::default();
    /// request.new_values.push(Values::Set("replicaCount=3".into()));
    /// let diff = chart.diff(&chart, &request)?;
    /// assert_eq!(diff.changes[0].fields[0].path, "spec.replicas");
    /// assert!(diff.unified.contains("-  replicas: 1\n+  replicas: 3\n"));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn diff(&self, new: &Self, request: &DiffRequest) -> Result<Diff> {
        self.diff_with(new, request, &crate::SystemHost::default())
    }

    /// As [`Self::diff`], with a host of your own.
    ///
    /// ```
    /// use charthouse::{Chart, DiffRequest, SystemHost};
    ///
    /// let chart = Chart::load("../../examples/charts/hello")?;
    /// assert!(!chart.diff_with(&chart, &DiffRequest::default(), &SystemHost::default())?.has_changes());
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn diff_with(&self, new: &Self, request: &DiffRequest, host: &dyn Host) -> Result<Diff> {
        let has_successor = !are_alike(self.loaded(), new.loaded());
        new.diff_from(&Side::old(self.loaded(), request, host, has_successor)?, request, host)
    }

    /// The old side of a diff, for a caller that holds one chart at a time.
    #[doc(hidden)]
    pub fn diff_base(&self, request: &DiffRequest, host: &dyn Host) -> Result<Side> {
        Side::old(self.loaded(), request, host, true)
    }

    /// Compares what [`Self::diff_base`] gave with this chart's render.
    #[doc(hidden)]
    pub fn diff_from(&self, old: &Side, request: &DiffRequest, host: &dyn Host) -> Result<Diff> {
        old.diff(self.loaded(), request, host)
    }
}

/// Compares two manifests, or any two files of Kubernetes objects. Order, comments and style are not changes.
///
/// ```
/// let (old, new) = ("{kind: Secret, data: {a: b2xk}}", "{kind: Secret, data: {a: bmV3}}");
/// let diff = charthouse::diff_manifests(old, new, &Default::default())?;
/// assert_eq!(diff.changes[0].fields[0].new, "(hidden, new)");
/// # Ok::<(), charthouse::Error>(())
/// ```
pub fn diff_manifests(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>, request: &ManifestDiffRequest) -> Result<Diff> {
    charthouse_check::diff::diff_manifests(old.as_ref(), new.as_ref(), request)
}
