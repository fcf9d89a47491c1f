//! Maps each line of a manifest to the template line that wrote it.

use std::iter::once;

use charthouse_model::{Error, ErrorCode, Frame, LineOrigin, Position, RenderRequest, Result, SourceMap, ValueOrigin};
use charthouse_template::{Place, Trace};
use charthouse_value::{Heap, lossy};
use memchr::{memchr_iter, memmem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lookup::RequestHost;
use super::printed_maps::PrintedMaps;
use super::report::file_of;
use super::{Environment, Job, blame};
use crate::chart::Chart;
use crate::output::{Document, Output};
use crate::rules::trim_end;
use crate::values::{Node, Origins};

/// Enough for the largest charts, while a manifest of empty lines takes no memory that is not counted.
const LINES_RESERVED: usize = 20_000;

/// Renders a chart, traced, and tells where each line of the manifest comes from.
pub fn source_map(chart: &Chart, request: &RenderRequest, environment: Environment<'_>) -> Result<SourceMap> {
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
    let (mut map, mut searched) = (SourceMap::default(), 0);
    map.lines.reserve(mapper.positions.starts(&output.manifest).len().min(LINES_RESERVED));
    for document in output.documents.iter().chain(&output.hooks) {
        let Some(start) = find(heap, &output.manifest, document, &mut searched)? else { continue };
        let first_line = mapper.positions.line(&output.manifest, start);
        let ends = memchr_iter(b'\n', &document.text).chain([document.text.len()]);
        let mut line_start = 0;
        for (manifest_line, end) in (first_line..).zip(ends) {
            if let Some(mut origin) = mapper.line(document.offset + line_start, &document.text[line_start..end])? {
                origin.manifest_line = manifest_line;
                map.lines.push(origin);
            }
            line_start = end + 1;
        }
    }
    heap.spend(0)?;
    if !map.lines.is_sorted_by_key(|origin| origin.manifest_line) {
        map.lines.sort_by_cached_key(|origin| origin.manifest_line as usize);
    }
    map.manifest = String::from_utf8(output.manifest).unwrap_or_else(|invalid| lossy(invalid.as_bytes()).into_owned());
    Ok(map)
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

pub(super) struct Mapper<'m, 'a> {
    heap: &'a Heap,
    root: &'m Node<'a>,
    trace: &'m Trace<'a>,
    origins: Origins<'a>,
    positions: Positions,
    /// The origin of each value that was asked for, without its path.
    suppliers: FxHashMap<Vec<String>, ValueOrigin>,
    /// Only for a caller that asks for every line, in order.
    maps: Option<PrintedMaps>,
}

impl<'m, 'a> Mapper<'m, 'a> {
    pub(super) fn new(job: &'m Job<'a>, trace: &'m Trace<'a>) -> Self {
        let origins = Origins::new(job.heap, &job.layers, &job.root);
        Self {
            heap: job.heap,
            root: &job.root,
            trace,
            origins,
            positions: Positions::default(),
            suppliers: FxHashMap::default(),
            maps: None,
        }
    }

    /// The origin of the line that starts at `offset` of the traced output.
    pub(super) fn line(&mut self, offset: usize, text: &[u8]) -> Result<Option<LineOrigin>> {
        let content = offset + text.len() - text.trim_ascii_start().len()..offset + text.trim_ascii_end().len();
        let Some(trail) = self.trace.origin_of(content.start).filter(|_| !content.is_empty()) else { return Ok(None) };
        // The text of a `tpl` call is mostly in no file, and then the call stands for it.
        let places = once(trail.place).chain(trail.calls.iter().map(|&(place, _)| place));
        let Some((depth, file, place)) =
            places.enumerate().find_map(|(depth, place)| Some((depth, file_of(self.heap, place, self.root)?, place)))
        else {
            return Ok(None);
        };
        let mut origin = LineOrigin::default();
        Position { line: origin.line, column: origin.column } = self.position(place, &file)?;
        origin.file = file;
        for &(place, name) in &trail.calls[depth..] {
            let file = file_of(self.heap, place, self.root).unwrap_or_else(|| "<tpl>".to_owned());
            let position = self.position(place, &file)?;
            self.heap.account(name.len());
            origin.stack.push(Frame::new(lossy(name), file, position));
        }
        let (mut seen, mut reads) = (FxHashSet::default(), Vec::new());
        // An empty value counts with the byte before it, which may be a space at either end.
        for column in self.trace.runs(offset..offset + text.len()) {
            for read in self.trace.reads_of(offset + column) {
                self.heap.spend(read.path.len() * self.origins.sources.len())?;
                if seen.insert(read.path.clone()) {
                    reads.push((column, read.path));
                }
            }
        }
        let paths = match &mut self.maps {
            Some(maps) => maps.narrow(text, reads, &self.origins),
            None => reads.into_iter().map(|(_, path)| path).collect(),
        };
        origin.values = paths.into_iter().map(|path| self.value(path)).collect();
        Ok(Some(origin))
    }

    fn position(&mut self, place: Place<'_>, file: &str) -> Result<Position> {
        let position = self.positions.of(place.source, place.offset);
        self.heap.account(size_of::<LineOrigin>() + file.len());
        self.heap.spend_bytes(position.column as usize)?;
        Ok(position)
    }

    fn value(&mut self, path: Vec<String>) -> ValueOrigin {
        // Helpers read the same few values again and again.
        let mut value = self.suppliers.get(&path).cloned().unwrap_or_else(|| {
            let mut value = ValueOrigin::default();
            if let Some(supplier) = self.origins.supplier(&path.iter().map(String::as_str).collect::<Vec<_>>()) {
                value.file = Some(supplier.source.name.clone());
                value.line =
                    supplier.source.text.zip(supplier.spot).map(|(text, spot)| self.positions.line(text, spot.key));
            }
            self.suppliers.insert(path.clone(), value.clone());
            value
        });
        self.heap
            .account(size_of::<ValueOrigin>() + path.iter().map(|key| size_of::<String>() + key.len()).sum::<usize>());
        value.path = path;
        value
    }
}

/// Where the lines of each text start, by the text's address and length, so that no text is scanned twice.
#[derive(Default)]
struct Positions(FxHashMap<(usize, usize), Vec<usize>>);

impl Positions {
    fn starts(&mut self, text: &[u8]) -> &[usize] {
        let starts = || once(0).chain(memchr_iter(b'\n', text).map(|at| at + 1)).collect();
        self.0.entry((text.as_ptr().addr(), text.len())).or_insert_with(starts)
    }

    fn line(&mut self, text: &[u8], offset: usize) -> u32 {
        self.starts(text).partition_point(|&start| start <= offset) as u32
    }

    fn of(&mut self, text: &[u8], offset: usize) -> Position {
        let starts = self.starts(text);
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1];
        Position { line: line as u32, ..Position::of(&text[start..], offset - start) }
    }
}
