//! The folder that each chart's files are said to be in, as in a `# Source:` comment.
//!
//! Helm derives it from a chart's pointer to its parent. Below an alias, that pointer may lead to another alias of
//! the parent, or to the parent as it was packaged.

use charthouse_value::{Heap, Outcome};
use rustc_hash::FxHashMap;

use super::Node;
use crate::chart::Chart;

struct Placed<'n, 'a> {
    node: &'n mut Node<'a>,
    folder: &'a str,
    /// That of the same chart as it was packaged.
    packaged_folder: &'a str,
}

impl<'a> Node<'a> {
    /// The folder of this subchart, given that of the chart above it.
    pub(crate) fn folder_below(&self, parent: &str) -> String {
        self.folder.map_or_else(|| format!("{parent}/charts/{}", self.name), str::to_owned)
    }

    /// Puts every subchart below its parent and under its name, as in a copy of the chart.
    pub(crate) fn forget_folders(&mut self) {
        self.folder = None;
        self.children.iter_mut().for_each(Self::forget_folders);
    }

    pub(super) fn assign_folders(&mut self, heap: &'a Heap) -> Outcome<()> {
        if !self.has_alias_with_subcharts() {
            return Ok(());
        }
        let mut level = vec![Placed { folder: self.name, packaged_folder: self.name, node: self }];
        while !level.is_empty() {
            // A subchart that is shared points to the last parent that has gone through its dependencies.
            let mut adopted: FxHashMap<*const Chart, &str> = FxHashMap::default();
            for Placed { node, folder, .. } in level.iter().filter(|placed| placed.node.is_selected) {
                let shared = node.children.iter().filter(|child| !child.is_declared && !node.copies_children());
                adopted.extend(shared.map(|child| (std::ptr::from_ref(child.chart), *folder)));
            }
            let mut next = Vec::new();
            for Placed { node, folder, packaged_folder } in level {
                let copies_children = node.copies_children();
                for child in &mut node.children {
                    let above = adopted.get(&std::ptr::from_ref(child.chart)).unwrap_or(&packaged_folder);
                    let packaged_folder = heap.str(&format!("{above}/charts/{}", child.chart.metadata.name));
                    let folder = match child.is_declared || copies_children {
                        true => heap.str(&format!("{folder}/charts/{}", child.name)),
                        false => packaged_folder,
                    };
                    heap.spend_bytes(folder.len())?;
                    child.folder = Some(folder);
                    next.push(Placed { node: child, folder, packaged_folder });
                }
            }
            level = next;
        }
        Ok(())
    }

    fn copies_children(&self) -> bool {
        self.is_declared && self.dialect.copies_aliased_dependencies
    }

    fn has_alias_with_subcharts(&self) -> bool {
        let is_alias = self.name != self.chart.metadata.name;
        self.children.iter().any(|child| is_alias || child.has_alias_with_subcharts())
    }
}
