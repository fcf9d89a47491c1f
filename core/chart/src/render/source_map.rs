//! Maps each line of a manifest to the template line that wrote it.

use std::iter::once;

use charthouse_model::{Error, ErrorCode, Frame, LineOrigin, Position, RenderRequest, Result, ValueOrigin};
use charthouse_template::{Place, Trace};
use charthouse_value::{Heap, lossy};
use memchr::{memchr_iter, memmem};
use rustc_hash::FxHashMap;

use super::lookup::RequestHost;
use super::positions::Positions;
use super::printed_maps::{PrintedMaps, keep_first_of_each};
use super::report::file_of;
use super::source_table::{Row, SourceTable, number_of};
use super::value_paths::{Path, ValuePaths};
use super::{Environment, Job, blame};
use crate::chart::Chart;
use crate::output::{Document, Output};
use crate::rules::trim_end;
use crate::values::{Node, Origins};

/// Renders a chart, traced, and tells where each line of the manifest comes from.
pub fn source_map(chart: &Chart, request: &RenderRequest, environment: Environment<'_>) -> Result<SourceTable> {
    if !(request.common_labels.is_empty() && request.common_annotations.is_empty()) {
        let message = "common labels and annotations write each object anew, so there is no source map with them";
        return Err(Error::new(ErrorCode::InvalidRequest, message));
    }
    let (heap, host) = (&Heap::new(request.limits), RequestHost::new(request, environment.host));
    let job = Job::prepare(heap, chart, request, Environment { host: &host, ..environment })?;
    let (values, _) = job.checked_values()?;
    let (pass, trace) = job.run(values, Trace::new(heap, values)?.following_empty_values())?;
    let output = Output::new(heap, &job.root, pass, request, Vec::new())
        .map_err(|invalid| blame::at_template(heap, &invalid, &trace, &job.root))??;

    let mut mapper = Mapper { maps: Some(PrintedMaps::default()), ..Mapper::new(&job, &trace) };
    let mut searched = 0;
    for document in output.documents.iter().chain(&output.hooks) {
        let Some(start) = find(heap, &output.manifest, document, &mut searched)? else { continue };
        let first_line = mapper.positions.line(&output.manifest, start);
        let ends = memchr_iter(b'\n', &document.text).chain([document.text.len()]);
        let mut line_start = 0;
        for (manifest_line, end) in (first_line..).zip(ends) {
            let row = mapper.row(document.offset + line_start, &document.text[line_start..end])?;
            mapper.table.rows.extend(row.map(|row| Row { manifest_line, ..row }));
            line_start = end + 1;
        }
    }
    heap.spend(0)?;
    let mut table = mapper.table;
    if !table.rows.is_sorted_by_key(|row| row.manifest_line) {
        table.rows.sort_by_cached_key(|row| row.manifest_line as usize);
    }
    table.manifest = output.manifest;
    Ok(table)
}

/// Where a document's text is in the manifest: after the one before it, unless `show_only` has changed the order.
fn find(heap: &Heap, manifest: &[u8], document: &Document, searched: &mut usize) -> Result<Option<usize>> {
    let heading = format!("---\n# Source: {}\n", document.source);
    let whole = [heading.as_bytes(), trim_end(&document.text)].concat();
    let next = manifest.len() - manifest[*searched..].trim_ascii_start().len();
    let found = if manifest[next..].starts_with(&whole) {
        Some(next)
    } else if let Some(at) = memmem::find(&manifest[*searched..], &whole) {
        Some(*searched + at)
    } else {
        heap.spend_bytes(manifest.len())?;
        memmem::find(manifest, &whole)
    };
    *searched = found.map_or(*searched, |at| at + whole.len());
    Ok(found.map(|at| at + heading.len()))
}

/// The addresses of a file's name, if the place has one, and of its text.
type FileKey = (Option<*const str>, *const u8);

/// What the table has already.
#[derive(Default)]
struct Numbers<'a> {
    files: FxHashMap<FileKey, Option<u32>>,
    frames: FxHashMap<(FileKey, usize, &'a [u8]), u32>,
    values: FxHashMap<Path, u32>,
}

fn file_key(place: Place<'_>) -> FileKey {
    (place.file.map(std::ptr::from_ref), place.source.as_ptr())
}

/// Each row counts against the memory as the [`LineOrigin`] that a caller may make of it, and each of its parts twice
/// more when it is new: for the table, and for the key that finds it there.
pub(super) struct Mapper<'m, 'a> {
    heap: &'a Heap,
    root: &'m Node<'a>,
    trace: &'m Trace<'a>,
    paths: ValuePaths<'a>,
    positions: Positions,
    table: SourceTable,
    numbers: Numbers<'a>,
    /// Only for a caller that asks for every line, in order.
    maps: Option<PrintedMaps>,
    /// What the latest line was made from, each with the column where its text starts.
    reads: Vec<(usize, Path)>,
    /// Kept for its room.
    list: Vec<u32>,
}

impl<'m, 'a> Mapper<'m, 'a> {
    pub(super) fn new(job: &'m Job<'a>, trace: &'m Trace<'a>) -> Self {
        let paths = ValuePaths::new(job.heap, Origins::new(job.heap, &job.layers, &job.root));
        let (positions, table, numbers, maps, reads, list) = Default::default();
        Self { heap: job.heap, root: &job.root, trace, paths, positions, table, numbers, maps, reads, list }
    }

    /// The origin of the line that starts at `offset` of the traced output.
    pub(super) fn line(&mut self, offset: usize, text: &[u8]) -> Result<Option<LineOrigin>> {
        Ok(self.row(offset, text)?.map(|row| self.table.origin(row)))
    }

    fn row(&mut self, offset: usize, text: &[u8]) -> Result<Option<Row>> {
        let content = offset + text.len() - text.trim_ascii_start().len()..offset + text.trim_ascii_end().len();
        let Some(trail) = self.trace.origin_of(content.start).filter(|_| !content.is_empty()) else { return Ok(None) };
        // The text of a `tpl` call is mostly in no file, and then the call stands for it.
        let places = once(trail.place).chain(trail.calls.iter().map(|&(place, _)| place));
        let Some((depth, file, place)) =
            places.enumerate().find_map(|(depth, place)| Some((depth, self.file(place)?, place)))
        else {
            return Ok(None);
        };
        let Position { line, column } = self.positions.of(self.heap, place);
        self.heap.account(size_of::<Row>() + size_of::<LineOrigin>() + self.table.files[file as usize].len());
        let mut list = std::mem::take(&mut self.list);
        list.clear();
        list.extend(trail.calls[depth..].iter().map(|&(place, name)| self.frame(place, name)));
        let stack = self.table.stacks.number_of(&list);
        self.find_reads(offset, text);
        list.clear();
        for index in 0..self.reads.len() {
            list.push(self.value(self.reads[index].1)?);
        }
        let value_list = self.table.value_lists.number_of(&list);
        self.list = list;
        self.heap.spend(1)?;
        Ok(Some(Row { manifest_line: 0, file, line, column, stack, value_list }))
    }

    fn find_reads(&mut self, offset: usize, text: &[u8]) {
        self.reads.clear();
        // An empty value counts with the byte before it, which may be a space at either end.
        let entries = self.trace.entries_within(offset..offset + text.len());
        entries.for_each(|(column, entry)| self.reads.push((column, self.paths.of(entry, self.trace))));
        keep_first_of_each(&mut self.reads);
        if let Some(maps) = &mut self.maps {
            maps.narrow(text, &mut self.reads, &mut self.paths);
        }
    }

    fn file(&mut self, place: Place<'a>) -> Option<u32> {
        *self.numbers.files.entry(file_key(place)).or_insert_with(|| {
            self.heap.account(size_of::<(FileKey, u32)>());
            self.table.files.push(file_of(self.heap, place, self.root)?);
            Some(self.table.files.len() as u32 - 1)
        })
    }

    fn frame(&mut self, place: Place<'a>, name: &'a [u8]) -> u32 {
        let file = self.file(place).map_or("<tpl>", |file| &self.table.files[file as usize]);
        let size = size_of::<Frame>() + file.len() + name.len();
        self.heap.account(size);
        number_of(&mut self.numbers.frames, &mut self.table.frames, (file_key(place), place.offset, name), |_| {
            self.heap.account(2 * size);
            Frame::new(lossy(name), file, self.positions.of(self.heap, place))
        })
    }

    fn value(&mut self, path: Path) -> Result<u32> {
        let number = number_of(&mut self.numbers.values, &mut self.table.values, path, |&path| {
            let (mut value, keys) = (ValueOrigin::default(), self.paths.keys(path));
            if let Some(supplier) = self.paths.origins.supplier(&keys) {
                value.file = Some(supplier.source.name.clone());
                value.line =
                    supplier.source.text.zip(supplier.spot).map(|(text, spot)| self.positions.line(text, spot.key));
            }
            value.path = keys.into_iter().map(str::to_owned).collect();
            self.heap.account(2 * memory_of(&value));
            value
        });
        self.heap.account(memory_of(&self.table.values[number as usize]));
        self.heap.spend(1)?;
        Ok(number)
    }
}

fn memory_of(value: &ValueOrigin) -> usize {
    size_of::<ValueOrigin>() + value.path.iter().map(|key| size_of::<String>() + key.len()).sum::<usize>()
}
