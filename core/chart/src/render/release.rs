//! What a render for a cluster needs beyond `helm template`: earlier values, and the chart as a record stores it.

use charthouse_model::{Diagnostic, Dialect, Host, Limits, Metadata, RenderRequest, Result};
use charthouse_template::Untraced;
use charthouse_value::{Dict, Heap, Value};
use serde_json::{Map, Value as Json};

use super::{Environment, Job};
use crate::chart::{Chart, File};
use crate::output::{Output, collect_crds};
use crate::rules::Nulls;
use crate::values::{Merger, Node, Origins, reuse, validate_against};

type Table = Map<String, Json>;

/// What a release and its cluster add to a request.
#[derive(Clone, Default)]
pub struct Basis {
    /// The major and minor version as a cluster gives them, such as `1` and `33+`. The request's API versions are then
    /// all that there are.
    pub discovered: Option<[String; 2]>,
    /// The user's values of an earlier revision. They count only if the request gives none, unless `merges_earlier`.
    pub earlier: Table,
    pub merges_earlier: bool,
    /// In place of the chart's own defaults.
    pub defaults: Option<Table>,
    /// For an inspection: `.Release.IsInstall` is false although it is no upgrade, as in `helm lint`.
    pub denies_install: bool,
    /// For an inspection: the path of the one template to render.
    pub only: Option<String>,
}

/// What is known of a release before its templates run.
pub struct Resolved {
    /// The user's values, merged.
    pub values: Table,
    /// With the enabled dependencies only, under their aliases, as Helm stores them.
    pub metadata: Metadata,
    /// The chart's defaults, with what it imports.
    pub defaults: Table,
    /// The files of `crds/` of the chart and its enabled subcharts.
    pub crds: Vec<File>,
}

/// Merges the values and selects the subcharts.
pub fn resolve(chart: &Chart, request: &RenderRequest, basis: &Basis, host: &dyn Host) -> Result<Resolved> {
    let heap = Heap::new(request.limits);
    let Job { layers, root, .. } = Job::prepare(&heap, chart, request, Environment { host, keys: None })?.on(basis)?;
    let mut metadata = chart.metadata.clone();
    metadata.dependencies.clear();
    for &declared in &root.dependencies {
        let mut dependency = declared.clone();
        dependency.name = root.name_of(declared).to_owned();
        dependency.enabled = true;
        metadata.dependencies.push(dependency);
    }
    let mut crds = Vec::new();
    collect_crds(&heap, &root, root.name, &mut crds)?;
    let (values, defaults) = (to_json(&heap, layers.merged)?, to_json(&heap, root.defaults(&heap)?)?);
    Ok(Resolved { values, metadata, defaults, crds })
}

/// As [`render`](super::render), on a basis.
pub fn render_release(chart: &Chart, request: &RenderRequest, basis: &Basis, host: &dyn Host) -> Result<Output> {
    let heap = Heap::new(request.limits);
    Job::prepare(&heap, chart, request, Environment { host, keys: None })?.on(basis)?.output(Untraced)
}

/// The violations of further JSON schemas, each given with its name. No template runs.
pub fn schema_violations<'s>(
    chart: &Chart,
    request: &RenderRequest,
    basis: &Basis,
    host: &dyn Host,
    schemas: impl Iterator<Item = (&'s str, &'s [u8])>,
) -> Result<Vec<Diagnostic>> {
    let heap = Heap::new(request.limits);
    let job = Job::prepare(&heap, chart, request, Environment { host, keys: None })?.on(basis)?;
    let (values, origins) = (job.values()?.0, Origins::new(&heap, &job.layers, &job.root));
    let found = schemas.map(|schema| validate_against(&heap, schema, values, &origins, host));
    Ok(found.collect::<Result<Vec<_>>>()?.concat())
}

/// A record's values over its chart's defaults. A record has no subcharts.
pub fn all_values(defaults: &Table, values: &Table, dialect: &'static Dialect) -> Result<Table> {
    let (heap, chart) = (Heap::new(Limits::default()), Chart::default());
    let values = from_json(&heap, values)?;
    let root = Node::resolve_over(&heap, &chart, dialect, Some(from_json(&heap, defaults)?), values)?;
    to_json(&heap, Merger::new(&heap).coalesce(&root, values, Nulls::Delete)?)
}

impl Job<'_> {
    pub(super) fn on(mut self, basis: &Basis) -> Result<Self> {
        let (heap, given) = (self.heap, self.layers.merged);
        self.kube_version.discovered =
            basis.discovered.as_ref().map(|numbers| numbers.each_ref().map(|text| heap.str(text)));
        let inherits = !basis.earlier.is_empty() && (basis.merges_earlier || given.is_empty());
        let defaults = basis.defaults.as_ref().map(|defaults| from_json(heap, defaults)).transpose()?;
        if inherits {
            reuse(heap, &self.root, given, from_json(heap, &basis.earlier)?, defaults)?;
        }
        if inherits || basis.defaults.is_some() {
            self.root = Node::resolve_over(heap, self.root.chart, self.root.dialect, defaults, given)?;
        }
        Ok(self)
    }
}

fn from_json<'a>(heap: &'a Heap, table: &Table) -> Result<&'a Dict<'a>> {
    Ok(Value::from_json_map(heap, table)?.as_table().unwrap_or_else(|| Dict::new(heap)))
}

fn to_json<'a>(heap: &Heap, table: &'a Dict<'a>) -> Result<Table> {
    Ok(if let Json::Object(table) = Value::from(table).to_json(heap)? { table } else { Table::new() })
}
