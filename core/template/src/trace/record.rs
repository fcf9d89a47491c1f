//! Records the origin of each byte of output.

use std::collections::BTreeMap;
use std::iter::successors;
use std::ops::Range;

use charthouse_value::{Dict, Fault, Heap, Outcome, Value};
use memchr::{memchr, memchr_iter};

use super::places::PackedPlace;
use super::reads::{Entry, Mark, Passing, Read, Reads};
use super::runs::{OriginId, Run, Runs};
use super::{Call, Tracer};
use crate::program::{Place, Trail};

/// One line of a template's own text, or one action.
#[derive(Clone, Copy)]
struct Origin {
    place: PackedPlace,
    is_text: bool,
    /// The number of the call that it ran in.
    call: Option<u32>,
    mark: Mark,
}

struct TemplateCall<'a> {
    place: Place<'a>,
    name: &'a [u8],
    outer: Option<usize>,
    mark: Mark,
    /// The length of the output when it was entered.
    start: usize,
    /// The empty values that it printed before any text.
    empties: Mark,
}

/// A fault that a forgiving render went on past.
pub struct Forgiven<'a> {
    pub fault: Fault,
    pub trail: Trail<'a>,
    /// The values that led to it.
    pub reads: Vec<Read<'a>>,
}

/// A loop can repeat a fault without end.
const MOST_FORGIVEN: usize = 1000;

/// What a traced render did.
pub struct Trace<'a> {
    heap: &'a Heap,
    reads: Reads<'a>,
    origins: Vec<Origin>,
    calls: Vec<TemplateCall<'a>>,
    current_call: Option<usize>,
    /// The origin of each byte of the output.
    output: Runs,
    /// The most memory that `output` has taken, which counts as the render's.
    largest_output: usize,
    /// The same for strings that templates wrote, by address. Substrings, as `trim` returns them, are found too.
    strings: BTreeMap<usize, Runs>,
    /// None unless the render is forgiving.
    forgiven: Option<Vec<Forgiven<'a>>>,
    follows_empty_values: bool,
    /// The call that has just returned, while its text may still become a value.
    returned: Option<usize>,
    /// The marks of a function's arguments, kept for their room.
    arguments: Vec<Mark>,
}

impl<'a> Trace<'a> {
    /// A trace that knows `values` as the root chart's `.Values`.
    pub fn new(heap: &'a Heap, values: &'a Dict<'a>) -> Outcome<Self> {
        let reads = Reads::new(heap, values)?;
        Ok(Self {
            heap,
            reads,
            origins: Vec::new(),
            calls: Vec::new(),
            current_call: None,
            output: Runs::default(),
            largest_output: 0,
            strings: BTreeMap::new(),
            forgiven: None,
            follows_empty_values: false,
            returned: None,
            arguments: Vec::new(),
        })
    }

    /// Lets the render go on past `fail` and `required`, as `helm lint` does, and past a field of nil.
    pub fn forgiving(self) -> Self {
        Self { forgiven: Some(Vec::new()), ..self }
    }

    /// Gathers what [`Self::passed_on`] needs.
    pub fn noting_passing(mut self) -> Self {
        self.reads.notes_passing = true;
        self
    }

    /// Counts a value that prints as nothing among the reads of the byte before it.
    pub fn following_empty_values(self) -> Self {
        Self { follows_empty_values: true, ..self }
    }

    /// The faults that the render went on past.
    pub fn forgiven(&self) -> &[Forgiven<'a>] {
        self.forgiven.as_deref().unwrap_or_default()
    }

    /// The place that wrote a byte of the output. Like the other questions, it has no answer once the work is spent.
    pub fn origin_of(&self, offset: usize) -> Option<Trail<'a>> {
        let run = self.output.at(offset).filter(|_| self.heap.affords(1))?;
        let origin = &self.origins[run.origin as usize];
        let into_line = if origin.is_text { offset - run.start } else { 0 };
        let place = self.reads.places.unpack(origin.place);
        let call = origin.call.map(|call| call as usize);
        let trail = self.trail(Place { offset: place.offset + into_line, ..place }, call);
        self.heap.affords(2 * trail.calls.len()).then_some(trail)
    }

    fn trail(&self, place: Place<'a>, call: Option<usize>) -> Trail<'a> {
        let calls = successors(call, |&call| self.calls[call].outer).map(|call| &self.calls[call]);
        Trail { place, calls: calls.map(|call| (call.place, call.name)).collect() }
    }

    /// Whether an action wrote this byte of the output, rather than a template's own text.
    pub fn is_from_action(&self, offset: usize) -> bool {
        self.origin_at(offset).is_some_and(|origin| !origin.is_text)
    }

    /// Where each run of bytes with one origin starts, from the start of the range.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        self.output.within(range).map(|(_, run)| run.start)
    }

    /// Whether one run of one action, or one line of text, wrote both bytes of the output.
    pub fn have_one_origin(&self, first: usize, second: usize) -> bool {
        self.output.at(first).map(|run| run.origin) == self.output.at(second).map(|run| run.origin)
    }

    /// The values that a byte of the output was made from.
    pub fn reads_of(&self, offset: usize) -> Vec<Read<'a>> {
        self.origin_at(offset).map(|origin| self.reads.behind(origin.mark)).unwrap_or_default()
    }

    /// The same for a range, each with the start of the run of bytes that it went into, from the start of the range.
    pub fn entries_within(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Entry<'a>)> {
        let marks = self.output.within(range).map(|(origin, run)| (run.start, self.origins[origin as usize].mark));
        let marks = marks.filter(|&(_, mark)| mark != Mark::default());
        marks.flat_map(|(start, mark)| self.reads.entries_behind(mark).map(move |entry| (start, entry)))
    }

    /// The entry that holds the map or list of another; none at the root of the values.
    pub fn entry_above(&self, entry: Entry<'a>) -> Option<Entry<'a>> {
        self.reads.holder(entry.container)
    }

    /// The paths of the maps and lists of the values that were used other than key by key.
    pub fn passed_on(&self) -> impl Iterator<Item = (Vec<String>, Passing)> {
        self.reads.passed_on()
    }

    /// Every read of the values, in order, but only once for each key and place.
    pub fn reads(&self) -> impl Iterator<Item = Read<'a>> {
        self.reads.all()
    }

    fn origin_at(&self, offset: usize) -> Option<Origin> {
        self.output.at(offset).map(|run| self.origins[run.origin as usize])
    }

    fn add_origin(&mut self, place: Place<'a>, is_text: bool, mark: Mark) -> OriginId {
        let mark = self.reads.join(mark, self.call_mark());
        self.heap.account(size_of::<Origin>());
        let place = self.reads.places.pack(self.heap, place);
        self.origins.push(Origin { place, is_text, call: self.current_call.map(|call| call as u32), mark });
        self.origins.len() as OriginId - 1
    }

    /// Notes that an action at `place` printed nothing at this offset of the output.
    fn add_empty_value(&mut self, offset: usize, mark: Mark, place: Place<'a>) {
        if !self.follows_empty_values || mark == Mark::default() {
            return;
        }
        if let Some(call) = self.current_call.filter(|&call| offset <= self.calls[call].start) {
            self.calls[call].empties = self.reads.join(self.calls[call].empties, mark);
            return;
        }
        let Some(before) = offset.checked_sub(1).and_then(|last| self.origin_at(last)) else { return };
        let is_in_call = self.current_call.is_some() || before.call.is_some();
        if is_in_call || self.reads.places.unpack(before.place).file == place.file {
            self.heap.account(size_of::<Origin>());
            self.origins.push(Origin { mark: self.reads.join(before.mark, mark), ..before });
            self.heap.charge((self.output.len() - offset) / 64);
            self.output.replace(offset - 1, self.origins.len() as OriginId - 1);
        }
    }

    /// The text of the call that returned stays where it is, and so do its empty values.
    fn settle_returned(&mut self) {
        if let Some(call) = self.returned.take() {
            let TemplateCall { start, empties, place, .. } = self.calls[call];
            self.add_empty_value(start, empties, place);
        }
    }

    fn account_output(&mut self) {
        let growth = self.output.memory().saturating_sub(self.largest_output);
        self.largest_output += growth;
        self.heap.account(growth);
    }

    fn call_mark(&self) -> Mark {
        self.current_call.map(|call| self.calls[call].mark).unwrap_or_default()
    }

    fn remember(&mut self, text: &'a [u8], origins: Runs) {
        self.heap.account(origins.memory());
        if !text.is_empty() {
            self.strings.insert(text.as_ptr().addr(), origins);
        }
    }

    /// The spaces and the line break come from the call; the rest keeps its origins.
    fn indented(&mut self, text: &[u8], result: &'a [u8], spaces: usize, padding: OriginId) {
        let Some(origins) = known_origins(&self.strings, text) else { return };
        let breaks = memchr_iter(b'\n', text).count();
        if self.heap.reserve::<[Run; 2]>(breaks).is_err() {
            return;
        }
        let mut moved = Runs::default();
        moved.push(padding, result.len() - text.len() - breaks * spaces);
        for (origin, run) in origins {
            let mut start = 0;
            for end in memchr_iter(b'\n', &text[run.clone()]) {
                moved.push(origin, end + 1 - start);
                moved.push(padding, spaces);
                start = end + 1;
            }
            moved.push(origin, run.len() - start);
        }
        self.remember(result, moved);
    }
}

fn known_origins<'s>(
    strings: &'s BTreeMap<usize, Runs>,
    text: &[u8],
) -> Option<impl Iterator<Item = (OriginId, Range<usize>)> + use<'s>> {
    let address = text.as_ptr().addr();
    let (start, origins) = strings.range(..=address).next_back()?;
    let range = address - start..address - start + text.len();
    (range.end <= origins.len()).then(|| origins.within(range))
}

impl<'a> Tracer<'a> for Trace<'a> {
    const IS_ACTIVE: bool = true;
    type Mark = Mark;

    fn read(&mut self, container: Value<'a>, key: Value<'a>, mark: Mark, place: impl FnOnce() -> Place<'a>) -> Mark {
        self.reads.read(container, key, mark, place)
    }

    fn call(
        &mut self,
        call: Call<'_, 'a>,
        marks: impl Iterator<Item = Mark>,
        place: impl FnOnce() -> Place<'a>,
    ) -> Mark {
        let place = place();
        if let ("indent" | "nindent", &[Value::Int(spaces, _), Value::Str(text)], Value::Str(result)) =
            (call.name, call.arguments, call.result)
        {
            let padding = self.add_origin(place, false, Mark::default());
            self.indented(text, result, spaces as usize, padding);
        }
        self.arguments.clear();
        self.arguments.extend(marks);
        self.reads.call(call, &self.arguments, place)
    }

    fn forgives(&mut self, fault: &Fault, mark: Mark, place: impl FnOnce() -> Place<'a>) -> bool {
        let Some(count) = self.forgiven.as_ref().map(Vec::len) else { return false };
        // A render that fails words only one fault, so this is not counted elsewhere.
        self.heap.charge(20 + fault.message().len() / 8);
        if count < MOST_FORGIVEN {
            let (trail, reads) = (self.trail(place(), self.current_call), self.reads.behind(mark));
            self.heap.account(size_of_val(&trail.calls[..]) + size_of_val(&reads[..]) + fault.message().len());
            self.forgiven.get_or_insert_default().push(Forgiven { fault: fault.clone(), trail, reads });
        }
        true
    }

    fn enter(&mut self, name: &'a [u8], place: impl FnOnce() -> Place<'a>) {
        self.heap.account(size_of::<TemplateCall<'_>>());
        self.settle_returned();
        let (outer, start, empties) = (self.current_call, self.output.len(), Mark::default());
        self.calls.push(TemplateCall { place: place(), name, outer, mark: self.call_mark(), start, empties });
        self.current_call = Some(self.calls.len() - 1);
    }

    fn derive_from(&mut self, mark: Mark) {
        if let Some(call) = self.current_call {
            self.calls[call].mark = self.reads.join(self.calls[call].mark, mark);
        }
    }

    fn leave(&mut self) {
        self.settle_returned();
        self.returned = self.current_call;
        self.current_call = self.current_call.and_then(|call| self.calls[call].outer);
    }

    fn wrote_text(&mut self, text: &[u8], place: impl FnOnce() -> Place<'a>) {
        self.settle_returned();
        let mut place = place();
        let mut rest = text;
        while !rest.is_empty() {
            let length = memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            let origin = self.add_origin(place, true, Mark::default());
            self.output.push(origin, length);
            place.offset += length;
            rest = &rest[length..];
        }
        self.account_output();
    }

    fn printed(&mut self, value: Value<'a>, length: usize, mark: Mark, place: impl FnOnce() -> Place<'a>) {
        self.settle_returned();
        if length == 0 && self.follows_empty_values {
            self.add_empty_value(self.output.len(), mark, place());
        } else if let Some(origins) = value.as_str().and_then(|text| known_origins(&self.strings, text)) {
            self.output.extend(origins);
        } else {
            self.reads.pass_on(value, Passing::Whole);
            let origin = self.add_origin(place(), false, mark);
            self.output.push(origin, length);
        }
        self.account_output();
    }

    fn captured(&mut self, text: &'a [u8]) -> Mark {
        let origins = self.output.split_off(self.output.len() - text.len());
        let runs = origins.within(0..text.len());
        let empties = self.returned.take().map(|call| self.calls[call].empties).unwrap_or_default();
        let mark = runs.fold(empties, |mark, (origin, _)| self.reads.join(mark, self.origins[origin as usize].mark));
        self.remember(text, origins);
        mark
    }

    fn discarded(&mut self, start: usize) {
        self.returned = None;
        self.output.truncate(start);
    }

    fn erased(&mut self, starts: &[usize], length: usize) {
        self.settle_returned();
        let Some(&first) = starts.first() else { return };
        let rest = self.output.split_off(first);
        let ends = starts[1..].iter().map(|next| next - first).chain([rest.len()]);
        for (kept, end) in starts.iter().map(|start| start - first + length).zip(ends) {
            if let Some(run) = rest.at(kept - 1) {
                let unset = self.origins[run.origin as usize];
                self.add_empty_value(self.output.len(), unset.mark, self.reads.places.unpack(unset.place));
            }
            self.output.extend(rest.within(kept..end));
        }
    }
}
