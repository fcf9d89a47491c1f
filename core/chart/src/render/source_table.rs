//! A source map in which each file, call and value stands once, and lines refer to them by number.

use std::hash::Hash;

use bytes::Bytes;
use charthouse_model::{Frame, LineOrigin, SourceMap, ValueOrigin};
use charthouse_value::lossy;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

/// Python reads it several times as fast as a [`SourceMap`].
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceTable {
    #[serde(serialize_with = "as_text")]
    pub(super) manifest: Bytes,
    pub(super) files: Vec<String>,
    pub(super) frames: Vec<Frame>,
    pub(super) values: Vec<ValueOrigin>,
    /// Lists of numbers in `frames`.
    pub(super) stacks: Lists,
    /// Lists of numbers in `values`.
    pub(super) value_lists: Lists,
    #[serde(serialize_with = "as_memory")]
    pub(super) rows: Vec<Row>,
}

/// Lists of numbers, each of which stands once. The first is empty, as most lines have it.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Lists {
    lists: Vec<Vec<u32>>,
    #[serde(skip)]
    numbers: FxHashMap<Vec<u32>, u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { lists: vec![Vec::new()], numbers: FxHashMap::default() }
    }
}

impl Lists {
    pub fn number_of(&mut self, list: &[u32]) -> u32 {
        let known = if list.is_empty() { Some(0) } else { self.numbers.get(list).copied() };
        // Most lists are known, and `entry` would copy each to look for it.
        known.unwrap_or_else(|| number_of(&mut self.numbers, &mut self.lists, list.to_vec(), Vec::clone))
    }
}

/// A [`LineOrigin`], by numbers in the table's lists.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub manifest_line: u32,
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub stack: u32,
    pub value_list: u32,
}

fn as_text<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&lossy(bytes))
}

/// The numbers in the machine's order of bytes. Python reads that several times as fast as a list.
fn as_memory<S: Serializer>(rows: &[Row], serializer: S) -> Result<S::Ok, S::Error> {
    let fields = |row: &Row| [row.manifest_line, row.file, row.line, row.column, row.stack, row.value_list];
    let bytes: Vec<_> = rows.iter().map(|row| fields(row).map(u32::to_ne_bytes)).collect();
    serializer.serialize_bytes(bytes.as_flattened().as_flattened())
}

impl SourceTable {
    pub fn into_map(self) -> SourceMap {
        let mut map = SourceMap::default();
        map.lines = self.rows.iter().map(|&row| self.origin(row)).collect();
        map.manifest = lossy(&self.manifest).into_owned();
        map
    }

    pub(super) fn origin(&self, row: Row) -> LineOrigin {
        let mut origin = LineOrigin::default();
        origin.manifest_line = row.manifest_line;
        origin.file.clone_from(&self.files[row.file as usize]);
        origin.line = row.line;
        origin.column = row.column;
        origin.stack = picked(&self.frames, &self.stacks.lists[row.stack as usize]);
        origin.values = picked(&self.values, &self.value_lists.lists[row.value_list as usize]);
        origin
    }
}

fn picked<T: Clone>(items: &[T], numbers: &[u32]) -> Vec<T> {
    numbers.iter().map(|&number| items[number as usize].clone()).collect()
}

/// The number in `items` of the item that `key` stands for, which is added if it is new.
pub(super) fn number_of<K: Eq + Hash, T>(
    numbers: &mut FxHashMap<K, u32>,
    items: &mut Vec<T>,
    key: K,
    make: impl FnOnce(&K) -> T,
) -> u32 {
    *numbers.entry(key).or_insert_with_key(|key| {
        items.push(make(key));
        items.len() as u32 - 1
    })
}
