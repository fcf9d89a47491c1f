//! `import-values`.

use charthouse_model::Dependency;
use charthouse_value::{Dict, Heap, Outcome, Value};
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::{Merger, Node, find};
use crate::rules::Nulls;

/// The paths in the child's and the parent's values, of an entry that has a form which Helm knows.
pub fn import_paths(entry: &Json) -> Option<(String, String)> {
    let text = |path: Option<&Json>| match path {
        Some(Json::String(path)) => path.clone(),
        None | Some(Json::Null) => "<nil>".to_owned(),
        Some(other) => other.to_string(),
    };
    match entry {
        Json::String(name) => Some((format!("exports.{name}"), ".".to_owned())),
        Json::Object(paths) => Some((text(paths.get("child")), text(paths.get("parent")))),
        _ => None,
    }
}

impl<'a> Node<'a> {
    /// Even with nothing to import, Helm folds the defaults of subcharts into those of a parent that declares any.
    /// `imported_by` has the dependencies that have had their turn, in a dialect whose aliases share them.
    pub(super) fn import_values(
        &mut self,
        heap: &'a Heap,
        imported_by: &mut FxHashSet<*const Dependency>,
    ) -> Outcome<()> {
        self.children.iter_mut().try_for_each(|child| child.import_values(heap, imported_by))?;
        if self.dependencies.is_empty() {
            return Ok(());
        }
        let mut merger = Merger::new(heap);
        let defaults = merger.coalesce(self, Dict::new(heap), Nulls::Keep)?;
        let imported = Dict::new(heap);
        for dependency in &self.dependencies {
            // Helm rewrites the entries in a form that it does not read again.
            if !self.dialect.copies_aliased_dependencies && self.is_declared && !imported_by.insert(*dependency) {
                continue;
            }
            heap.spend(8 * dependency.import_values.len())?;
            for (child, parent) in dependency.import_values.iter().filter_map(import_paths) {
                heap.spend(child.len() + parent.len())?;
                let path = format!("{}.{child}", self.name_of(dependency));
                if let Some(table) = find(defaults, &path).and_then(Value::as_table) {
                    // A later import can write through to the subchart's table, but Helm does not share an empty one.
                    let table = if table.is_empty() { Dict::new(heap) } else { table };
                    merger.fill(imported, nest(heap, &parent, table), Nulls::Keep, heap.depth())?;
                }
            }
        }
        // Each use copies the defaults anyway; only filling in imports could show that they share tables.
        let defaults = if imported.is_empty() { defaults } else { defaults.deep_copy(heap)? };
        merger.fill(defaults, imported, Nulls::Keep, heap.depth())?;
        self.imported_defaults = Some(defaults);
        Ok(())
    }
}

/// `table` under the keys of a dotted path.
fn nest<'a>(heap: &'a Heap, path: &str, table: &'a Dict<'a>) -> &'a Dict<'a> {
    let keys = path.rsplit('.').filter(|_| path != ".");
    keys.fold(table, |inner, key| Dict::from_entries(heap, [(heap.bytes(key.as_bytes()), inner.into())]))
}
