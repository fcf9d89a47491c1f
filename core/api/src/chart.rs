use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use charthouse_chart::{Environment, File};
use charthouse_template::KeyCache;
use charthouse_value::{Heap, Value};

use crate::{Host, LoadOptions, Metadata, RenderRequest, Rendered, RenderedFile, Result};

/// A loaded chart, with its subcharts. It never changes, is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Chart(Arc<Loaded>);

struct Loaded {
    chart: charthouse_chart::Chart,
    /// The keys of seeded renders, so that a preview does not wait for the same RSA key twice.
    keys: KeyCache,
    /// Where it was loaded from, if that is a folder.
    folder: Option<String>,
}

impl Chart {
    pub(crate) fn new(chart: charthouse_chart::Chart) -> Self {
        Self(Arc::new(Loaded { chart, keys: KeyCache::default(), folder: None }))
    }

    /// Loads a chart from a folder or a `.tgz`.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// assert_eq!(chart.metadata().name, "hello");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`Self::load`], with other limits, with links that lead anywhere, or with metadata for a folder that has no
    /// `Chart.yaml`.
    ///
    /// ```
    /// use charthouse::{Chart, ErrorCode, LoadOptions};
    ///
    /// let mut options = LoadOptions::default();
    /// options.limits.file_size = 10;
    /// let error = Chart::load_with("../../examples/charts/hello", &options).unwrap_err();
    /// assert_eq!(error.code, ErrorCode::LimitExceeded);
    /// ```
    #[cfg(feature = "system")]
    pub fn load_with(path: impl AsRef<std::path::Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        let chart = crate::folder::load(path, options)?;
        let folder = path.to_str().filter(|_| path.is_dir()).map(str::to_owned);
        Ok(Self(Arc::new(Loaded { chart, keys: KeyCache::default(), folder })))
    }

    /// Loads a chart from the bytes of a `.tgz`.
    ///
    /// ```
    /// let error = charthouse::Chart::from_archive(b"<html>").unwrap_err();
    /// assert_eq!(error.code, charthouse::ErrorCode::InvalidArchive);
    /// ```
    pub fn from_archive(bytes: &[u8]) -> Result<Self> {
        Self::from_archive_with(bytes, &LoadOptions::default())
    }

    /// As [`Self::from_archive`], with options.
    ///
    /// ```
    /// use charthouse::{Chart, ErrorCode, LoadOptions};
    ///
    /// let mut options = LoadOptions::default();
    /// options.limits.chart_size = 1 << 20;
    /// assert_eq!(Chart::from_archive_with(b"", &options).unwrap_err().code, ErrorCode::InvalidArchive);
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn from_archive_with(bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        charthouse_chart::from_archive(bytes, options).map(Self::new)
    }

    /// Loads a chart from the paths and contents of its files, as if they were in a folder.
    ///
    /// ```
    /// let chart = charthouse::Chart::from_files([("Chart.yaml", "{name: app, version: 1.0.0}")])?;
    /// assert_eq!(chart.metadata().version, "1.0.0");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn from_files(files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>) -> Result<Self> {
        Self::from_files_with(files, &LoadOptions::default())
    }

    /// As [`Self::from_files`], with options. With metadata, templates alone make a chart:
    ///
    /// ```
    /// use charthouse::{Chart, LoadOptions, Metadata, RenderRequest};
    ///
    /// let mut options = LoadOptions::default();
    /// options.metadata = Some(Metadata::new("addon", "1.0.0"));
    /// let chart = Chart::from_files_with([("pod.yaml", "name: {{ .Chart.Name }}")], &options)?;
    /// let rendered = chart.render(&RenderRequest::default())?;
    /// assert_eq!(rendered.manifest(), "---\n# Source: addon/templates/pod.yaml\nname: addon\n");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn from_files_with(
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
        options: &LoadOptions,
    ) -> Result<Self> {
        let files = files.into_iter().map(|(path, data)| File { path: path.into(), data: data.into().into() });
        charthouse_chart::from_files(files.collect(), options).map(Self::new)
    }

    /// What `Chart.yaml` says.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// assert_eq!(chart.metadata().api_version, "v2");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn metadata(&self) -> &Metadata {
        &self.0.chart.metadata
    }

    /// The chart's own default values, without those of its subcharts.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// assert_eq!(chart.default_values()?["replicaCount"], 1);
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn default_values(&self) -> Result<serde_json::Value> {
        let heap = Heap::default();
        Ok(Value::from(self.0.chart.values.get(crate::HelmVersion::default().dialect())?.thaw(&heap)).to_json(&heap)?)
    }

    /// The text of `values.yaml`, with its comments.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// assert!(chart.default_values_yaml().unwrap().starts_with("# The text"));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn default_values_yaml(&self) -> Option<Cow<'_, str>> {
        self.0.chart.values_text.as_deref().map(String::from_utf8_lossy)
    }

    /// The text of `values.schema.json`.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// assert!(chart.schema().unwrap().contains("replicaCount"));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn schema(&self) -> Option<Cow<'_, str>> {
        self.0.chart.schema_text.as_deref().map(String::from_utf8_lossy)
    }

    /// The text of the README.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// assert!(chart.readme().unwrap().starts_with('#'));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn readme(&self) -> Option<Cow<'_, str>> {
        self.0.chart.readme().map(|file| String::from_utf8_lossy(&file.data))
    }

    /// For `charthouse show`: the files of `crds/`, then those of every subchart, enabled or not.
    #[doc(hidden)]
    pub fn crd_files(&self) -> Vec<RenderedFile> {
        fn collect(chart: &charthouse_chart::Chart, folder: &str) -> Vec<RenderedFile> {
            let file =
                |it: &File| RenderedFile::new(format!("{folder}/{}", it.path), String::from_utf8_lossy(&it.data));
            let below =
                chart.subcharts.iter().flat_map(|it| collect(it, &format!("{folder}/charts/{}", it.metadata.name)));
            chart.crds().map(file).chain(below).collect()
        }
        collect(&self.0.chart, &self.metadata().name)
    }

    /// Renders the chart as `helm template` does.
    ///
    /// ```
    /// use charthouse::{Chart, RenderRequest, Values};
    ///
    /// let mut request = RenderRequest::new("web");
    /// request.values.push(Values::yaml("replicaCount: 3"));
    /// let rendered = Chart::load("../../examples/charts/hello")?.render(&request)?;
    /// assert!(rendered.manifest().contains("replicas: 3"));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn render(&self, request: &RenderRequest) -> Result<Rendered> {
        self.render_with(request, &crate::SystemHost::default())
    }

    /// As [`Self::render`], with a host of your own for time, randomness, `lookup` and files.
    ///
    /// ```
    /// use charthouse::{Chart, Host, RenderRequest, SystemHost};
    ///
    /// struct Epoch;
    /// impl Host for Epoch {
    ///     fn now(&self) -> i128 {
    ///         0
    ///     }
    ///     fn fill_random(&self, bytes: &mut [u8]) -> charthouse::Result<()> {
    ///         SystemHost::default().fill_random(bytes)
    ///     }
    /// }
    /// let chart = Chart::from_files([
    ///     ("Chart.yaml", "{name: app, version: 1.0.0}"),
    ///     ("templates/t.yaml", "year: {{ now.Year }}"),
    /// ])?;
    /// assert!(chart.render_with(&RenderRequest::default(), &Epoch)?.manifest().contains("year: 1970"));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn render_with(&self, request: &RenderRequest, host: &dyn Host) -> Result<Rendered> {
        charthouse_chart::render(&self.0.chart, request, self.environment(host)).map(Rendered::new)
    }

    /// Renders each template to text, without reading that as YAML: to see what is wrong with it, or because it is
    /// not YAML at all. Partials and notes are left out.
    ///
    /// ```
    /// use charthouse::{Chart, RenderRequest};
    ///
    /// let chart = Chart::from_files([
    ///     ("Chart.yaml", "{name: app, version: 1.0.0}"),
    ///     ("templates/motd", "[{{ .Release.Name }}"),
    /// ])?;
    /// assert_eq!(chart.render_files(&RenderRequest::new("web"))?[0].text, "[web");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    #[cfg(feature = "system")]
    pub fn render_files(&self, request: &RenderRequest) -> Result<Vec<RenderedFile>> {
        self.render_files_with(request, &crate::SystemHost::default())
    }

    /// As [`Self::render_files`], with a host of your own.
    ///
    /// ```
    /// use charthouse::{Chart, RenderRequest, SystemHost};
    ///
    /// let chart = Chart::load("../../examples/charts/hello")?;
    /// let files = chart.render_files_with(&RenderRequest::default(), &SystemHost::default())?;
    /// assert!(files.iter().any(|file| file.source == "hello/templates/deployment.yaml"));
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn render_files_with(&self, request: &RenderRequest, host: &dyn Host) -> Result<Vec<RenderedFile>> {
        charthouse_chart::render_files(&self.0.chart, request, self.environment(host))
    }

    pub(crate) fn folder(&self) -> Option<&str> {
        self.0.folder.as_deref()
    }

    pub(crate) fn loaded(&self) -> &charthouse_chart::Chart {
        &self.0.chart
    }

    pub(crate) fn environment<'e>(&'e self, host: &'e dyn Host) -> Environment<'e> {
        Environment { host, keys: Some(&self.0.keys) }
    }
}

impl fmt::Debug for Chart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Metadata { name, version, .. } = self.metadata();
        f.debug_struct("Chart").field("name", name).field("version", version).finish_non_exhaustive()
    }
}

#[cfg(feature = "native-unpinned")]
impl Chart {
    /// The chart as the task of an operation holds it.
    pub(crate) fn shared(&self) -> charthouse_release::SharedChart {
        self.0.clone()
    }
}

#[cfg(feature = "native-unpinned")]
impl AsRef<charthouse_chart::Chart> for Loaded {
    fn as_ref(&self) -> &charthouse_chart::Chart {
        &self.chart
    }
}
