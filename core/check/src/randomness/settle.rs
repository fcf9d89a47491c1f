//! Puts the stored value back into each field of a new render that is only regenerated.

use charthouse_model::Object;
use serde_json::Value as Json;

use super::account::{Account, Place, text_of};
use super::counterparts::counterparts;
use crate::diff::align::Aligner;
use crate::diff::fields::DEEPEST_FIELD;
use crate::path::Step;

/// What shows a field to be regenerated.
#[derive(Clone, Copy)]
pub struct Evidence<'e> {
    /// Of the stored revision.
    pub account: &'e Account,
    /// The stand-in render of the new inputs, at the time of the stored revision.
    pub stand_ins: &'e [Object],
    /// The same, if `lookup` does not find the passwords that the release keeps. A chart that keeps one drew it at
    /// first, and drew it once more for each checksum over it. Empty if the chart keeps none.
    pub first_stand_ins: &'e [Object],
}

/// The `new` objects in their order, with the `stored` value wherever the only difference is entropy or the clock.
pub fn settle(stored: &[Object], new: &[Object], evidence: Evidence<'_>) -> Vec<Object> {
    let settler = Settler { account: evidence.account, aligner: Aligner::default() };
    let [stored, stand_ins, first_stand_ins] =
        [stored, evidence.stand_ins, evidence.first_stand_ins].map(|others| counterparts(new, others));
    let settle_one = |(index, new): (usize, &Object)| {
        let Some(stored) = stored[index] else { return new.clone() };
        let stand_ins = StandIns {
            now: stand_ins[index].map(|object| &object.content),
            first: first_stand_ins[index].map(|object| &object.content),
        };
        let mut settled = new.clone();
        settler.restore(Place::of(stored), &stored.content, &mut settled.content, stand_ins);
        // An object whose name has really changed is another object.
        if settled.content["metadata"]["name"] != stored.content["metadata"]["name"] {
            return new.clone();
        }
        settled.name.clone_from(&stored.name);
        settled
    };
    new.iter().enumerate().map(settle_one).collect()
}

/// One field in both stand-in renders.
#[derive(Clone, Copy)]
struct StandIns<'j> {
    now: Option<&'j Json>,
    first: Option<&'j Json>,
}

impl<'j> StandIns<'j> {
    fn map(self, part: impl Fn(&'j Json) -> Option<&'j Json>) -> Self {
        Self { now: self.now.and_then(&part), first: self.first.and_then(&part) }
    }
}

struct Settler<'e> {
    account: &'e Account,
    aligner: Aligner,
}

impl Settler<'_> {
    fn restore(&self, place: Place, stored: &Json, new: &mut Json, stand_ins: StandIns<'_>) {
        if place.depth == DEEPEST_FIELD || stored == new {
            return;
        }
        if self.is_regenerated(place, stored, new, stand_ins) {
            return new.clone_from(stored);
        }
        match (stored, new) {
            (Json::Object(stored), Json::Object(new)) => {
                for (key, value) in new {
                    if let Some(stored) = stored.get(key) {
                        self.restore(place.below(Step::Key(key)), stored, value, stand_ins.map(|map| map.get(key)));
                    }
                }
            }
            (Json::Array(stored), Json::Array(new)) => {
                let length = new.len();
                for (from, to) in self.aligner.items(stored, new).into_iter().filter_map(|(from, to)| from.zip(to)) {
                    let items = stand_ins.map(|list| list.as_array().filter(|items| items.len() == length)?.get(to));
                    self.restore(place.below(Step::Index(from)), &stored[from], &mut new[to], items);
                }
            }
            _ => {}
        }
    }

    fn is_regenerated(&self, place: Place, stored: &Json, new: &Json, stand_ins: StandIns<'_>) -> bool {
        let is_accounted = |stand_in: &Json| self.account.has(place, stored, stand_in);
        let Some(now) = stand_ins.now else { return false };
        // A date needs no entry, as its stand-in is itself.
        if now == stored || is_accounted(now) {
            return true;
        }
        // A value that is no longer random must at least look like the stored one, or the chart has lost it.
        let looks_alike = || new != now || text_of(new).len() == text_of(stored).len();
        stand_ins.first.is_some_and(is_accounted) && looks_alike()
    }
}
