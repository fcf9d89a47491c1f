//! Keys of the caller's values that the chart neither declares nor reads.

use charthouse_chart::{Node, Source, installed_name, value_at};
use charthouse_model::{Diagnostic, Excerpt, Result, may_be_secret};
use charthouse_template::{Passing, Read};
use charthouse_value::{Dict, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::LazyMentions;
use crate::lint::findings::{Findings, suggest};
use crate::lint::{Run, utf8};

pub fn check<'r, 'a>(
    run: Run<'r, 'a>,
    reads: &[Read<'_>],
    mentions: &LazyMentions<'r, 'a>,
    findings: &mut Findings,
) -> Result<()> {
    let given: Vec<_> =
        run.origins.sources.iter().filter(|source| source.is_given && !source.table.is_empty()).collect();
    if given.is_empty() {
        return Ok(());
    }
    let mut usage = Usage::default();
    for read in reads {
        usage.visited.insert(read.place.source.as_ptr().addr() + read.place.offset);
        if let Some((key, parent)) = shared(&read.path).split_last() {
            usage.read.entry(parent.to_vec()).or_default().insert(key.clone());
        }
    }
    for (path, passing) in run.trace.passed_on() {
        let known = usage.passed.entry(shared(&path).to_vec()).or_insert(passing);
        *known = passing.max(*known);
    }
    for source in given {
        let mut search = Search { run, usage: &usage, mentions, source, path: Vec::new(), findings };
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

/// A global is the same value whichever chart reads it.
fn shared<Key: AsRef<str>>(path: &[Key]) -> &[Key] {
    &path[path.iter().position(|key| key.as_ref() == "global").unwrap_or(0)..]
}

/// What the render did with the values.
#[derive(Default)]
struct Usage {
    /// The keys that were read of each map.
    read: FxHashMap<Vec<String>, FxHashSet<String>>,
    passed: FxHashMap<Vec<String>, Passing>,
    /// The addresses of the fields that read a value.
    visited: FxHashSet<usize>,
}

/// What is known of one map of the values.
struct Level<'r, 'a> {
    /// The chart whose values the map is, if it is a chart's top level.
    node: Option<&'r Node<'a>>,
    /// How many keys of its path name subcharts.
    scope: usize,
    defaults: Vec<&'a Dict<'a>>,
    /// Whether every use of the maps around it was seen.
    is_known: bool,
}

struct Search<'s, 'r, 'a> {
    run: Run<'r, 'a>,
    usage: &'s Usage,
    mentions: &'s LazyMentions<'r, 'a>,
    source: &'r Source<'a>,
    path: Vec<&'a str>,
    findings: &'s mut Findings,
}

impl<'r, 'a> Search<'_, 'r, 'a> {
    /// The defaults of the chart whose values are at the path in hand.
    fn own_defaults(&self) -> Vec<&'a Dict<'a>> {
        let own = self.run.origins.sources.iter().filter(|source| !source.is_given && source.scope == self.path);
        own.map(|source| source.table).collect()
    }

    fn visit(&mut self, given: &'a Dict<'a>, level: &Level<'r, 'a>) -> Result<()> {
        let owned: Vec<String> = shared(&self.path).iter().map(|&key| key.to_owned()).collect();
        self.run.heap.spend(owned.iter().map(|key| 4 + key.len() / 8).sum())?;
        let (passing, read) = (self.usage.passed.get(&owned), self.usage.read.get(&owned));
        // A chart that uses all of its values at once, as for a checksum, still has keys of its own.
        if passing == Some(&Passing::Whole) && level.node.is_none() {
            return Ok(());
        }
        let is_seen = level.is_known && passing.is_none() && (read.is_some() || level.node.is_some());
        let is_known = is_seen && !self.may_be_hidden(level);
        for (key, value) in given.iter().map(|(key, value)| (utf8(key.text), value)) {
            self.run
                .heap
                .spend(10 + level.node.map_or(0, |node| node.chart.subcharts.len() + node.dependencies.len()))?;
            self.path.push(key);
            if let (Some(table), Some(below)) = (value.as_table(), self.level_below(key, level, is_known)) {
                self.visit(table, &below)?;
            } else if !self.is_declared(key, level)
                && !read.is_some_and(|read| read.contains(key))
                && !self.mentions.get().may_read(&self.path, level.scope)
            {
                self.report(key, level, read, is_known)?;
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

    fn is_declared(&self, key: &str, level: &Level<'_, '_>) -> bool {
        is_reserved(key, level) || level.defaults.iter().any(|table| table.contains(key))
    }

    fn report(
        &mut self,
        key: &str,
        level: &Level<'_, '_>,
        read: Option<&FxHashSet<String>>,
        is_known: bool,
    ) -> Result<()> {
        let declared = level.defaults.iter().flat_map(|table| table.iter()).map(|(key, _)| utf8(key.text));
        let charts = level.node.into_iter().flat_map(subchart_names);
        let names = declared.chain(charts).chain(read.into_iter().flatten().map(String::as_str));
        let near = self.run.heap.speller.nearest(key, names);
        // Where not every use is known, only a near miss of a key that templates name is a likely slip.
        let is_named = |near| {
            let path = [&self.path[..self.path.len() - 1], &[near]].concat();
            level.node.is_some() || self.mentions.get().sites(&path, level.scope).next().is_some()
        };
        let supplier = self.source.supplier(&self.path);
        let holds_anchor = || {
            let (text, spot) = self.source.text.zip(supplier.spot)?;
            // A JSON file may be all one line.
            let rest = text.get(spot.key..text.len().min(spot.key + key.len() + 200))?;
            memchr::memmem::find(rest.split(|&byte| byte == b'\n').next()?, b": &")
        };
        let is_slip = (is_known || near.is_some_and(is_named)) && holds_anchor().is_none();
        // The search for mentions may have stopped short.
        self.run.heap.spend(0)?;
        if is_slip {
            let warning = Diagnostic::warning("unused_value", format!("no template reads `{}`", self.path.join(".")));
            self.findings.add(suggest(warning, near), |warning| {
                let mut warning = supplier.place(warning);
                // A mistyped `password` no longer tells what it holds.
                if near.is_some_and(|near| may_be_secret(near.as_bytes(), 0)) {
                    warning.excerpt.iter_mut().for_each(Excerpt::mask_all);
                }
                warning
            });
        }
        Ok(())
    }
}

/// Those that are switched off or missing too.
fn subchart_names<'n>(node: &'n Node<'_>) -> impl Iterator<Item = &'n str> {
    let packaged = node.chart.subcharts.iter().map(|subchart| subchart.metadata.name.as_str());
    node.chart.metadata.dependencies.iter().map(installed_name).chain(packaged)
}

/// Whether Helm itself gives the key a meaning.
fn is_reserved(key: &str, level: &Level<'_, '_>) -> bool {
    level.node.is_some_and(|node| {
        matches!(key, "global" | "tags" | "exports") || subchart_names(node).any(|name| name == key)
    })
}
