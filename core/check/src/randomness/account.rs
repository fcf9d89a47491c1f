//! What a revision remembers of its random fields.

use std::borrow::Cow;
use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use charthouse_model::{Limits, Object};
use charthouse_template::Drawn;
use charthouse_value::Heap;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::counterparts::counterparts;
use crate::diff::fields::DEEPEST_FIELD;
use crate::path::Step;

const ENTRY_SIZE: usize = 12;
type FieldDigest = [u8; ENTRY_SIZE];

/// For each field of a manifest that a stand-in render has otherwise, one digest of its place, its value and its
/// stand-in. It holds no entropy, so it gives away no key that the chart made and did not write.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account(BTreeSet<FieldDigest>);

impl Account {
    /// The account of `objects`, given the stand-in render of the same inputs.
    pub fn of(objects: &[Object], stand_ins: &[Object]) -> Self {
        let mut account = Self::default();
        for_each_difference(objects, stand_ins, &mut |place, value, stand_in| {
            account.0.insert(place.entry(value, stand_in));
        });
        account
    }

    /// Adds to the account of a revision that kept none. Its inputs are known only in part, so a field counts only if
    /// it differs from `stand_ins` in nothing but what `drawn` shows to be random.
    pub fn infer(&mut self, objects: &[Object], stand_ins: &[Object], drawn: &Drawn, limits: Limits) {
        let heap = Heap::new(limits);
        for_each_difference(objects, stand_ins, &mut |place, value, stand_in| {
            // Past the limit of work, nothing more is shown to be random.
            if drawn.fits(&heap, text_of(stand_in).as_bytes(), text_of(value).as_bytes()).unwrap_or(false) {
                self.0.insert(place.entry(value, stand_in));
            }
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, place: Place, value: &Json, stand_in: &Json) -> bool {
        let has = |value: &Json, stand_in: &Json| self.0.contains(&place.entry(value, stand_in));
        // In stored accounts, a block scalar that ends the last hook may lack its last line break.
        let unended = |field: &Json| field.as_str()?.strip_suffix('\n').map(Json::from);
        let has_unended = || unended(value).zip(unended(stand_in)).is_some_and(|(value, other)| has(&value, &other));
        !self.is_empty() && is_one_field(value, stand_in) && (has(value, stand_in) || has_unended())
    }

    /// Sixteen characters for each field.
    pub fn encode(&self) -> String {
        STANDARD.encode(self.0.iter().flatten().copied().collect::<Vec<u8>>())
    }

    /// None if the text is damaged.
    pub fn decode(text: &str) -> Option<Self> {
        let bytes = STANDARD.decode(text).ok()?;
        let (entries, []) = bytes.as_chunks() else { return None };
        Some(Self(entries.iter().copied().collect()))
    }
}

/// A digest of an object's name and a path in it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    digest: [u8; 32],
    pub depth: usize,
}

impl Place {
    pub fn of(object: &Object) -> Self {
        let name = [&object.source, &object.kind, &object.namespace, &object.name].map(String::as_str).join("\n");
        Self { digest: Sha256::digest(name).into(), depth: 0 }
    }

    pub fn below(self, step: Step<'_>) -> Self {
        let digest = Sha256::new().chain_update(self.digest);
        let digest = match step {
            Step::Key(key) => digest.chain_update(".").chain_update(key),
            Step::Index(index) => digest.chain_update("[").chain_update(index.to_string()),
        };
        Self { digest: digest.finalize().into(), depth: self.depth + 1 }
    }

    fn entry(self, value: &Json, stand_in: &Json) -> FieldDigest {
        let digest = Sha256::new().chain_update(self.digest).chain_update(format!("={value}\n{stand_in}")).finalize();
        std::array::from_fn(|index| digest[index])
    }
}

/// Maps with other keys and lists of other lengths are compared whole, as their shape may be what is random.
fn is_one_field(value: &Json, stand_in: &Json) -> bool {
    match (value, stand_in) {
        (Json::Object(ours), Json::Object(theirs)) => !ours.keys().eq(theirs.keys()),
        (Json::Array(ours), Json::Array(theirs)) => ours.len() != theirs.len(),
        _ => true,
    }
}

type VisitDifference<'v> = dyn FnMut(Place, &Json, &Json) + 'v;

fn for_each_difference(objects: &[Object], stand_ins: &[Object], visit: &mut VisitDifference<'_>) {
    for (object, stand_in) in objects.iter().zip(counterparts(objects, stand_ins)) {
        if let Some(stand_in) = stand_in {
            walk(Place::of(object), &object.content, &stand_in.content, visit);
        }
    }
}

fn walk(place: Place, value: &Json, stand_in: &Json, visit: &mut VisitDifference<'_>) {
    if place.depth == DEEPEST_FIELD || value == stand_in {
        return;
    }
    if is_one_field(value, stand_in) {
        visit(place, value, stand_in);
    }
    match (value, stand_in) {
        (Json::Object(ours), Json::Object(theirs)) => {
            for (key, value) in ours {
                if let Some(stand_in) = theirs.get(key) {
                    walk(place.below(Step::Key(key)), value, stand_in, visit);
                }
            }
        }
        (Json::Array(ours), Json::Array(theirs)) if ours.len() == theirs.len() => {
            for (index, (value, stand_in)) in ours.iter().zip(theirs).enumerate() {
                walk(place.below(Step::Index(index)), value, stand_in, visit);
            }
        }
        _ => {}
    }
}

pub(super) fn text_of(value: &Json) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}
