//! The examples that the comments of `values.yaml` give.

use charthouse_model::Limits;
use charthouse_value::{Heap, yaml};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::draft::{Key, is_container, is_true};

/// How many lines are searched for an example, and how long it may be.
const FARTHEST: usize = 120;
const LONGEST_EXAMPLE: usize = 30;

pub struct Comments<'c> {
    lines: Vec<&'c str>,
    /// The line of each key that is no comment, by its path with dots.
    keys: FxHashMap<String, usize>,
    /// The keys that are commented out.
    hidden: FxHashSet<&'c str>,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn comment(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start_matches('#'))
}

fn key_of(line: &str) -> Option<&str> {
    let (key, rest) = line.trim_start().split_once(':')?;
    (!key.contains([' ', '#']) && !rest.starts_with(|c: char| !c.is_whitespace()))
        .then(|| key.trim_matches(['"', '\'']))
}

/// Prose with a colon in it reads as YAML too.
fn is_data(value: &Json) -> bool {
    const PROSE: [&str; 8] = ["ref", "refs", "see", "note", "e.g", "e.g.", "example", "examples"];
    let is_key = |key: &str| !key.contains(' ') && !PROSE.contains(&&*key.to_lowercase());
    match value {
        Json::Object(entries) => entries.iter().all(|(key, inner)| is_key(key) && is_data(inner)),
        Json::Array(items) => items.iter().all(is_data),
        Json::String(text) => !text.contains("{{") && !text.starts_with('<') && text != "...",
        other => !other.is_null(),
    }
}

fn parse(lines: &[&str]) -> Option<Json> {
    let mut limits = Limits::default();
    limits.alias_nodes = 100;
    limits.value_depth = 20;
    let heap = Heap::new(limits);
    let text = lines.join("\n") + "\n";
    yaml::read(&heap, text.as_bytes()).ok()?.to_json(&heap).ok().filter(is_data)
}

impl<'c> Comments<'c> {
    pub fn new(text: &'c str) -> Self {
        let lines = text.lines().collect::<Vec<_>>();
        let mut open = Vec::<(usize, &str)>::new();
        let mut keys = FxHashMap::default();
        let mut hidden = FxHashSet::default();
        for (number, &line) in lines.iter().enumerate() {
            hidden.extend(comment(line).and_then(|text| key_of(text.trim_start_matches([' ', '-', '#']))));
            if let Some(key) = key_of(line).filter(|key| key.len() < 100) {
                open.retain(|&(outer, _)| outer < indent(line));
                open.push((indent(line), key));
                if open.len() <= 12 {
                    keys.entry(open.iter().map(|open| open.1).collect::<Vec<_>>().join(".")).or_insert(number);
                }
            }
        }
        Self { lines, keys, hidden }
    }

    pub fn has_key(&self, name: &str) -> bool {
        self.hidden.contains(name)
    }

    /// The merged defaults have lost the keys whose value is null.
    pub fn declares(&self, dotted: &str) -> bool {
        self.keys.contains_key(dotted)
    }

    pub fn example(&self, path: &[Key]) -> Option<Json> {
        let name = |key: &Key| if let Key::Name(name) = key { Some(name.clone()) } else { None };
        let names = path.iter().map(name).collect::<Option<Vec<_>>>()?;
        let (name, parent) = names.split_last()?;
        let Some(&line) = self.keys.get(&names.join(".")) else {
            let start = if parent.is_empty() { 0 } else { *self.keys.get(&parent.join("."))? + 1 };
            let outer = start.checked_sub(1).map(|line| indent(self.lines[line]));
            let is_within =
                |&line: &usize| key_of(self.lines[line]).is_none() || Some(indent(self.lines[line])) > outer;
            return self.spelled_out(name, (start..self.lines.len()).take_while(is_within).take(10 * FARTHEST));
        };
        let is_comment = |&line: &usize| comment(self.lines[line]).is_some();
        let after = (line + 1..self.lines.len()).take_while(is_comment).take(FARTHEST);
        let before = (0..line).rev().take_while(is_comment).take(FARTHEST);
        self.spelled_out(name, after.clone().chain(before)).or_else(|| {
            // The next key's description may follow the example without a gap.
            let block: Vec<_> = after.filter_map(|line| self.lines[line].trim_start().strip_prefix('#')).collect();
            let is_prose = |line: &&str| line.starts_with('#') || line.trim_start().starts_with("--");
            let block: Vec<_> = block.into_iter().take_while(|line| !is_prose(line)).take(LONGEST_EXAMPLE).collect();
            parse(&block).filter(|value| is_container(value) && is_true(value))
        })
    }

    /// An example that starts with the key itself, at one of these lines.
    fn spelled_out(&self, name: &str, mut lines: impl Iterator<Item = usize>) -> Option<Json> {
        lines.find_map(|line| {
            let first = comment(self.lines[line]).filter(|text| key_of(text) == Some(name))?;
            let is_inside = |text: &&str| indent(text) > indent(first) || text.trim_start().starts_with("- ");
            let rest = self.lines[line + 1..].iter().map_while(|line| comment(line)).take_while(is_inside);
            let block: Vec<_> = [first].into_iter().chain(rest).take(LONGEST_EXAMPLE).collect();
            parse(&block)?.get(name).cloned().filter(is_true)
        })
    }
}
