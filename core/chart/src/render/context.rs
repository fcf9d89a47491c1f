//! The built-in objects that each chart's templates see.

use charthouse_model::{Dependency, Maintainer, RenderRequest};
use charthouse_template::Capabilities;
use charthouse_value::{Dict, Heap, List, ListType, Map, MapType, Outcome, Value};

use super::checks::KubeVersion;
use super::jinja::is_jinja;
use crate::chart::Template;
use crate::rules::{API_VERSIONS, HELM_VERSION};
use crate::values::{Node, import_paths};

/// A template file as one chart of the render uses it.
pub struct BoundTemplate<'a> {
    /// Such as `app/charts/db/templates/secret.yaml`.
    pub path: &'a str,
    /// Such as `app/charts/db/templates`.
    pub base_path: &'a str,
    pub template: &'a Template,
    pub is_jinja: bool,
    /// The dot, which all templates of the chart share.
    pub context: &'a Dict<'a>,
}

impl BoundTemplate<'_> {
    pub fn is_partial(&self) -> bool {
        is_partial(self.path)
    }
}

fn is_partial(path: &str) -> bool {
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
    let capabilities = Capabilities {
        kube_version: kube_version.full,
        normalized_kube_version: if kube_version.discovered.is_none() { kube_version.normalized } else { "" },
        major_and_minor: kube_version.major_and_minor(),
        api_versions: heap.copy_slice(&api_versions),
        helm_version: HELM_VERSION,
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
            let context = self.add_chart(child, &format!("{folder}/charts/{}", child.name), own, false)?;
            subcharts.insert(heap, child.name, context.into());
        }
        let files =
            Dict::from_entries(heap, chart.files.iter().map(|file| (file.path.as_str(), Value::Bytes(&file.data))));
        let context = Dict::with_capacity(heap, 8);
        for (name, value) in [
            ("Chart", self.metadata(node, is_root).into()),
            ("Files", Value::Map(Map::new(files, MapType::Files))),
            ("Release", self.release),
            ("Capabilities", self.capabilities),
            ("Values", Value::Map(Map::new(values, MapType::Values))),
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
            self.templates.push(BoundTemplate { path, base_path, template, is_jinja, context });
        }
        heap.spend(chart.files.len() + chart.templates.len())?;
        Ok(context)
    }

    /// `.Chart` is a map with the names of Go's fields, empty ones included.
    fn metadata(&self, node: &Node<'a>, is_root: bool) -> &'a Dict<'a> {
        let (heap, metadata) = (self.heap, &node.chart.metadata);
        let annotations =
            Dict::from_entries(heap, metadata.annotations.iter().map(|(key, text)| (key.as_str(), Value::str(text))));
        let annotations = Map { dict: annotations, ty: MapType::Strings, is_nil: !node.chart.declares_annotations };
        let entries = [
            ("Name", Value::str(node.name)),
            ("Home", Value::str(&metadata.home)),
            ("Sources", self.strings(&metadata.sources)),
            ("Version", Value::str(&metadata.version)),
            ("Description", Value::str(&metadata.description)),
            ("Keywords", self.strings(&metadata.keywords)),
            ("Maintainers", self.list(metadata.maintainers.iter().map(|maintainer| self.maintainer(maintainer)))),
            ("Icon", Value::str(&metadata.icon)),
            ("APIVersion", Value::str(&metadata.api_version)),
            ("Condition", Value::str(&metadata.condition)),
            ("Tags", Value::str(&metadata.tags)),
            ("AppVersion", Value::str(&metadata.app_version)),
            ("Deprecated", metadata.deprecated.into()),
            ("Annotations", Value::Map(annotations)),
            ("KubeVersion", Value::str(&metadata.kube_version)),
            ("Dependencies", self.list(node.dependencies.iter().map(|dependency| self.dependency(node, dependency)))),
            ("Type", Value::str(&metadata.chart_type)),
            ("IsRoot", is_root.into()),
        ];
        Dict::from_entries(heap, entries)
    }

    fn maintainer(&self, Maintainer { name, email, url, .. }: &'a Maintainer) -> Value<'a> {
        Dict::from_entries(
            self.heap,
            [("Name", name), ("Email", email), ("URL", url)].map(|(key, text)| (key, Value::str(text))),
        )
        .into()
    }

    fn dependency(&self, node: &Node<'a>, dependency: &'a Dependency) -> Value<'a> {
        let heap = self.heap;
        let imports = dependency.import_values.iter().filter_map(import_paths).map(|(child, parent)| {
            let paths = [("child", Value::string(heap, child)), ("parent", Value::string(heap, parent))];
            Value::Map(Map::new(Dict::from_entries(heap, paths), MapType::Strings))
        });
        let entries = [
            ("Name", Value::str(node.name_of(dependency))),
            ("Version", Value::str(&dependency.version)),
            ("Repository", Value::str(&dependency.repository)),
            ("Condition", Value::str(&dependency.condition)),
            ("Tags", self.strings(&dependency.tags)),
            ("Enabled", (node.is_selected || dependency.enabled).into()),
            ("ImportValues", self.list(imports)),
            ("Alias", Value::str(&dependency.alias)),
        ];
        Dict::from_entries(heap, entries).into()
    }

    fn strings(&self, texts: &'a [String]) -> Value<'a> {
        self.list(texts.iter().map(|text| Value::str(text)))
    }

    fn list(&self, items: impl Iterator<Item = Value<'a>>) -> Value<'a> {
        List::new(self.heap, ListType::Any, &items.collect::<Vec<_>>()).into()
    }
}
