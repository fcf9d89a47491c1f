//! A loaded chart.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use charthouse_model::{Dialect, ErrorCode, Metadata};
use charthouse_template::{Compiled, SyntaxError, compile};

use crate::load::fault_at;
use crate::schema::SchemaCache;
use crate::values::Defaults;

/// A file of a chart. Those of an archive share one buffer.
#[derive(Clone, Debug)]
pub struct File {
    /// Relative to the chart, with `/` between folders.
    pub path: String,
    pub data: Bytes,
}

/// Filled when a render first needs it, so the templates of a disabled subchart cost nothing.
pub(crate) type CompiledOnce = Arc<OnceLock<Result<Compiled, SyntaxError>>>;

#[derive(Clone)]
pub(crate) struct Template {
    pub file: File,
    /// Shared by the copies of a library chart that several subcharts vendor.
    pub compiled: CompiledOnce,
}

impl Template {
    pub fn compiled(&self) -> Result<&Compiled, &SyntaxError> {
        self.compiled.get_or_init(|| compile(&self.file.data)).as_ref()
    }
}

/// A chart with its subcharts. It never changes, and any number of threads can render it at once.
#[derive(Clone, Default)]
pub struct Chart {
    pub metadata: Metadata,
    /// The text of `Chart.yaml`, to point into.
    pub metadata_text: Bytes,
    /// Helm treats `dependencies: []` unlike no such key.
    pub(crate) declares_dependencies: bool,
    /// Helm's `.Chart.Annotations` is a nil map without the key.
    pub(crate) declares_annotations: bool,
    /// Where `.Chart` is a struct, each of these lists is nil without its key.
    pub(crate) declares_sources: bool,
    pub(crate) declares_keywords: bool,
    pub(crate) declares_maintainers: bool,
    pub lock_text: Option<Bytes>,
    pub values: Defaults,
    pub values_text: Option<Bytes>,
    pub schema_text: Option<Bytes>,
    pub(crate) schema: SchemaCache,
    pub(crate) templates: Vec<Template>,
    /// What `.Files` holds.
    pub files: Vec<File>,
    pub subcharts: Vec<Chart>,
    /// The name of a subchart's folder or archive in `charts/`.
    pub entry: String,
}

impl Chart {
    pub(crate) fn is_library(&self) -> bool {
        self.metadata.chart_type == "library"
    }

    /// Fails where this version of Helm would not load the chart. Loading has refused what none of them takes.
    pub fn check_loadable(&self, dialect: &Dialect) -> charthouse_model::Result<()> {
        let api_version = &self.metadata.api_version;
        if dialect.checks_api_version && !matches!(api_version.as_str(), "v1" | "v2") {
            let message = format!("apiVersion {api_version:?} is not supported; it must be v1 or v2");
            return Err(fault_at(self, &self.metadata.name, &["apiVersion"], ErrorCode::InvalidChart, message));
        }
        self.check_defaults(dialect)
    }

    fn check_defaults(&self, dialect: &Dialect) -> charthouse_model::Result<()> {
        self.values.get(dialect)?;
        self.subcharts.iter().try_for_each(|subchart| subchart.check_defaults(dialect))
    }

    /// A release's record holds its chart without subcharts, so that chart can render only with another's.
    pub fn borrow_subcharts(&mut self, lender: &Self) {
        self.subcharts.clone_from(&lender.subcharts);
        self.metadata.dependencies.clone_from(&lender.metadata.dependencies);
        self.declares_dependencies = lender.declares_dependencies;
    }

    /// The files of `templates/`.
    pub fn template_files(&self) -> impl Iterator<Item = &File> {
        self.templates.iter().map(|template| &template.file)
    }

    /// Those that are no Jinja, each with its code unless it does not parse.
    pub fn go_templates(&self) -> impl Iterator<Item = (&File, Option<&Compiled>)> {
        let templates = self.templates.iter().filter(|template| !crate::render::is_jinja(self, &template.file.path));
        templates.map(|template| (&template.file, template.compiled().ok()))
    }

    /// The file that `helm show readme` prints.
    pub fn readme(&self) -> Option<&File> {
        let names = ["readme.md", "readme.txt", "readme"];
        self.files.iter().find(|file| names.iter().any(|name| file.path.eq_ignore_ascii_case(name)))
    }

    /// The files of `crds/` that Helm installs.
    pub fn crds(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| {
            let extension = file.path.rsplit('.').next().unwrap_or_default();
            file.path.starts_with("crds/")
                && ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    }
}
