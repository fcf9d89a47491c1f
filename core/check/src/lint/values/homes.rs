//! Where a key belongs that stands at the wrong depth.

use charthouse_model::abridged;
use charthouse_value::{Dict, Value};
use rustc_hash::FxHashMap;

use crate::lint::basics::utf8;

const MOST_NAMED: usize = 3;

/// The maps that may be meant to hold a key, each by its path from the map that holds the key now.
#[derive(Default)]
pub struct Homes<'a> {
    pub paths: Vec<Vec<&'a str>>,
    /// Whether the key directly follows its home's last line, so that it only lacks indentation.
    pub is_adjacent: bool,
}

/// The maps within one map, as the chart declares them.
#[derive(Default)]
pub struct Neighbours<'s, 'a> {
    defaults: FxHashMap<&'a str, Vec<&'a Dict<'a>>>,
    /// The first few that declare or read each key.
    holders: FxHashMap<&'s str, Vec<&'a str>>,
}

impl<'s, 'a: 's> Neighbours<'s, 'a> {
    /// `read` are the keys that templates read of it.
    pub fn add(&mut self, name: &'a str, defaults: &'a Dict<'a>, read: impl Iterator<Item = &'s str>) {
        self.defaults.entry(name).or_default().push(defaults);
        for key in read.chain(defaults.iter().map(|(key, _)| utf8(key.text))) {
            let holders = self.holders.entry(key).or_default();
            if holders.len() <= MOST_NAMED && !holders.contains(&name) {
                holders.push(name);
            }
        }
    }

    /// `above` is the entry above the key, then the last entry of that, and so on. `is_read` says whether a template
    /// read the key in a map.
    pub fn homes(&self, key: &str, above: &[(&'a str, Value<'a>)], is_read: impl Fn(&[&str]) -> bool) -> Homes<'a> {
        let mut path = Vec::new();
        let mut defaults = Vec::new();
        for &(name, value) in above {
            defaults = match path.is_empty() {
                true => self.defaults.get(name).cloned().unwrap_or_default(),
                false => defaults.iter().filter_map(|table: &&Dict<'a>| table.get(name)?.as_table()).collect(),
            };
            path.push(name);
            let has_key = value.as_table().is_some_and(|table| table.contains(key));
            // A map whose keys are the user's to choose is not left empty on purpose.
            let takes_any = value.is_nil() && !defaults.is_empty() && defaults.iter().all(|table| table.is_empty());
            if !has_key && (takes_any || defaults.iter().any(|table| table.contains(key)) || is_read(&path)) {
                return Homes { paths: vec![path], is_adjacent: true };
            }
        }
        let paths = self.holders.get(key).into_iter().flatten().map(|&name| vec![name]);
        Homes { paths: paths.collect(), is_adjacent: false }
    }
}

impl Homes<'_> {
    /// What to add to a message. `around` is the path of the map that holds the key now.
    pub fn advice(&self, around: &[&str], key: &str) -> String {
        let full = |path: &Vec<&str>| [around, path].concat().into_iter().map(abridged).collect::<Vec<_>>().join(".");
        match &self.paths[..] {
            [] => String::new(),
            [home] if self.is_adjacent => format!("; it belongs in `{0}`: indent it, to set `{0}.{key}`", full(home)),
            [home] => format!("; it belongs in `{0}`, as `{0}.{key}`", full(home)),
            several => {
                let names: Vec<_> = several.iter().take(MOST_NAMED).map(full).collect();
                let more = if several.len() > MOST_NAMED { " and others" } else { "" };
                format!("; it is a key of `{}`{more}", names.join("`, `"))
            }
        }
    }
}
