//! Finds the key that a line stands for, where a template prints a whole map of the values as YAML.
//!
//! Each key of a map may come from another file. A list comes whole from one, so no path leads into it.

use std::borrow::Cow;

use charthouse_value::lossy;
use memchr::memchr_iter;
use rustc_hash::{FxHashMap, FxHashSet};

use super::value_paths::{Path, ValuePaths};

/// A line that later lines may be nested in.
#[derive(Clone, Copy)]
struct Level {
    column: usize,
    /// The longest path towards the line that some source has.
    supplied: Path,
    /// Whether that path goes all the way.
    is_reached: bool,
}

/// The lines that lead to the latest one that a value was printed in.
#[derive(Default)]
struct Nesting {
    latest_line: usize,
    levels: Vec<Level>,
}

/// Takes the lines of a manifest in order.
#[derive(Default)]
pub struct PrintedMaps {
    lines: usize,
    nestings: FxHashMap<Path, Nesting>,
}

impl PrintedMaps {
    /// Extends the paths that a line was made from, each given with the column where its text starts.
    pub fn narrow(&mut self, line: &[u8], reads: &mut Vec<(usize, Path)>, paths: &mut ValuePaths<'_>) {
        self.lines += 1;
        let mut follow = |column, path| self.follow(line, column, path, paths);
        if let [(column, path)] = &mut reads[..] {
            *path = follow(*column, *path);
            return;
        }
        let found: Vec<_> = reads.drain(..).map(|(column, path)| (column, follow(column, path), path)).collect();
        // Of several maps that are merged, only those that have the key wrote the line.
        let keyed: FxHashSet<_> = found.iter().filter(|(_, longer, path)| longer != path).map(|it| it.0).collect();
        let writers = found.into_iter().filter(|(column, longer, path)| longer != path || !keyed.contains(column));
        reads.extend(writers.map(|(column, longer, _)| (column, longer)));
        keep_first_of_each(reads);
    }

    /// The longest supplied path towards a line, in which the text of the value at `path` begins at `start`.
    fn follow(&mut self, line: &[u8], start: usize, path: Path, paths: &mut ValuePaths<'_>) -> Path {
        let column = line.len() - line[start..].trim_ascii_start().len();
        let text = line[column..].trim_ascii_end();
        let is_item = text == b"-" || text.starts_with(b"- ");
        // A list may stand in the column of its key.
        let column = column + usize::from(is_item);
        let Nesting { latest_line, levels } = self.nestings.entry(path).or_default();
        let goes_on = std::mem::replace(latest_line, self.lines) + 1 == self.lines;
        levels.truncate(if goes_on { levels.partition_point(|outer| outer.column < column) } else { 0 });
        let (outer, is_reached) = levels.last().map_or((path, true), |outer| (outer.supplied, outer.is_reached));
        let key = (is_reached && !is_item).then(|| key_of(text)).flatten();
        let own = key.and_then(|key| paths.supplied_child(outer, key.trim_matches(['"', '\''])));
        levels.push(Level { column, supplied: own.unwrap_or(outer), is_reached: own.is_some() });
        own.unwrap_or(outer)
    }
}

pub fn keep_first_of_each(reads: &mut Vec<(usize, Path)>) {
    if reads.len() > 1 {
        let mut seen = FxHashSet::default();
        reads.retain(|&(_, path)| seen.insert(path));
    }
}

fn key_of(text: &[u8]) -> Option<Cow<'_, str>> {
    let end = memchr_iter(b':', text).find(|&at| text.get(at + 1).is_none_or(|&next| next == b' '))?;
    Some(lossy(&text[..end]))
}
