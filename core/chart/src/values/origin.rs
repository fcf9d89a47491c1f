//! Finds the file and line that supplied a value.

use std::cell::OnceCell;

use charthouse_model::Diagnostic;
use charthouse_value::yaml::{Outline, Spot};
use charthouse_value::{Dict, Heap, Value};

use super::{Layers, Node};

/// One source of values.
pub struct Source<'a> {
    pub(super) heap: &'a Heap,
    pub name: String,
    pub text: Option<&'a [u8]>,
    pub table: &'a Dict<'a>,
    /// Whether the caller gave it, rather than a chart.
    pub is_given: bool,
    /// The names of the subcharts that lead from the root's values to this source's.
    pub scope: Vec<&'a str>,
    outline: OnceCell<Outline<'a>>,
}

/// Every source of a render's values, the strongest first.
pub struct Origins<'a> {
    pub sources: Vec<Source<'a>>,
}

/// Where one value is written.
pub struct Supplier<'s, 'a> {
    pub source: &'s Source<'a>,
    /// None in a source that has no text, such as `--set`.
    pub spot: Option<Spot<'a>>,
}

impl<'a> Origins<'a> {
    pub(crate) fn new(heap: &'a Heap, layers: &Layers<'a>, root: &Node<'a>) -> Self {
        let given = layers.layers.iter().rev().filter_map(|layer| {
            let (name, text, table) = (layer.name(), layer.text, layer.alone(heap)?);
            Some(Source { heap, name, text, table, is_given: true, scope: Vec::new(), outline: OnceCell::new() })
        });
        let mut origins = Self { sources: given.collect() };
        origins.add_chart(heap, root, root.name, Vec::new());
        origins
    }

    fn add_chart(&mut self, heap: &'a Heap, node: &Node<'a>, folder: &str, scope: Vec<&'a str>) {
        heap.account(folder.len());
        if !heap.affords(1) {
            return;
        }
        if let text @ Some(_) = node.chart.values_text.as_deref() {
            let (name, table, scope) =
                (format!("{folder}/values.yaml"), node.chart.values.thaw(heap, node.dialect), scope.clone());
            self.sources.push(Source { heap, name, text, table, is_given: false, scope, outline: OnceCell::new() });
        }
        for child in &node.children {
            let folder = format!("{folder}/charts/{}", child.name);
            self.add_chart(heap, child, &folder, [&scope[..], &[child.name]].concat());
        }
    }

    /// The strongest source that has the value at `path`.
    pub fn supplier(&self, path: &[&str]) -> Option<Supplier<'_, 'a>> {
        let mut sources = self.sources.iter().take_while(|source| source.heap.affords(1));
        sources.find_map(|source| Some(source.supplier(source.find(path)?)))
    }

    /// As [`Self::supplier`], without finding the place.
    pub fn has(&self, path: &[&str]) -> bool {
        self.sources.iter().take_while(|source| source.heap.affords(1)).any(|source| source.has(path))
    }

    /// Places a diagnostic where the value at `path` comes from, or else the nearest map that should hold it.
    pub fn place(&self, diagnostic: Diagnostic, path: &[&str]) -> Diagnostic {
        match (1..=path.len()).rev().find_map(|length| self.supplier(&path[..length])) {
            Some(supplier) => supplier.place(diagnostic),
            None => diagnostic,
        }
    }
}

impl<'a> Source<'a> {
    /// The source's text is parsed for places only once, and only if one is asked for.
    pub fn outline(&self) -> Option<&Outline<'a>> {
        self.text.map(|text| self.outline.get_or_init(|| Outline::of_values(self.heap, text)))
    }

    /// `within` is a path in this source's own table.
    pub fn supplier(&self, within: &[&str]) -> Supplier<'_, 'a> {
        Supplier { source: self, spot: self.outline().and_then(|outline| outline.find(within)) }
    }

    /// Whether it has the value at a path from the root's values.
    pub fn has(&self, path: &[&str]) -> bool {
        self.find(path).is_some()
    }

    /// The path within this source that supplies `path`, if it does. A subchart's global may come from above.
    fn find<'p, 'k>(&self, path: &'p [&'k str]) -> Option<&'p [&'k str]> {
        let within =
            path.get(self.scope.len()..).filter(|within| !within.is_empty() && path.starts_with(&self.scope))?;
        let global = within.iter().position(|&key| key == "global").map(|at| &within[at..]);
        global.into_iter().chain([within]).find(|path| value_at(self.table.into(), *path).is_some())
    }
}

impl Supplier<'_, '_> {
    /// Places a diagnostic at the value's key.
    pub fn place(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.source.text.zip(self.spot) {
            Some((text, spot)) => diagnostic.at_masked(&self.source.name, text, spot.key.min(text.len())),
            None => diagnostic.in_file(&self.source.name),
        }
    }
}

/// What keys, and list indices in decimal, lead to.
pub fn value_at<'a>(root: Value<'a>, path: impl IntoIterator<Item: AsRef<str>>) -> Option<Value<'a>> {
    path.into_iter().try_fold(root, |value, key| match value {
        Value::Map(map) => map.dict.get(key.as_ref()),
        Value::List(list) => list.get(key.as_ref().parse().ok()?),
        _ => None,
    })
}
