//! Renders a chart again with one value replaced, to see whether the value matters.

use std::cell::Cell;

use charthouse_chart::{Basis, Chart, Environment, Inspection, ObjectReader, inspect};
use charthouse_model::{Limits, RenderRequest, Values};
use charthouse_value::Heap;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::tree;
use crate::secrets::secret_data;

/// The renders of one chart, after the first.
const MOST_PROBES: usize = 100;

/// A chart with the user's values. All its renders together get the work of one.
pub struct Subject<'s> {
    chart: &'s Chart,
    request: RenderRequest,
    basis: &'s Basis,
    environment: Environment<'s>,
    spent: Cell<u64>,
}

impl<'s> Subject<'s> {
    /// The request must hold all of the user's values: those of `basis.earlier` are not looked at.
    pub fn new(chart: &'s Chart, mut request: RenderRequest, basis: &'s Basis, environment: Environment<'s>) -> Self {
        // The output is thrown away, and must differ only where the values do.
        request.seed = Some(0);
        request.skip_schema_validation = true;
        Self { chart, request, basis, environment, spent: Cell::new(0) }
    }

    /// Does not call `examine` if there is nothing to render, or the work is spent.
    pub(super) fn inspect(&self, over: Option<Values>, examine: &mut dyn FnMut(&Inspection<'_, '_>)) {
        let mut request = self.request.clone();
        request.values.extend(over);
        let heap = Heap::new(request.limits);
        if heap.affords(self.spent.get() as usize) {
            let _ = inspect(&heap, self.chart, &request, self.basis, self.environment, examine);
            self.spent.set(heap.usage().1);
        }
    }
}

/// What a render wrote, without its notes.
#[derive(PartialEq)]
pub struct Written {
    documents: FxHashSet<Vec<u8>>,
    faults: usize,
}

impl Written {
    pub fn of(run: &Inspection<'_, '_>) -> Self {
        let files = run.pass.files.iter().filter(|file| !file.is_notes());
        let ranges = files.flat_map(|file| run.documents(file.range.clone()));
        let documents = ranges.map(|range| run.pass.text[range].to_vec()).collect();
        Self { documents, faults: run.failures.len() + run.trace.forgiven().len() }
    }

    /// The secret data of the documents that `other` lacks. None if one of them cannot be read.
    fn secrets_unlike(&self, other: &Self, limits: Limits) -> Option<FxHashSet<Vec<u8>>> {
        let mut reader = ObjectReader::new(limits);
        let mut secrets = FxHashSet::default();
        for text in self.documents.difference(&other.documents) {
            for object in reader.file("", text).ok()? {
                secrets.extend(secret_data(&object.content).iter().map(|data| data.to_string().into_bytes()));
            }
        }
        Some(secrets)
    }
}

/// What another value does to the output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Nothing,
    Changes,
    ChangesSecret,
}

pub struct Prober<'s> {
    subject: &'s Subject<'s>,
    plain: Written,
    probes_left: usize,
}

impl<'s> Prober<'s> {
    pub fn new(subject: &'s Subject<'s>, plain: Written) -> Self {
        Self { subject, plain, probes_left: MOST_PROBES }
    }

    /// None if it cannot be told.
    pub fn effect_of(&mut self, path: &[String], value: Json) -> Option<Effect> {
        self.probes_left = self.probes_left.checked_sub(1)?;
        let mut layer = Json::Null;
        *tree::make(&mut layer, path) = value;
        let Json::Object(layer) = layer else { return None };
        let mut written = None;
        self.subject.inspect(Some(Values::Map(layer)), &mut |run| written = Some(Written::of(run)));
        let written = written?;
        if written == self.plain {
            return Some(Effect::Nothing);
        }
        let limits = self.subject.request.limits;
        let before = self.plain.secrets_unlike(&written, limits);
        let keeps_secrets = before.is_some() && before == written.secrets_unlike(&self.plain, limits);
        Some(if keeps_secrets { Effect::Changes } else { Effect::ChangesSecret })
    }
}
