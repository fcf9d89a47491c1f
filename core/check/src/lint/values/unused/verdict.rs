//! Whether a key that nothing reads is likely to be a slip, and for what.

use std::iter::successors;

use charthouse_model::{Diagnostic, Excerpt, Result, distance, may_be_secret};
use charthouse_value::{Dict, Value};
use rustc_hash::FxHashSet;

use super::usage::{Level, UnusedSearch, shared, subchart_names};
use crate::lint::basics::utf8;
use crate::lint::findings::suggest;
use crate::lint::values::homes::{Homes, Neighbours};
use crate::lint::values::mentions::Mention;

type Entry<'a> = (&'a str, Value<'a>);

/// A key that is neither declared nor read.
#[derive(Clone, Copy)]
pub struct UnreadKey<'s, 'a> {
    pub key: &'a str,
    /// The entry above it.
    pub previous: Option<Entry<'a>>,
    /// The keys beside it that were read.
    pub read: Option<&'s FxHashSet<String>>,
    /// Whether every use of its map was seen.
    pub is_known: bool,
}

impl<'s, 'r, 'a: 's> UnusedSearch<'s, 'r, 'a> {
    pub fn offset_of(&self, path: &[&str]) -> Option<usize> {
        self.run.heap.affords(4 * path.len()).then(|| self.source.supplier(path).spot)?.map(|spot| spot.key)
    }

    /// The entries of the map at `path` with their offsets, in the order of the text. None without a text.
    pub fn as_written(&self, table: &'a Dict<'a>, path: &[&'a str]) -> Vec<(usize, Entry<'a>)> {
        let place = |(key, value): Entry<'a>| Some((self.offset_of(&[path, &[key]].concat())?, (key, value)));
        let mut entries: Vec<_> = table.iter().map(|(key, value)| (utf8(key.text), value)).filter_map(place).collect();
        entries.sort_by_cached_key(|(offset, _)| *offset);
        entries
    }

    fn keys_read(&self, path: &[&str]) -> Option<&'s FxHashSet<String>> {
        self.run.heap.charge(path.iter().map(|key| 4 + key.len() / 8).sum());
        self.usage.read.get(&shared(path).iter().map(|&key| key.to_owned()).collect::<Vec<_>>())
    }

    pub fn neighbours(&self, around: &[&'a str], level: &Level<'r, 'a>) -> Neighbours<'s, 'a> {
        let heap = self.run.heap;
        let sources = &self.run.origins.sources;
        let declared = level.defaults.iter().flat_map(|table| table.iter());
        let maps = declared.filter_map(|(key, value)| Some((utf8(key.text), value.as_table()?)));
        let subcharts = sources.iter().filter_map(|source| {
            source.scope.split_last().filter(|(_, outer)| *outer == around).map(|(&name, _)| (name, source.table))
        });
        heap.charge(sources.len());
        let mut neighbours = Neighbours::default();
        for (name, defaults) in maps.chain(subcharts).take_while(|(_, table)| heap.affords(4 * table.len())) {
            let read = self.keys_read(&[around, &[name]].concat());
            neighbours.add(name, defaults, read.into_iter().flatten().map(String::as_str));
        }
        neighbours
    }

    fn homes(&self, suspect: &UnreadKey<'_, 'a>, neighbours: &Neighbours<'s, 'a>) -> Homes<'a> {
        let around = &self.path[..self.path.len() - 1];
        let mut path = around.to_vec();
        let above = successors(suspect.previous, |&(key, value)| {
            path.push(key);
            self.as_written(value.as_table()?, &path).pop().map(|(_, last)| last)
        });
        let is_read =
            |within: &[&str]| self.keys_read(&[around, within].concat()).is_some_and(|it| it.contains(suspect.key));
        neighbours.homes(suspect.key, &above.collect::<Vec<_>>(), is_read)
    }

    pub fn judge(
        &mut self,
        suspect: &UnreadKey<'_, 'a>,
        neighbours: &Neighbours<'s, 'a>,
        level: &Level<'r, 'a>,
    ) -> Result<()> {
        let UnreadKey { key, read, is_known, .. } = *suspect;
        let mentions = self.mentions.get();
        let mention = mentions.mention(&self.path, &self.charts, |site| is_known && self.usage.visited.contains(&site));
        if mention == Mention::Sure {
            return Ok(());
        }
        let declared = level.defaults.iter().flat_map(|table| table.iter()).map(|(key, _)| utf8(key.text));
        let charts = level.node.into_iter().flat_map(subchart_names);
        let names = declared.chain(charts).chain(read.into_iter().flatten().map(String::as_str));
        let around = &self.path[..self.path.len() - 1];
        let homes = self.homes(suspect, neighbours);
        let near = self.run.heap.speller.nearest(key, names);
        // Where not every use is known, only a near miss of a key that templates name is a likely slip.
        let is_named = |within: &[&str]| mentions.sites(&[around, within].concat(), level.scope).next().is_some();
        let is_misspelt = near.is_some_and(|near| level.node.is_some() || is_known || is_named(&[near]));
        let is_home_named = |home: &[&str]| is_named(&[home, &[key]].concat());
        let is_likely = match (mention, &homes.paths[..]) {
            (_, [home]) if homes.is_adjacent && is_home_named(home) => true,
            (Mention::Likely, _) => false,
            (_, [_]) if homes.is_adjacent && (mention == Mention::None || is_known) => true,
            // The key's own home explains why templates have it.
            (Mention::Possible, [_]) => is_known && self.source.is_given,
            (Mention::Possible, _) => false,
            (_, [_, ..]) if level.node.is_some() || is_known => true,
            // What an umbrella chart sets may be meant for other versions of its subchart.
            _ => is_misspelt || (is_known && self.source.is_given),
        };
        // A near miss is likelier than a key of some other map.
        let near = near.filter(|near| homes.paths.is_empty() || (!homes.is_adjacent && distance(key, near) <= 1));
        let supplier = self.source.supplier(&self.path);
        let holds_anchor = || {
            let (text, spot) = self.source.text.zip(supplier.spot)?;
            // A JSON file may be all one line.
            let rest = text.get(spot.key..text.len().min(spot.key + key.len() + 200))?;
            memchr::memmem::find(rest.split(|&byte| byte == b'\n').next()?, b": &")
        };
        let is_slip = is_likely && holds_anchor().is_none();
        // The search for mentions may have stopped short.
        self.run.heap.spend(0)?;
        if is_slip {
            let advice = if near.is_none() { homes.advice(around, key) } else { String::new() };
            let warning =
                Diagnostic::warning("unused_value", format!("no template reads `{}`{advice}", self.path.join(".")));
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
