//! A source map with one list for each field, which Python reads several times as fast as one object for each line.

use std::collections::BTreeMap;

use charthouse::SourceMap;
use serde::Serialize;

use crate::json::to_json;

/// One line of JSON, and then the manifest, which would take long to escape and to read back.
pub fn write(map: &SourceMap) -> String {
    [&to_json(&Columns::of(map)), "\n", &map.manifest].concat()
}

#[derive(Default, Serialize)]
struct Columns<'m> {
    /// Each `file` and `name` is a number in this list.
    names: Names<'m>,
    lines: Lines,
    /// Those of all lines, in order.
    frames: Frames,
    values: Values<'m>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Lines {
    manifest_line: Vec<u32>,
    file: Vec<usize>,
    line: Vec<u32>,
    column: Vec<u32>,
    frame_count: Vec<usize>,
    value_count: Vec<usize>,
}

#[derive(Default, Serialize)]
struct Frames {
    name: Vec<usize>,
    file: Vec<usize>,
    line: Vec<u32>,
    column: Vec<u32>,
}

#[derive(Default, Serialize)]
struct Values<'m> {
    path: Vec<&'m [String]>,
    file: Vec<usize>,
    line: Vec<Option<u32>>,
}

#[derive(Default, Serialize)]
#[serde(transparent)]
struct Names<'m> {
    list: Vec<Option<&'m str>>,
    #[serde(skip)]
    numbers: BTreeMap<Option<&'m str>, usize>,
}

impl<'m> Names<'m> {
    fn number(&mut self, name: Option<&'m str>) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.list.push(name);
            self.list.len() - 1
        })
    }
}

impl<'m> Columns<'m> {
    fn of(map: &'m SourceMap) -> Self {
        let mut columns = Self::default();
        let Self { names, lines, frames, values } = &mut columns;
        for run in map.lines.chunk_by(|first, second| first.file == second.file) {
            lines.file.extend(std::iter::repeat_n(names.number(Some(&run[0].file)), run.len()));
        }
        for origin in &map.lines {
            lines.manifest_line.push(origin.manifest_line);
            lines.line.push(origin.line);
            lines.column.push(origin.column);
            lines.frame_count.push(origin.stack.len());
            lines.value_count.push(origin.values.len());
            for frame in &origin.stack {
                frames.name.push(names.number(Some(&frame.name)));
                frames.file.push(names.number(Some(&frame.file)));
                frames.line.push(frame.line);
                frames.column.push(frame.column);
            }
            for value in &origin.values {
                values.path.push(&value.path);
                values.file.push(names.number(value.file.as_deref()));
                values.line.push(value.line);
            }
        }
        columns
    }
}
