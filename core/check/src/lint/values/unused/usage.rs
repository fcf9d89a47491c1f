//! What the render did with the values, and where the search for unused keys stands.

use charthouse_chart::{Chart, Node, Source, installed_name};
use charthouse_template::Passing;
use charthouse_value::Dict;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::basics::Run;
use crate::lint::findings::Findings;
use crate::lint::values::mentions::LazyMentions;

/// A global is the same value whichever chart reads it.
pub fn shared<Key: AsRef<str>>(path: &[Key]) -> &[Key] {
    &path[path.iter().position(|key| key.as_ref() == "global").unwrap_or(0)..]
}

/// What the render did with the values.
#[derive(Default)]
pub struct KeyUsage {
    /// The keys that were read of each map.
    pub read: FxHashMap<Vec<String>, FxHashSet<String>>,
    pub passed: FxHashMap<Vec<String>, Passing>,
    /// The addresses of the fields that read a value.
    pub visited: FxHashSet<usize>,
}

/// What is known of one map of the values.
pub struct Level<'r, 'a> {
    /// The chart whose values the map is, if it is a chart's top level.
    pub node: Option<&'r Node<'a>>,
    /// How many keys of its path name subcharts.
    pub scope: usize,
    pub defaults: Vec<&'a Dict<'a>>,
    /// Whether every use of the maps around it was seen.
    pub is_known: bool,
}

pub struct UnusedSearch<'s, 'r, 'a> {
    pub run: Run<'r, 'a>,
    pub usage: &'s KeyUsage,
    pub mentions: &'s LazyMentions<'r, 'a>,
    pub source: &'r Source<'a>,
    pub path: Vec<&'a str>,
    /// From the root to the chart whose values are at the path.
    pub charts: Vec<&'a Chart>,
    pub findings: &'s mut Findings,
}

/// Those that are switched off or missing too.
pub fn subchart_names<'n>(node: &'n Node<'_>) -> impl Iterator<Item = &'n str> {
    let packaged = node.chart.subcharts.iter().map(|subchart| subchart.metadata.name.as_str());
    node.chart.metadata.dependencies.iter().map(installed_name).chain(packaged)
}

/// Whether Helm itself gives the key a meaning.
pub fn is_reserved(key: &str, level: &Level<'_, '_>) -> bool {
    level.node.is_some_and(|node| {
        matches!(key, "global" | "tags" | "exports") || subchart_names(node).any(|name| name == key)
    })
}
