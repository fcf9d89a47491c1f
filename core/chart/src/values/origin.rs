//! Finds the file and line that supplied a value.

use charthouse_model::Diagnostic;
use charthouse_value::{Dict, Heap, Value, yaml};

use super::{Layers, Node};

/// One source of values.
struct Source<'a> {
    name: String,
    text: Option<&'a [u8]>,
    table: &'a Dict<'a>,
    /// The names of the subcharts that lead from the root's values to this source's.
    scope: Vec<&'a str>,
}

/// Every source of a render's values, the strongest first.
pub struct Origins<'a> {
    heap: &'a Heap,
    sources: Vec<Source<'a>>,
}

impl<'a> Origins<'a> {
    pub fn new(heap: &'a Heap, layers: &Layers<'a>, root: &Node<'a>) -> Self {
        let given = layers.layers.iter().rev().filter_map(|layer| {
            Some(Source { name: layer.name(), text: layer.text, table: layer.alone(heap)?, scope: Vec::new() })
        });
        let mut origins = Self { heap, sources: given.collect() };
        origins.add_chart(root, root.name, &[]);
        origins
    }

    fn add_chart(&mut self, node: &Node<'a>, folder: &str, scope: &[&'a str]) {
        if let Some(text) = &node.chart.values_text {
            let (name, table) = (format!("{folder}/values.yaml"), node.chart.values.thaw(self.heap));
            self.sources.push(Source { name, text: Some(text), table, scope: scope.to_vec() });
        }
        for child in &node.children {
            self.add_chart(child, &format!("{folder}/charts/{}", child.name), &[scope, &[child.name]].concat());
        }
    }

    /// Places a diagnostic where the value at `path` comes from, or else the nearest map that should hold it.
    pub fn place(&self, diagnostic: Diagnostic, path: &[&str]) -> Diagnostic {
        let mut candidates =
            (1..=path.len()).rev().flat_map(|length| self.sources.iter().map(move |source| (source, &path[..length])));
        let Some((source, within)) = candidates.find_map(|(source, path)| Some((source, source.find(path)?))) else {
            return diagnostic;
        };
        match source.text.and_then(|text| Some((text, yaml::locate(self.heap, text, within)?))) {
            Some((text, offset)) => diagnostic.at_masked(&source.name, text, offset),
            None => diagnostic.in_file(&source.name),
        }
    }
}

impl Source<'_> {
    /// The path within this source that supplies `path`, if it does. A subchart's global may come from above.
    fn find<'p, 'k>(&self, path: &'p [&'k str]) -> Option<&'p [&'k str]> {
        let within =
            path.get(self.scope.len()..).filter(|within| !within.is_empty() && path.starts_with(&self.scope))?;
        let global = within.iter().position(|&key| key == "global").map(|at| &within[at..]);
        global.into_iter().chain([within]).find(|path| self.has(path))
    }

    fn has(&self, path: &[&str]) -> bool {
        let step = |value, key: &&str| match value {
            Value::Map(map) => map.dict.get(*key),
            Value::List(list) => list.get(key.parse().ok()?),
            _ => None,
        };
        path.iter().try_fold(self.table.into(), step).is_some()
    }
}
