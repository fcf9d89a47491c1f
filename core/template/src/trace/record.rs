//! Records the origin of each byte of output.

use std::collections::BTreeMap;
use std::iter::{from_fn, repeat_n, successors};
use std::ops::Range;

use charthouse_value::{Dict, Fault, Heap, Outcome, Value};
use memchr::{memchr, memchr_iter};

use super::reads::{Mark, Passing, Read, Reads};
use super::{Call, Tracer, erase};
use crate::program::{Place, Trail};

/// The number of an [`Origin`].
type OriginId = u32;

/// One line of a template's own text, or one action.
#[derive(Clone, Copy)]
struct Origin<'a> {
    place: Place<'a>,
    is_text: bool,
    /// The number of the call that it ran in.
    call: Option<usize>,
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
    origins: Vec<Origin<'a>>,
    calls: Vec<TemplateCall<'a>>,
    current_call: Option<usize>,
    /// The origin of each byte of the output.
    output: Vec<OriginId>,
    /// The greatest length of `output`, which counts as the render's memory.
    longest_output: usize,
    /// The same for strings that templates wrote, by address. Substrings, as `trim` returns them, are found too.
    strings: BTreeMap<usize, Vec<OriginId>>,
    /// None unless the render is forgiving.
    forgiven: Option<Vec<Forgiven<'a>>>,
    follows_empty_values: bool,
    /// The call that has just returned, while its text may still become a value.
    returned: Option<usize>,
}

impl<'a> Trace<'a> {
    /// A trace that knows `values` as the root chart's `.Values`.
    pub fn new(heap: &'a Heap, values: &'a Dict<'a>) -> Outcome<Self> {
        let reads = Reads::new(heap, values)?;
        let (origins, calls, output) = (Vec::new(), Vec::new(), Vec::new());
        Ok(Self {
            heap,
            reads,
            origins,
            calls,
            current_call: None,
            output,
            longest_output: 0,
            strings: BTreeMap::new(),
            forgiven: None,
            follows_empty_values: false,
            returned: None,
        })
    }

    /// Lets the render go on past `fail` and `required`, as `helm lint` does, and past a field of nil.
    pub fn forgiving(self) -> Self {
        Self { forgiven: Some(Vec::new()), ..self }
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
        let id = *self.output.get(offset).filter(|_| self.heap.affords(1))?;
        let origin = &self.origins[id as usize];
        let into_line = self.output[..offset].iter().rev().take_while(|&&other| origin.is_text && other == id).count();
        let trail = self.trail(Place { offset: origin.place.offset + into_line, ..origin.place }, origin.call);
        self.heap.affords(into_line / 16 + 2 * trail.calls.len()).then_some(trail)
    }

    fn trail(&self, place: Place<'a>, call: Option<usize>) -> Trail<'a> {
        let calls = successors(call, |&call| self.calls[call].outer).map(|call| &self.calls[call]);
        Trail { place, calls: calls.map(|call| (call.place, call.name)).collect() }
    }

    /// Whether an action wrote this byte of the output, rather than a template's own text.
    pub fn is_from_action(&self, offset: usize) -> bool {
        self.output.get(offset).is_some_and(|&id| !self.origins[id as usize].is_text)
    }

    /// Where each run of bytes with one origin starts, from the start of the range.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let mut rest = self.output.get(range.start..range.end.min(self.output.len())).unwrap_or_default();
        let length = rest.len();
        from_fn(move || {
            let (start, &origin) = (length - rest.len(), rest.first()?);
            // Whole blocks are compared at once, as a line can be long.
            let same = rest.as_chunks::<8>().0.iter().take_while(|&&block| block == [origin; 8]).count() * 8;
            rest = &rest[same + rest[same..].iter().take_while(|&&other| other == origin).count()..];
            Some(start)
        })
    }

    /// Whether one run of one action, or one line of text, wrote both bytes of the output.
    pub fn have_one_origin(&self, first: usize, second: usize) -> bool {
        self.output.get(first) == self.output.get(second)
    }

    /// The values that a byte of the output was made from.
    pub fn reads_of(&self, offset: usize) -> Vec<Read<'a>> {
        self.output.get(offset).map(|&id| self.reads.behind(self.origins[id as usize].mark)).unwrap_or_default()
    }

    /// The paths of the maps and lists of the values that were used other than key by key.
    pub fn passed_on(&self) -> impl Iterator<Item = (Vec<String>, Passing)> {
        self.reads.passed_on()
    }

    /// Every read of the values, in order, but only once for each key and place.
    pub fn reads(&self) -> impl Iterator<Item = Read<'a>> {
        self.reads.all()
    }

    fn add_origin(&mut self, place: Place<'a>, is_text: bool, mark: Mark) -> OriginId {
        let mark = self.reads.join(mark, self.call_mark());
        self.heap.account(size_of::<Origin<'_>>());
        self.origins.push(Origin { place, is_text, call: self.current_call, mark });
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
        let Some(&before) = offset.checked_sub(1).and_then(|last| self.output.get(last)) else { return };
        let before = self.origins[before as usize];
        let is_other_file = self.current_call.is_none() && before.call.is_none() && before.place.file != place.file;
        if !is_other_file {
            self.heap.account(size_of::<Origin<'_>>());
            self.origins.push(Origin { mark: self.reads.join(before.mark, mark), ..before });
            self.output[offset - 1] = self.origins.len() as OriginId - 1;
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
        let growth = self.output.len().saturating_sub(self.longest_output);
        self.longest_output += growth;
        self.heap.account(growth * size_of::<OriginId>());
    }

    fn call_mark(&self) -> Mark {
        self.current_call.map(|call| self.calls[call].mark).unwrap_or_default()
    }

    fn remember(&mut self, text: &'a [u8], origins: Vec<OriginId>) {
        self.heap.account(size_of_val(&origins[..]));
        if !text.is_empty() {
            self.strings.insert(text.as_ptr().addr(), origins);
        }
    }

    /// The spaces and the line break come from the call; the rest keeps its origins.
    fn indented(&mut self, text: &[u8], result: &'a [u8], spaces: usize, padding: OriginId) {
        let Some(origins) = known_origins(&self.strings, text) else { return };
        if self.heap.reserve::<OriginId>(result.len()).is_err() {
            return;
        }
        let mut moved = Vec::with_capacity(result.len());
        moved.resize(result.len() - text.len() - memchr_iter(b'\n', text).count() * spaces, padding);
        let mut start = 0;
        for end in memchr_iter(b'\n', text) {
            moved.extend_from_slice(&origins[start..=end]);
            moved.extend(repeat_n(padding, spaces));
            start = end + 1;
        }
        moved.extend_from_slice(&origins[start..]);
        self.remember(result, moved);
    }
}

fn known_origins<'s>(strings: &'s BTreeMap<usize, Vec<OriginId>>, text: &[u8]) -> Option<&'s [OriginId]> {
    let address = text.as_ptr().addr();
    let (start, origins) = strings.range(..=address).next_back()?;
    origins.get(address - start..)?.get(..text.len())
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
        self.reads.call(call, &marks.collect::<Vec<_>>(), place)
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
            self.output.extend(repeat_n(origin, length));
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
            self.output.extend_from_slice(origins);
        } else {
            self.reads.pass_on(value, Passing::Whole);
            let origin = self.add_origin(place(), false, mark);
            self.output.extend(repeat_n(origin, length));
        }
        self.account_output();
    }

    fn captured(&mut self, text: &'a [u8]) -> Mark {
        let origins = self.output.split_off(self.output.len() - text.len());
        let runs = origins.chunk_by(|first, second| first == second);
        let empties = self.returned.take().map(|call| self.calls[call].empties).unwrap_or_default();
        let mark = runs.fold(empties, |mark, run| self.reads.join(mark, self.origins[run[0] as usize].mark));
        self.remember(text, origins);
        mark
    }

    fn discarded(&mut self, start: usize) {
        self.returned = None;
        self.output.truncate(start);
    }

    fn erased(&mut self, starts: &[usize], length: usize) {
        self.settle_returned();
        // Backwards, so that of several unset values in a row the first hands all of them on.
        for &start in starts.iter().rev() {
            let unset = self.origins[self.output[start + length - 1] as usize];
            self.add_empty_value(start, unset.mark, unset.place);
        }
        erase(&mut self.output, starts, length);
    }
}
