//! A source map in which each file, call and value stands once, and lines refer to them by number.

use std::hash::Hash;

use charthouse_model::{Frame, LineOrigin, SourceMap, ValueOrigin};
use charthouse_value::format::hex;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// Python reads its JSON several times as fast as that of a [`SourceMap`].
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceTable {
    #[serde(skip)]
    pub(super) manifest: String,
    pub(super) files: Vec<String>,
    pub(super) frames: Vec<Frame>,
    pub(super) values: Vec<ValueOrigin>,
    /// Lists of numbers in `frames`.
    pub(super) stacks: Vec<Vec<u32>>,
    /// Lists of numbers in `values`.
    pub(super) value_lists: Vec<Vec<u32>>,
    #[serde(serialize_with = "as_memory")]
    pub(super) rows: Vec<Row>,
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

/// The numbers in the machine's order of bytes, in hexadecimal. Python reads that several times as fast as a list.
fn as_memory<S: serde::Serializer>(rows: &[Row], serializer: S) -> Result<S::Ok, S::Error> {
    let fields = |row: &Row| [row.manifest_line, row.file, row.line, row.column, row.stack, row.value_list];
    let bytes: Vec<_> = rows.iter().map(|row| fields(row).map(u32::to_ne_bytes)).collect();
    serializer.serialize_str(&hex(bytes.as_flattened().as_flattened()))
}

impl SourceTable {
    /// One line of JSON, and then the manifest, which would take long to escape and to read back.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n" + &self.manifest
    }

    pub fn into_map(self) -> SourceMap {
        let mut map = SourceMap::default();
        map.lines = self.rows.iter().map(|&row| self.origin(row)).collect();
        map.manifest = self.manifest;
        map
    }

    pub(super) fn origin(&self, row: Row) -> LineOrigin {
        let mut origin = LineOrigin::default();
        origin.manifest_line = row.manifest_line;
        origin.file.clone_from(&self.files[row.file as usize]);
        origin.line = row.line;
        origin.column = row.column;
        origin.stack = picked(&self.frames, &self.stacks[row.stack as usize]);
        origin.values = picked(&self.values, &self.value_lists[row.value_list as usize]);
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
