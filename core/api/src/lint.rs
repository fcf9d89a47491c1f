use crate::{Chart, Host, LintRequest, LintResult, Result};

impl Chart {
    /// Finds the mistakes of a chart and its values, each at the file and line to edit. They are in the result; an
    /// error means that the request itself is at fault.
    ///
    /// ```
    /// use charthouse::{Chart, LintRequest, Values};
    ///
    /// let mut request = LintRequest::default();
    /// request.values.push(Values::yaml("replicaCont: 3"));
    /// request.strict = true;
    /// let result = Chart::load("../../examples/charts/hello")?.lint(&request)?;
    /// assert!(!result.passed);
    /// assert_eq!(result.diagnostics[0].message, "no template reads `replicaCont`; did you mean `replicaCount`?");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    ///
    /// With [`LintRequest::all_branches`] it also searches for values that reach what these switch off.
    ///
    /// ```
    /// use charthouse::{Chart, LintRequest};
    ///
    /// let mut request = LintRequest::default();
    /// request.all_branches = true;
    /// let result = Chart::load("../../examples/charts/hello")?.lint(&request)?;
    /// assert!(result.passed);
    /// assert_eq!(result.coverage.map(|coverage| coverage.lines.percent()), Some(100.0));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn lint(&self, request: &LintRequest) -> Result<LintResult> {
        self.lint_with(request, &crate::SystemHost::default())
    }

    /// As [`Self::lint`], with a host of your own for `lookup`, files and schemas.
    ///
    /// ```
    /// use charthouse::{Chart, LintRequest, SystemHost};
    ///
    /// let chart = Chart::load("../../examples/charts/hello")?;
    /// assert!(chart.lint_with(&LintRequest::default(), &SystemHost::default())?.passed);
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn lint_with(&self, request: &LintRequest, host: &dyn Host) -> Result<LintResult> {
        let mut request = request.clone();
        request.folder = request.folder.or_else(|| self.folder().map(str::to_owned));
        charthouse_check::lint(self.loaded(), &request, host)
    }
}
