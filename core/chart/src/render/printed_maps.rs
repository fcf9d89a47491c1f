//! Finds the key that a line stands for, where a template prints a whole map of the values as YAML.
//!
//! Each key of a map may come from another file. A list comes whole from one, so no path leads into it.

use charthouse_value::lossy;
use memchr::memchr_iter;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::values::Origins;

type Path = Vec<String>;

/// The keys that lead to a line, each with its column. None stands for an item of a list.
type OpenKeys = Vec<(usize, Option<String>)>;

/// Takes the lines of a manifest in order.
#[derive(Default)]
pub struct PrintedMaps {
    /// For each value that the line before was made from.
    open: FxHashMap<Path, OpenKeys>,
}

impl PrintedMaps {
    /// Extends the paths that a line was made from, each given with the column where its text starts.
    pub fn narrow(&mut self, line: &[u8], reads: Vec<(usize, Path)>, origins: &Origins<'_>) -> Vec<Path> {
        if reads.is_empty() {
            self.open.clear();
            return Vec::new();
        }
        let mut before = std::mem::take(&mut self.open);
        let mut found = Vec::new();
        for (column, path) in reads {
            let mut keys = before.remove(&path).unwrap_or_default();
            follow(&mut keys, line, column);
            found.push((column, longest_supplied(&path, &keys, origins), path.clone()));
            self.open.insert(path, keys);
        }
        if found.len() > 1 {
            // Of several maps that are merged, only those that have the key wrote the line.
            let keyed: FxHashSet<_> = found.iter().filter(|it| it.1.is_some()).map(|it| it.0).collect();
            found.retain(|(column, longer, _)| longer.is_some() || !keyed.contains(column));
        }
        let mut paths = found.into_iter().map(|(_, longer, path)| longer.unwrap_or(path)).collect();
        keep_first_of_each(&mut paths, |path| path);
        paths
    }
}

pub fn keep_first_of_each<T>(items: &mut Vec<T>, path_of: fn(&T) -> &Path) {
    if items.len() > 1 {
        let mut seen = FxHashSet::default();
        let is_first: Vec<_> = items.iter().map(|item| seen.insert(path_of(item))).collect();
        let mut is_first = is_first.into_iter();
        items.retain(|_| is_first.next() == Some(true));
    }
}

fn follow(keys: &mut OpenKeys, line: &[u8], start: usize) {
    let column = line.len() - line[start..].trim_ascii_start().len();
    let text = line[column..].trim_ascii_end();
    let is_item = text == b"-" || text.starts_with(b"- ");
    // A list may stand in the column of its key.
    let column = column + usize::from(is_item);
    keys.truncate(keys.partition_point(|&(outer, _)| outer < column));
    let end = memchr_iter(b':', text)
        .find(|&at| text.get(at + 1) == Some(&b' '))
        .or_else(|| Some(text.strip_suffix(b":")?.len()))
        .filter(|_| !is_item);
    keys.push((column, end.map(|end| lossy(&text[..end]).trim_matches(['"', '\'']).to_owned())));
}

fn longest_supplied(path: &[String], keys: &OpenKeys, origins: &Origins<'_>) -> Option<Path> {
    let mut longer: Vec<&str> = path.iter().map(String::as_str).collect();
    for key in keys.iter().map_while(|(_, key)| key.as_deref()) {
        longer.push(key);
        if !origins.has(&longer) {
            longer.pop();
            break;
        }
    }
    (longer.len() > path.len()).then(|| longer.into_iter().map(str::to_owned).collect())
}
