//! Maps each line of a manifest to the template line that wrote it.

use std::iter::once;

use charthouse_model::{Error, ErrorCode, Frame, LineOrigin, Position, RenderRequest, Result, ValueOrigin};
use charthouse_template::{Place, Trace};
use charthouse_value::{Heap, lossy};
use memchr::{memchr_iter, memmem};
use rustc_hash::FxHashMap;

use super::lookup::RequestHost;
use super::printed_maps::{PrintedMaps, keep_first_of_each};
use super::report::file_of;
use super::source_table::{Row, SourceTable, number_of};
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
    table.manifest =
        String::from_utf8(output.manifest).unwrap_or_else(|invalid| lossy(invalid.as_bytes()).into_owned());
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

/// A file's name, if the place has one, and the address of its text.
type FileKey<'a> = (Option<&'a str>, usize);

/// What the table has already.
#[derive(Default)]
struct Numbers<'a> {
    files: FxHashMap<FileKey<'a>, Option<u32>>,
    frames: FxHashMap<(FileKey<'a>, usize, &'a [u8]), u32>,
    values: FxHashMap<Vec<String>, u32>,
    stacks: FxHashMap<Vec<u32>, u32>,
    value_lists: FxHashMap<Vec<u32>, u32>,
}

fn file_key(place: Place<'_>) -> FileKey<'_> {
    (place.file, place.source.as_ptr().addr())
}

/// Each row counts against the memory as the [`LineOrigin`] that a caller may make of it, and each of its parts twice
/// more when it is new: for the table, and for the key that finds it there.
pub(super) struct Mapper<'m, 'a> {
    heap: &'a Heap,
    root: &'m Node<'a>,
    trace: &'m Trace<'a>,
    origins: Origins<'a>,
    positions: Positions,
    table: SourceTable,
    numbers: Numbers<'a>,
    /// Only for a caller that asks for every line, in order.
    maps: Option<PrintedMaps>,
}

impl<'m, 'a> Mapper<'m, 'a> {
    pub(super) fn new(job: &'m Job<'a>, trace: &'m Trace<'a>) -> Self {
        let origins = Origins::new(job.heap, &job.layers, &job.root);
        let (positions, table, numbers, maps) = Default::default();
        Self { heap: job.heap, root: &job.root, trace, origins, positions, table, numbers, maps }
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
        let frames = trail.calls[depth..].iter().map(|&(place, name)| self.frame(place, name)).collect();
        let values = self.paths_behind(offset, text)?.into_iter().map(|path| self.value(path)).collect();
        let stack = number_of(&mut self.numbers.stacks, &mut self.table.stacks, frames, Vec::clone);
        let value_list = number_of(&mut self.numbers.value_lists, &mut self.table.value_lists, values, Vec::clone);
        self.heap.spend(1)?;
        Ok(Some(Row { manifest_line: 0, file, line, column, stack, value_list }))
    }

    fn paths_behind(&mut self, offset: usize, text: &[u8]) -> Result<Vec<Vec<String>>> {
        let mut reads = Vec::new();
        // An empty value counts with the byte before it, which may be a space at either end.
        for (column, read) in self.trace.reads_within(offset..offset + text.len()) {
            self.heap.spend(read.path.len() * self.origins.sources.len())?;
            reads.push((column, read.path));
        }
        keep_first_of_each(&mut reads, |(_, path)| path);
        Ok(match &mut self.maps {
            Some(maps) => maps.narrow(text, reads, &self.origins),
            None => reads.into_iter().map(|(_, path)| path).collect(),
        })
    }

    fn file(&mut self, place: Place<'a>) -> Option<u32> {
        *self.numbers.files.entry(file_key(place)).or_insert_with(|| {
            self.heap.account(size_of::<(FileKey<'_>, u32)>());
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

    fn value(&mut self, path: Vec<String>) -> u32 {
        let size = size_of::<ValueOrigin>() + path.iter().map(|key| size_of::<String>() + key.len()).sum::<usize>();
        self.heap.account(size);
        number_of(&mut self.numbers.values, &mut self.table.values, path, |path| {
            self.heap.account(2 * size);
            let mut value = ValueOrigin::default();
            if let Some(supplier) = self.origins.supplier(&path.iter().map(String::as_str).collect::<Vec<_>>()) {
                value.file = Some(supplier.source.name.clone());
                value.line =
                    supplier.source.text.zip(supplier.spot).map(|(text, spot)| self.positions.line(text, spot.key));
            }
            value.path.clone_from(path);
            value
        })
    }
}

/// Where the lines of each text start, by the text's address and length, so that no text is scanned twice.
#[derive(Default)]
struct Positions(FxHashMap<(usize, usize), Vec<usize>>);

impl Positions {
    /// The number of the line that holds an offset, and where that line starts.
    fn find(&mut self, text: &[u8], offset: usize) -> (u32, usize) {
        let scan = || once(0).chain(memchr_iter(b'\n', text).map(|at| at + 1)).collect();
        let starts = self.0.entry((text.as_ptr().addr(), text.len())).or_insert_with(scan);
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, starts[line - 1])
    }

    fn line(&mut self, text: &[u8], offset: usize) -> u32 {
        self.find(text, offset).0
    }

    fn of(&mut self, heap: &Heap, place: Place<'_>) -> Position {
        let (line, start) = self.find(place.source, place.offset);
        heap.charge((place.offset - start) / 16);
        Position { line, ..Position::of(&place.source[start..], place.offset - start) }
    }
}
