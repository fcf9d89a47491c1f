//! What one traced render shows of a chart's values.

use charthouse_chart::{Inspection, Node};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::tree;

/// Trees of keys, from the root chart's values.
#[derive(Default, Serialize, Deserialize)]
pub struct Knowledge {
    /// As templates see them.
    pub values: Json,
    /// What the user set.
    pub given: Json,
    /// The defaults of the chart and its enabled subcharts, with their nulls.
    pub declared: Json,
    /// The keys that were read.
    pub read: Json,
    /// True at each outermost map that was copied or used whole.
    pub passed: Json,
}

impl Knowledge {
    /// Whether the chart declares or reads the key.
    pub fn has(&self, path: &[String]) -> bool {
        tree::at(&self.declared, path).is_some() || self.is_read(path)
    }

    pub fn is_read(&self, path: &[String]) -> bool {
        tree::at(&self.read, tree::shared(path)).is_some()
    }

    /// Whether a map around the key went where the trace cannot follow. A loop over a map shows as a read of the map
    /// alone.
    pub fn is_passed(&self, path: &[String]) -> bool {
        let (length, below) = tree::follow(&self.read, tree::shared(path));
        (length > 0 && below.is_null())
            || [path, tree::shared(path)].iter().any(|it| tree::follow(&self.passed, it).1 == true)
    }

    pub fn of(run: &Inspection<'_, '_>) -> Option<Self> {
        let json = |table| charthouse_value::Value::from(table).to_json(run.heap).ok();
        let mut known = Self { values: json(run.values)?, ..Self::default() };
        for source in &run.origins.sources {
            let table = json(source.table)?;
            if source.is_given {
                tree::fill(&mut known.given, table);
                continue;
            }
            if let Some(globals) = table.get("global").filter(|_| !source.scope.is_empty()) {
                tree::fill(tree::make(&mut known.declared, &["global"]), globals.clone());
            }
            tree::fill(tree::make(&mut known.declared, &source.scope), table);
        }
        for read in run.trace.reads() {
            tree::make(&mut known.read, tree::shared(&read.path));
        }
        add_switches(run.root, &mut Vec::new(), &mut known.read);
        for (path, _) in run.trace.passed_on() {
            let path = tree::shared(&path);
            if tree::follow(&known.passed, path).1 != true {
                *tree::make(&mut known.passed, path) = true.into();
            }
        }
        Some(known)
    }
}

/// Helm itself reads the conditions and tags of dependencies.
fn add_switches<'a>(node: &Node<'a>, scope: &mut Vec<&'a str>, read: &mut Json) {
    for dependency in &node.chart.metadata.dependencies {
        for condition in dependency.condition.trim().split(',').filter(|condition| !condition.is_empty()) {
            let keys = scope.iter().copied().chain(condition.split('.')).take(crate::diff::fields::DEEPEST_FIELD);
            tree::make(read, tree::shared(&keys.map(str::to_owned).collect::<Vec<_>>()));
        }
        for tag in &dependency.tags {
            tree::make(read, &["tags", tag]);
        }
    }
    for child in &node.children {
        scope.push(child.name);
        add_switches(child, scope, read);
        scope.pop();
    }
}
