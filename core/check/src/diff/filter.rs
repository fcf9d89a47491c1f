//! Selects the objects and fields that the caller wants to see.

use charthouse_model::{DiffOptions, Object, Result};
use serde_json::{Map, Value as Json};

use super::align::Aligner;
use super::field_pattern::{Glob, StepPattern};
use super::fields::DEEPEST_FIELD;
use crate::path::Step;

/// Without any `included`, all is.
struct Choice<P> {
    included: Vec<P>,
    excluded: Vec<P>,
}

impl<P> Choice<P> {
    fn new(included: &[String], excluded: &[String], read: fn(&str) -> Result<P>) -> Result<Self> {
        let read_all = |texts: &[String]| texts.iter().map(|text| read(text)).collect::<Result<_>>();
        Ok(Self { included: read_all(included)?, excluded: read_all(excluded)? })
    }

    fn admits(&self, matches: &dyn Fn(&P) -> bool) -> bool {
        (self.included.is_empty() || self.included.iter().any(matches)) && !self.excluded.iter().any(matches)
    }
}

pub struct Filter {
    kinds: Choice<Glob>,
    names: Choice<Glob>,
    fields: Choice<Vec<StepPattern>>,
    suppressed_kinds: Vec<Glob>,
}

impl Filter {
    pub fn new(options: &DiffOptions) -> Result<Self> {
        let kind = |text: &str| Ok(Glob::new(&text.to_ascii_lowercase()));
        Ok(Self {
            kinds: Choice::new(&options.include_kinds, &options.exclude_kinds, kind)?,
            names: Choice::new(&options.include_names, &options.exclude_names, |text| Ok(Glob::new(text)))?,
            fields: Choice::new(&options.include_fields, &options.exclude_fields, StepPattern::path)?,
            suppressed_kinds: options.suppress_kinds.iter().map(|text| kind(text)).collect::<Result<_>>()?,
        })
    }

    pub fn admits(&self, object: &Object) -> bool {
        let kind = object.kind.to_ascii_lowercase();
        self.kinds.admits(&|glob| glob.matches(&kind)) && self.names.admits(&|glob| glob.matches(&object.name))
    }

    pub fn suppresses(&self, kind: &str) -> bool {
        self.suppressed_kinds.iter().any(|glob| glob.matches(&kind.to_ascii_lowercase()))
    }

    pub fn has_fields(&self) -> bool {
        !(self.fields.included.is_empty() && self.fields.excluded.is_empty())
    }

    /// `old`, with the changes of `new` that are selected. So the text keeps its context, and lists their order.
    pub fn select(&self, aligner: &Aligner, sides: [Option<&Json>; 2]) -> Option<Json> {
        let mut included: Vec<_> = self.fields.included.iter().map(Vec::as_slice).collect();
        if included.is_empty() {
            included.push(&[]);
        }
        let excluded = self.fields.excluded.iter().map(Vec::as_slice).collect();
        Selection { included, excluded, depth: 0 }.select(aligner, sides)
    }
}

/// What is left of the paths that have matched so far. An empty one covers the field in hand.
struct Selection<'f> {
    included: Vec<&'f [StepPattern]>,
    excluded: Vec<&'f [StepPattern]>,
    depth: usize,
}

impl<'f> Selection<'f> {
    fn below(&self, step: Step<'_>, sides: [Option<&Json>; 2]) -> Self {
        let rest = |&path: &&'f [StepPattern]| match path {
            [] => Some(path),
            [first, rest @ ..] => first.matches(step, sides).then_some(rest),
        };
        let [included, excluded] =
            [&self.included, &self.excluded].map(|paths| paths.iter().filter_map(rest).collect());
        Self { included, excluded, depth: self.depth + 1 }
    }

    fn select(&self, aligner: &Aligner, [old, new]: [Option<&Json>; 2]) -> Option<Json> {
        let covers = |paths: &[&[StepPattern]]| paths.iter().any(|path| path.is_empty());
        let whole = if covers(&self.included) && !covers(&self.excluded) { new } else { old };
        let is_divided = self.included.iter().chain(&self.excluded).any(|path| !path.is_empty());
        if old == new || !is_divided || self.depth == DEEPEST_FIELD {
            return whole.cloned();
        }
        let below = |step, sides| self.below(step, sides).select(aligner, sides);
        let both = |is_kind: fn(&Json) -> bool| [old, new].iter().flatten().all(|side| side.is_null() || is_kind(side));
        let selected = if both(Json::is_object) {
            let mut map = Map::new();
            let earlier = old.and_then(Json::as_object).into_iter().flat_map(Map::keys);
            let later = new.and_then(Json::as_object).into_iter().flat_map(Map::keys);
            for key in earlier.chain(later.filter(|&key| old.and_then(|old| old.get(key)).is_none())) {
                let value = below(Step::Key(key), [old, new].map(|side| side?.get(key)));
                map.extend(value.map(|value| (key.clone(), value)));
            }
            (!map.is_empty()).then_some(Json::Object(map))
        } else if both(Json::is_array) {
            let [earlier, later] = [old, new].map(|side| side.and_then(Json::as_array).map_or(&[][..], Vec::as_slice));
            let mut items = Vec::new();
            for (from, to) in aligner.items(earlier, later) {
                let sides = [from.map(|at| &earlier[at]), to.map(|at| &later[at])];
                items.extend(below(Step::Index(to.or(from).unwrap_or(0)), sides));
            }
            (!items.is_empty()).then_some(Json::Array(items))
        } else {
            return whole.cloned();
        };
        // With nothing left in it, it is as the side that has nothing in it: absent, null or empty.
        let is_bare = |side: Option<&Json>| {
            side.is_none_or(|side| side.as_array().map_or(side.as_object().is_none_or(Map::is_empty), Vec::is_empty))
        };
        selected.or_else(|| [whole, old, new].into_iter().find(|&side| is_bare(side)).flatten().cloned())
    }
}
