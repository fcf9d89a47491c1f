//! Keys of the caller's values, or of those that a chart gives its subcharts, that are neither declared nor read.

mod usage;
mod verdict;

use std::cell::OnceCell;

use charthouse_chart::{Source, value_at};
use charthouse_model::Result;
use charthouse_template::{Passing, Read};
use charthouse_value::{Dict, Value};

use self::usage::{KeyUsage, Level, UnusedSearch, is_reserved, shared};
use self::verdict::UnreadKey;
use super::mentions::{LazyMentions, dot_of};
use crate::lint::basics::{Run, utf8};
use crate::lint::findings::Findings;

pub fn check<'r, 'a>(
    run: Run<'r, 'a>,
    reads: &[Read<'_>],
    mentions: &LazyMentions<'r, 'a>,
    is_checked: impl Fn(&Source<'a>) -> bool,
    findings: &mut Findings,
) -> Result<()> {
    let has_keys = |source: &Source<'a>| match source.is_given {
        true => !source.table.is_empty(),
        false => run.root.children.iter().any(|child| source.table.contains(child.name)),
    };
    let given: Vec<_> = run.origins.sources.iter().filter(|source| is_checked(source) && has_keys(source)).collect();
    if given.is_empty() {
        return Ok(());
    }
    let mut usage = KeyUsage::default();
    for read in reads {
        usage.visited.insert(read.place.source.as_ptr().addr() + dot_of(read));
        if let Some((key, parent)) = shared(&read.path).split_last() {
            usage.read.entry(parent.to_vec()).or_default().insert(key.clone());
        }
    }
    for (path, passing) in run.trace.passed_on() {
        let known = usage.passed.entry(shared(&path).to_vec()).or_insert(passing);
        *known = passing.max(*known);
    }
    for source in given {
        let mut search = UnusedSearch {
            run,
            usage: &usage,
            mentions,
            source,
            path: Vec::new(),
            charts: vec![run.root.chart],
            findings,
        };
        // What a template that failed would have read is not known.
        let level = Level {
            node: Some(run.root),
            scope: 0,
            defaults: search.own_defaults(),
            is_known: run.failures.is_empty(),
        };
        search.visit(source.table, &level)?;
    }
    Ok(())
}

impl<'s, 'r, 'a: 's> UnusedSearch<'s, 'r, 'a> {
    /// The defaults of the chart whose values are at the path in hand.
    fn own_defaults(&self) -> Vec<&'a Dict<'a>> {
        let own = self.run.origins.sources.iter().filter(|source| !source.is_given && source.scope == self.path);
        own.filter(|source| !std::ptr::eq(*source, self.source)).map(|source| source.table).collect()
    }

    fn visit(&mut self, given: &'a Dict<'a>, level: &Level<'r, 'a>) -> Result<()> {
        let owned: Vec<String> = shared(&self.path).iter().map(|&key| key.to_owned()).collect();
        self.run.heap.spend(owned.iter().map(|key| 4 + key.len() / 8).sum())?;
        let passing = self.usage.passed.get(&owned);
        let read = self.usage.read.get(&owned);
        // A chart that uses all of its values at once, as for a checksum, still has keys of its own.
        if passing == Some(&Passing::Whole) && level.node.is_none() {
            return Ok(());
        }
        let is_seen = level.is_known && passing.is_none() && (read.is_some() || level.node.is_some());
        let is_known = is_seen && !self.may_be_hidden(level);
        let context = OnceCell::new();
        let around = self.path.clone();
        for (key, value) in given.iter().map(|(key, value)| (utf8(key.text), value)) {
            self.run
                .heap
                .spend(10 + level.node.map_or(0, |node| node.chart.subcharts.len() + node.dependencies.len()))?;
            self.path.push(key);
            if let (Some(table), Some(below)) = (value.as_table(), self.level_below(key, level, is_known)) {
                self.charts.extend(below.node.map(|node| node.chart));
                self.visit(table, &below)?;
                self.charts.truncate(level.scope + 1);
            } else if !self.is_declared(key, level) && !read.is_some_and(|read| read.contains(key)) {
                let (entries, neighbours) =
                    context.get_or_init(|| (self.as_written(given, &around), self.neighbours(&around, level)));
                let offset = self.offset_of(&self.path);
                let previous =
                    entries[..entries.partition_point(|(other, _)| Some(*other) < offset)].last().map(|it| it.1);
                self.judge(&UnreadKey { key, previous, read, is_known }, neighbours, level)?;
            }
            self.path.pop();
        }
        Ok(())
    }

    /// Whether a part of a template that did not run may use the map in hand as a whole.
    fn may_be_hidden(&self, level: &Level<'_, '_>) -> bool {
        let is_off = |switch| {
            matches!(value_at(self.run.values.into(), &[&self.path[..], &[switch]].concat()), Some(Value::Bool(false)))
        };
        let mut sites = self.mentions.get().sites(&self.path, level.scope);
        level.node.is_none()
            && (is_off("enabled")
                || is_off("create")
                || sites.any(|site| site.is_last && !self.usage.visited.contains(&site.address)))
    }

    /// None where the chart leaves the keys to the user, as with a default of `{}`.
    fn level_below(&self, key: &str, level: &Level<'r, 'a>, is_known: bool) -> Option<Level<'r, 'a>> {
        let below = |tables: &[&'a Dict<'a>]| -> Vec<_> {
            tables.iter().filter_map(|table| table.get(key)?.as_table()).collect()
        };
        if let Some(child) = level.node.and_then(|node| node.children.iter().find(|child| child.name == key)) {
            let defaults = [below(&level.defaults), self.own_defaults()].concat();
            return Some(Level { node: Some(child), scope: level.scope + 1, defaults, is_known });
        }
        let is_global = level.node.is_some() && key == "global";
        if self.is_charts_own(level) {
            return None;
        }
        let defaults = if is_global {
            below(
                &self
                    .run
                    .origins
                    .sources
                    .iter()
                    .filter(|source| !source.is_given)
                    .map(|source| source.table)
                    .collect::<Vec<_>>(),
            )
        } else {
            below(&level.defaults)
        };
        // One file of globals often serves many charts.
        (defaults.iter().any(|table| !table.is_empty()) && (is_global || !is_reserved(key, level))).then_some(Level {
            node: None,
            scope: level.scope,
            defaults,
            is_known: is_known && !is_global,
        })
    }

    /// Whether the keys in hand are a chart's own defaults, rather than what it gives a subchart.
    fn is_charts_own(&self, level: &Level<'_, '_>) -> bool {
        !self.source.is_given && level.scope == 0
    }

    fn is_declared(&self, key: &str, level: &Level<'_, '_>) -> bool {
        // Charts give their subcharts a switch whether or not a condition names it.
        let is_switch = !self.source.is_given && level.node.is_some() && key == "enabled";
        self.is_charts_own(level)
            || is_switch
            || is_reserved(key, level)
            || level.defaults.iter().any(|table| table.contains(key))
    }
}
