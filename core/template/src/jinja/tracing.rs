//! Tells the tracer what a run did. minijinja says which tag wrote each piece of output, but not where a value was
//! read: a read is placed at the tag printed next, if that spells its key, or else where the file first does.

use std::hash::{BuildHasher, BuildHasherDefault};

use charthouse_value::Value;
use minijinja::{OutputSpan, OutputSpanKind};
use rustc_hash::{FxHashSet, FxHasher};

use super::Jinja;
use super::node::{Event, Handle};
use crate::trace::Call;
use crate::{Engine, Place, Tracer};

pub fn hash(text: &str) -> u64 {
    BuildHasherDefault::<FxHasher>::default().hash_one(text)
}

/// Where `key` stands as a whole word after a dot or a quote.
fn find_key(text: &str, key: &str) -> Option<usize> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_key = |&at: &usize| text[..at].ends_with(['.', '"', '\'']) && !text[at + key.len()..].starts_with(is_word);
    text.match_indices(key).map(|(at, _)| at).find(is_key)
}

impl<'a> Jinja<'a> {
    /// Runs a file that has all its answers once more, to learn who wrote `text`.
    pub(super) fn report_output<T: Tracer<'a>>(
        &self,
        engine: &mut Engine<'a, T>,
        file: &str,
        root: &minijinja::Value,
        text: &str,
    ) {
        self.session.rewind();
        let run = self.environment.get_template(file).and_then(|template| template.render_with_spans(root.clone()));
        let spans = run.map(|(_, spans)| spans).unwrap_or_default();
        let events = std::mem::take(&mut self.session.observer.seen().events);
        let (mut events, mut unplaced, mut end) = (&events[..], Vec::new(), 0);
        for span in &spans {
            let (start, source) = (span.output_range().start, &self.sources[span.name()]);
            let (written, place) = (&text[span.output_range()], source.place(span.source_range().start));
            engine.tracer().printed(Value::Nil, start - end, T::Mark::default(), || place);
            end = span.output_range().end;
            if span.kind() == OutputSpanKind::Raw {
                // Whitespace control may have cut the start of the text.
                let skipped = source.text.get(place.offset..).and_then(|rest| rest.find(written)).unwrap_or(0);
                engine.tracer().wrote_text(written.as_bytes(), || Place { offset: place.offset + skipped, ..place });
                continue;
            }
            let printed = hash(written);
            let is_this = |event: &Event| matches!(event, Event::Printed(other) if *other == printed);
            let before = events.split_off(..events.iter().position(is_this).map_or(events.len(), |at| at + 1));
            let mark = self.mark(engine, span, before.unwrap_or_default(), &mut unplaced);
            engine.tracer().printed(Value::Nil, written.len(), mark, || place);
        }
        engine.tracer().printed(Value::Nil, text.len() - end, T::Mark::default(), || self.sources[file].place(0));
        self.report_unplaced(engine, file, unplaced.into_iter().chain(events));
    }

    /// After a failure, so that what was read still counts as read.
    pub(super) fn report_reads<T: Tracer<'a>>(&self, engine: &mut Engine<'a, T>, file: &str) {
        let events = std::mem::take(&mut self.session.observer.seen().events);
        self.report_unplaced(engine, file, events.iter());
    }

    /// Reports the reads that a tag spells, and gives the mark of what it printed.
    fn mark<'e, T: Tracer<'a>>(
        &self,
        engine: &mut Engine<'a, T>,
        span: &OutputSpan,
        events: &'e [Event],
        unplaced: &mut Vec<&'e Event>,
    ) -> T::Mark {
        let source = &self.sources[span.name()];
        let (place, end) = (source.place(span.source_range().start), source.place(span.source_range().end).offset);
        let start = source.text.get(..place.offset).and_then(|before| before.rfind("{{")).unwrap_or(place.offset);
        let tag = source.text.get(start..end).unwrap_or_default();
        let (mut leaves, mut last) = (Vec::new(), None);
        for event in events {
            let Event::Read { container, key, is_leaf } = event else { continue };
            let Some(within) = key.as_str().and_then(|key| find_key(tag, key)) else {
                unplaced.push(event);
                continue;
            };
            last = Some(self.read(engine, *container, key, Place { offset: start + within, ..place }));
            leaves.extend(last.filter(|_| *is_leaf));
        }
        let call = Call { name: "print", arguments: &[], result: Value::Nil };
        engine.tracer().call(call, leaves.into_iter().chain(last), || place)
    }

    fn report_unplaced<'e, T: Tracer<'a>>(
        &self,
        engine: &mut Engine<'a, T>,
        file: &str,
        events: impl Iterator<Item = &'e Event>,
    ) {
        let (own, mut seen) = (&self.sources[file], FxHashSet::default());
        for event in events {
            let Event::Read { container, key, .. } = event else { continue };
            if !seen.insert((*container, key.to_string())) {
                continue;
            }
            let spelled = [own].into_iter().chain(self.sources.values()).find_map(|source| {
                engine.heap().spend_bytes(source.text.len() / 16).ok()?;
                Some(Place { offset: find_key(source.text, key.as_str()?)?, ..source.place(0) })
            });
            self.read(engine, *container, key, spelled.unwrap_or(own.place(0)));
        }
        let whole = std::mem::take(&mut self.session.observer.seen().whole);
        for container in whole {
            let call = Call { name: "print", arguments: &[self.originals.get(container)], result: Value::Nil };
            engine.tracer().call(call, std::iter::empty(), || own.place(0));
        }
    }

    fn read<T: Tracer<'a>>(
        &self,
        engine: &mut Engine<'a, T>,
        container: Handle,
        key: &minijinja::Value,
        place: Place<'a>,
    ) -> T::Mark {
        let heap = engine.heap();
        let key = key.as_str().map_or_else(|| Value::int(key.as_i64().unwrap_or(0)), |key| Value::string(heap, key));
        engine.tracer().read(self.originals.get(container), key, T::Mark::default(), || place)
    }
}
