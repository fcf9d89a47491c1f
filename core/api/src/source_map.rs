use charthouse_chart::SourceTable;

use crate::{Chart, Host, RenderRequest, Result, SourceMap};

impl Chart {
    /// Renders the chart, and tells for each line of the manifest which template line wrote it and which values it
    /// read. This costs several renders. A request with common labels or annotations is refused.
    ///
    /// ```
    /// use charthouse::{Chart, RenderRequest};
    ///
    /// let map = Chart::load("../../examples/charts/hello")?.source_map(&RenderRequest::default())?;
    /// let replicas = map.lines.iter().find(|line| line.values.iter().any(|value| value.path == ["replicaCount"]));
    /// assert_eq!(replicas.map(|line| (&*line.file, line.line)), Some(("hello/templates/deployment.yaml", 6)));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn source_map(&self, request: &RenderRequest) -> Result<SourceMap> {
        self.source_map_with(request, &crate::SystemHost::default())
    }

    /// As [`Self::source_map`], with a host of your own.
    ///
    /// ```
    /// use charthouse::{Chart, RenderRequest, SystemHost};
    ///
    /// let chart = Chart::load("../../examples/charts/hello")?;
    /// let map = chart.source_map_with(&RenderRequest::default(), &SystemHost::default())?;
    /// assert_eq!(map.lines[0].file, "hello/templates/configmap.yaml");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn source_map_with(&self, request: &RenderRequest, host: &dyn Host) -> Result<SourceMap> {
        Ok(self.source_table(request, host)?.into_map())
    }

    /// The same map, in the compact form that the Python package reads.
    #[doc(hidden)]
    pub fn source_table(&self, request: &RenderRequest, host: &dyn Host) -> Result<SourceTable> {
        charthouse_chart::source_map(self.loaded(), request, self.environment(host))
    }
}
