//! The built-in objects that each chart's templates see.

use charthouse_model::RenderRequest;
use charthouse_template::Capabilities;
use charthouse_value::{Dict, Heap, Map, MapType, Outcome, Package, Value};

use super::chart_object::chart_object;
use super::checks::KubeVersion;
use super::jinja::is_jinja;
use crate::chart::Template;
use crate::rules::API_VERSIONS;
use crate::values::Node;

/// A template file as one chart of the render uses it.
pub struct BoundTemplate<'a> {
    /// Such as `app/charts/db/templates/secret.yaml`.
    pub path: &'a str,
    /// Such as `app/charts/db/templates`.
    pub base_path: &'a str,
    pub template: &'a Template,
    pub is_jinja: bool,
    /// Whether other templates can call it, but it is not rendered.
    pub is_left_out: bool,
    /// The dot, which all templates of the chart share.
    pub context: &'a Dict<'a>,
}

impl BoundTemplate<'_> {
    pub fn is_partial(&self) -> bool {
        self.is_left_out || is_partial(self.path)
    }
}

pub fn leave_out_all_but(templates: &mut [BoundTemplate<'_>], only: Option<&str>) {
    templates.iter_mut().for_each(|bound| bound.is_left_out = only.is_some_and(|only| only != bound.path));
}

pub fn is_partial(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
}

pub fn templates<'a>(
    heap: &'a Heap,
    root: &Node<'a>,
    values: &'a Dict<'a>,
    request: &'a RenderRequest,
    kube_version: KubeVersion<'a>,
) -> Outcome<Vec<BoundTemplate<'a>>> {
    let api_versions: Vec<&str> = API_VERSIONS
        .split(' ')
        .filter(|_| kube_version.discovered.is_none())
        .chain(request.api_versions.iter().map(String::as_str))
        .collect();
    let keeps_suffix = kube_version.discovered.is_some() || root.dialect.keeps_kube_version_suffix;
    let capabilities = Capabilities {
        kube_version: if keeps_suffix { kube_version.full } else { kube_version.normalized },
        normalized_kube_version: if kube_version.discovered.is_none() { kube_version.normalized } else { "" },
        major_and_minor: kube_version.major_and_minor(),
        api_versions: heap.copy_slice(&api_versions),
        dialect: root.dialect,
    };
    let namespace = if request.namespace.is_empty() { "default" } else { &request.namespace };
    let release = [
        ("Name", Value::str(&request.name)),
        ("Namespace", Value::str(namespace)),
        ("IsUpgrade", request.is_upgrade.into()),
        ("IsInstall", (!request.is_upgrade).into()),
        ("Revision", Value::int(request.revision.into())),
        ("Service", Value::str("Helm")),
    ];
    let release = Dict::from_entries(heap, release).into();
    let mut builder = Builder { heap, release, capabilities: capabilities.to_value(heap), templates: Vec::new() };
    builder.add_chart(root, root.name, values, true)?;
    Ok(builder.templates)
}

struct Builder<'a> {
    heap: &'a Heap,
    release: Value<'a>,
    capabilities: Value<'a>,
    templates: Vec<BoundTemplate<'a>>,
}

impl<'a> Builder<'a> {
    fn add_chart(
        &mut self,
        node: &Node<'a>,
        folder: &str,
        values: &'a Dict<'a>,
        is_root: bool,
    ) -> Outcome<&'a Dict<'a>> {
        let (heap, chart) = (self.heap, node.chart);
        let subcharts = Dict::new(heap);
        for child in &node.children {
            let own = values.get(child.name).and_then(Value::as_table).unwrap_or_else(|| Dict::new(heap));
            let context = self.add_chart(child, &child.folder_below(folder), own, false)?;
            subcharts.insert(heap, child.name, context.into());
        }
        let files =
            Dict::from_entries(heap, chart.files.iter().map(|file| (file.path.as_str(), Value::Bytes(&file.data))));
        let context = Dict::with_capacity(heap, 8);
        for (name, value) in [
            ("Chart", chart_object(heap, node, is_root)),
            ("Files", Value::Map(Map::new(files, MapType::Files))),
            ("Release", self.release),
            ("Capabilities", self.capabilities),
            ("Values", Value::Map(Map::new(values, MapType::Values(Package::of(node.dialect))))),
            ("Subcharts", subcharts.into()),
        ] {
            context.insert(heap, name, value);
        }
        let base_path = heap.str(&format!("{folder}/templates"));
        for template in chart.templates.iter().filter(|template| !chart.is_library() || is_partial(&template.file.path))
        {
            let path = heap.str(&[folder, "/", &template.file.path].concat());
            heap.account(size_of::<BoundTemplate<'_>>());
            let is_jinja = is_jinja(chart, path);
            self.templates.push(BoundTemplate { path, base_path, template, is_jinja, is_left_out: false, context });
        }
        heap.spend(chart.files.len() + chart.templates.len())?;
        Ok(context)
    }
}
