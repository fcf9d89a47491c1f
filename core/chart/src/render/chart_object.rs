//! `.Chart`: a Go struct, or a map with the names of that struct's fields.

use charthouse_model::{Dependency, Maintainer};
use charthouse_value::{Dict, Field, Heap, List, ListType, Map, MapType, Record, RecordType, Tag, Value};

use crate::values::{Node, import_paths};

static CHART: RecordType = RecordType::plain(
    "*struct { chart.Metadata; IsRoot bool }",
    &[Field { is_embedded: true, ..Field::new("Metadata") }, Field::new("IsRoot")],
);

static METADATA: RecordType = RecordType::plain(
    "*chart.Metadata",
    &[
        Field::tagged("Name", "name"),
        Field::tagged("Home", "home"),
        Field::tagged("Sources", "sources"),
        Field::tagged("Version", "version"),
        Field::tagged("Description", "description"),
        Field::tagged("Keywords", "keywords"),
        Field::tagged("Maintainers", "maintainers"),
        Field::tagged("Icon", "icon"),
        Field::tagged("APIVersion", "apiVersion"),
        Field::tagged("Condition", "condition"),
        Field::tagged("Tags", "tags"),
        Field::tagged("AppVersion", "appVersion"),
        Field::tagged("Deprecated", "deprecated"),
        Field::tagged("Annotations", "annotations"),
        Field::tagged("KubeVersion", "kubeVersion"),
        Field::tagged("Dependencies", "dependencies"),
        Field::tagged("Type", "type"),
    ],
);

static MAINTAINER: RecordType = RecordType::plain(
    "*chart.Maintainer",
    &[Field::tagged("Name", "name"), Field::tagged("Email", "email"), Field::tagged("URL", "url")],
);

const fn dependency_field(name: &'static str, key: &'static str, omits_empty: bool) -> Field {
    let tag = Some(Tag { name: key, omits_empty });
    Field { json: tag, yaml: tag, ..Field::new(name) }
}

static DEPENDENCY: RecordType = RecordType::plain(
    "*chart.Dependency",
    &[
        dependency_field("Name", "name", false),
        dependency_field("Version", "version", true),
        dependency_field("Repository", "repository", false),
        dependency_field("Condition", "condition", true),
        dependency_field("Tags", "tags", true),
        dependency_field("Enabled", "enabled", true),
        dependency_field("ImportValues", "import-values", true),
        dependency_field("Alias", "alias", true),
    ],
);

pub fn chart_object<'a>(heap: &'a Heap, node: &Node<'a>, is_root: bool) -> Value<'a> {
    let builder = Builder { heap, node, is_struct: node.dialect.chart_is_struct };
    let metadata = builder.metadata();
    if builder.is_struct {
        let metadata = Value::Record(Record::new(heap, &METADATA, &metadata));
        return Value::Record(Record::new(heap, &CHART, &[metadata, is_root.into()]));
    }
    let names = METADATA.fields.iter().map(|field| field.name);
    Dict::from_entries(heap, names.zip(metadata).chain([("IsRoot", is_root.into())])).into()
}

struct Builder<'n, 'a> {
    heap: &'a Heap,
    node: &'n Node<'a>,
    is_struct: bool,
}

impl<'a> Builder<'_, 'a> {
    /// In the order of [`METADATA`].
    fn metadata(&self) -> [Value<'a>; 17] {
        let (chart, metadata) = (self.node.chart, &self.node.chart.metadata);
        let annotations = metadata.annotations.iter().map(|(key, text)| (key.as_str(), Value::str(text)));
        let annotations = Dict::from_entries(self.heap, annotations);
        let maintainers = metadata.maintainers.iter().map(|Maintainer { name, email, url, .. }| {
            self.item(&MAINTAINER, &[name, email, url].map(|text| Value::str(text)))
        });
        let dependencies = self.node.dependencies.iter().map(|dependency| self.dependency(dependency));
        [
            Value::str(self.node.name),
            Value::str(&metadata.home),
            self.strings(&metadata.sources, chart.declares_sources),
            Value::str(self.node.versions[0]),
            Value::str(&metadata.description),
            self.strings(&metadata.keywords, chart.declares_keywords),
            self.list(ListType::Maintainers, maintainers, chart.declares_maintainers),
            Value::str(&metadata.icon),
            Value::str(&metadata.api_version),
            Value::str(&metadata.condition),
            Value::str(&metadata.tags),
            Value::str(self.node.versions[1]),
            metadata.deprecated.into(),
            Value::Map(Map { dict: annotations, ty: MapType::Strings, is_nil: !chart.declares_annotations }),
            Value::str(&metadata.kube_version),
            self.list(ListType::Dependencies, dependencies, false),
            Value::str(&metadata.chart_type),
        ]
    }

    fn dependency(&self, dependency: &'a Dependency) -> Value<'a> {
        let heap = self.heap;
        let imports = dependency.import_values.iter().filter_map(import_paths).map(|(child, parent)| {
            let paths = [("child", Value::string(heap, child)), ("parent", Value::string(heap, parent))];
            Value::Map(Map::new(Dict::from_entries(heap, paths), MapType::Strings))
        });
        let values = [
            Value::str(self.node.name_of(dependency)),
            Value::str(&dependency.version),
            Value::str(&dependency.repository),
            Value::str(&dependency.condition),
            self.strings(&dependency.tags, false),
            (self.node.is_selected || dependency.enabled).into(),
            self.list(ListType::Any, imports, false),
            Value::str(&dependency.alias),
        ];
        self.item(&DEPENDENCY, &values)
    }

    /// A maintainer or a dependency.
    fn item(&self, ty: &'static RecordType, values: &[Value<'a>]) -> Value<'a> {
        if self.is_struct {
            return Value::Record(Record::new(self.heap, ty, values).with_pointer(true));
        }
        Dict::from_entries(self.heap, ty.fields.iter().map(|field| field.name).zip(values.iter().copied())).into()
    }

    fn strings(&self, texts: &'a [String], is_declared: bool) -> Value<'a> {
        self.list(ListType::Strings, texts.iter().map(|text| Value::str(text)), is_declared)
    }

    /// In a map, every list is of any values, and none is nil.
    fn list(&self, ty: ListType, items: impl Iterator<Item = Value<'a>>, is_declared: bool) -> Value<'a> {
        let list = List::new(self.heap, ListType::Any, &items.collect::<Vec<_>>());
        if self.is_struct { List { ty, is_nil: list.is_empty() && !is_declared, ..list } } else { list }.into()
    }
}
