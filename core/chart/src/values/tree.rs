//! The charts of one render: subcharts under their aliases, without those that are switched off.

use charthouse_model::{Dependency, Dialect};
use charthouse_value::semver::satisfies;
use charthouse_value::{Dict, Heap, Outcome, Value};
use rustc_hash::FxHashSet;

use super::{Merger, find};
use crate::chart::Chart;
use crate::rules::Nulls;

pub struct Node<'a> {
    pub chart: &'a Chart,
    pub dialect: &'static Dialect,
    /// The alias, or else the chart's name.
    pub name: &'a str,
    /// The declared dependencies that are enabled.
    pub dependencies: Vec<&'a Dependency>,
    pub children: Vec<Node<'a>>,
    /// Whether aliases and switches were applied. Helm stops at the first chart that declares no dependencies.
    pub is_selected: bool,
    /// Whether a dependency of its parent names it. Helm then works on a copy, and else on the chart as packaged.
    pub(super) is_declared: bool,
    /// Where its files are said to be, if that is not below its parent's folder and under its name.
    pub(super) folder: Option<&'a str>,
    /// The defaults once those of subcharts and imports have joined them.
    pub(super) imported_defaults: Option<&'a Dict<'a>>,
    /// What templates see as the chart's version and its app's version.
    pub(crate) versions: [&'a str; 2],
}

/// The name under which a dependency's chart is installed.
pub fn installed_name(dependency: &Dependency) -> &str {
    if dependency.alias.is_empty() { &dependency.name } else { &dependency.alias }
}

/// `is_renamed` says that the dependency's alias has replaced its name already.
fn is_meant(heap: &Heap, dependency: &Dependency, is_renamed: bool, chart: &Chart) -> bool {
    let (constraint, version) = (&dependency.version, &chart.metadata.version);
    chart.metadata.name == if is_renamed { installed_name(dependency) } else { &dependency.name }
        && heap.affords(20 + constraint.len() + version.len())
        && satisfies(constraint, version)
}

impl<'a> Node<'a> {
    /// Applies aliases, tags, conditions and `import-values`.
    pub fn resolve(heap: &'a Heap, chart: &'a Chart, dialect: &'static Dialect, given: &'a Dict<'a>) -> Outcome<Self> {
        Self::resolve_over(heap, chart, dialect, None, given)
    }

    /// As [`Self::resolve`], with other defaults than the chart's own, if there are any.
    pub(crate) fn resolve_over(
        heap: &'a Heap,
        chart: &'a Chart,
        dialect: &'static Dialect,
        defaults: Option<&'a Dict<'a>>,
        given: &'a Dict<'a>,
    ) -> Outcome<Self> {
        let mut root = Self::as_packaged(heap, chart, dialect)?;
        root.imported_defaults = defaults;
        root.select_children(heap, given, "", &mut FxHashSet::default())?;
        root.import_values(heap, &mut FxHashSet::default())?;
        root.assign_folders(heap)?;
        Ok(root)
    }

    fn as_packaged(heap: &Heap, chart: &'a Chart, dialect: &'static Dialect) -> Outcome<Self> {
        // Aliases can multiply subcharts at each level.
        heap.account(size_of::<Self>() + size_of_val(&chart.metadata.dependencies[..]));
        heap.spend(10)?;
        let children = chart.subcharts.iter().map(|subchart| Self::as_packaged(heap, subchart, dialect));
        let dependencies = chart.metadata.dependencies.iter().collect();
        let children = children.collect::<Outcome<_>>()?;
        Ok(Self { dependencies, children, ..Self::alone(chart, dialect) })
    }

    /// The chart as if it had no subcharts.
    pub(crate) fn alone(chart: &'a Chart, dialect: &'static Dialect) -> Self {
        Self {
            chart,
            dialect,
            name: &chart.metadata.name,
            is_declared: false,
            folder: None,
            dependencies: Vec::new(),
            children: Vec::new(),
            is_selected: false,
            imported_defaults: None,
            versions: [&chart.metadata.version, &chart.metadata.app_version],
        }
    }

    /// The name by which one of this chart's dependencies goes.
    pub fn name_of(&self, dependency: &'a Dependency) -> &'a str {
        if self.is_selected { installed_name(dependency) } else { &dependency.name }
    }

    /// A fresh copy of the defaults.
    pub(crate) fn defaults(&self, heap: &'a Heap) -> Outcome<&'a Dict<'a>> {
        self.imported_defaults
            .map_or_else(|| Ok(self.chart.values.thaw(heap, self.dialect)), |defaults| defaults.deep_copy(heap))
    }

    /// `prefix` leads from the root's values to this chart's, where its conditions are looked up.
    fn select_children(
        &mut self,
        heap: &'a Heap,
        given: &'a Dict<'a>,
        prefix: &str,
        visited: &mut FxHashSet<*const Chart>,
    ) -> Outcome<()> {
        self.is_selected = self.chart.declares_dependencies;
        if !self.is_selected {
            return Ok(());
        }
        heap.spend(self.children.len() * self.dependencies.len())?;
        // Where the aliases of a chart share its dependencies, the first leaves them under their own aliases.
        let is_renamed = !self.dialect.copies_aliased_dependencies && self.is_declared && !visited.insert(self.chart);
        let is_meant = |dependency: &Dependency, chart: &Chart| is_meant(heap, dependency, is_renamed, chart);
        self.children.retain(|child| !self.dependencies.iter().any(|dependency| is_meant(dependency, child.chart)));
        for dependency in &self.dependencies {
            if let Some(chart) = self.chart.subcharts.iter().find(|chart| is_meant(dependency, chart)) {
                let packaged = Self::as_packaged(heap, chart, self.dialect)?;
                self.children.push(Self { name: installed_name(dependency), is_declared: true, ..packaged });
            }
        }
        // Coalescing is the costly part, and most charts have nothing to decide by it.
        let values = if self.has_switches() { Merger::new(heap).coalesce(self, given, Nulls::Delete)? } else { given };
        self.dependencies.iter().try_for_each(|dependency| heap.spend(switching_steps(dependency, prefix)))?;
        let disabled = self.dependencies.extract_if(.., |dependency| !is_enabled(dependency, values, prefix));
        let disabled: FxHashSet<&str> = disabled.map(installed_name).collect();
        self.children.retain(|child| !disabled.contains(child.name));
        self.children
            .iter_mut()
            .try_for_each(|child| child.select_children(heap, values, &format!("{prefix}{}.", child.name), visited))
    }

    fn has_switches(&self) -> bool {
        self.dependencies.iter().any(|dependency| !dependency.condition.is_empty() || !dependency.tags.is_empty())
            || self.children.iter().any(Self::has_switches)
    }
}

/// Each alias of a parent decides anew.
fn switching_steps(dependency: &Dependency, prefix: &str) -> usize {
    let tags: usize = dependency.tags.iter().map(|tag| 1 + tag.len() / 16).sum();
    tags.saturating_add(dependency.condition.len().saturating_mul(4 + prefix.len() / 32))
}

/// The first condition that is a boolean decides. Without one, a tag that is true beats one that is false.
fn is_enabled<'a>(dependency: &Dependency, values: &'a Dict<'a>, prefix: &str) -> bool {
    let switch = |value| if let Some(Value::Bool(flag)) = value { Some(flag) } else { None };
    // Helm does not trim the space after a comma.
    let conditions = dependency.condition.trim().split(',').filter(|path| !path.is_empty());
    let by_condition = conditions.into_iter().find_map(|path| switch(find(values, &format!("{prefix}{path}"))));
    let tags = values.get("tags").and_then(Value::as_table);
    let by_tags = dependency.tags.iter().filter_map(|tag| switch(tags?.get(tag.as_str()))).max();
    by_condition.or(by_tags).unwrap_or(true)
}
