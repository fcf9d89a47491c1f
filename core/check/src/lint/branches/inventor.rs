//! Turns wishes into edits, and invents the content that they need.

use std::cell::RefCell;
use std::mem::discriminant;
use std::rc::Rc;

use charthouse_chart::Chart;
use charthouse_value::semver::satisfies;
use memchr::memmem;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::comments::Comments;
use super::draft::{Draft, Edit, Key, Origin, Path, at, is_container, is_true, name_of};
use super::schema::Schema;
use super::solver::{Want, Wish};
use super::words::{self, WORD};
use crate::lint::basics::utf8;
use crate::lint::unrun::OBJECTS;

/// All that is known of a chart's values.
pub struct Inventor<'c> {
    chart: &'c Chart,
    /// With the caller's values. They may be secret, so they are only ever looked at.
    given: Json,
    /// Without them.
    pub defaults: Rc<Json>,
    pub schema: Schema,
    comments: Comments<'c>,
    examples: RefCell<FxHashMap<Path, Option<Json>>>,
}

/// A draft with the layer of values that it makes.
#[derive(Clone, Copy)]
pub struct Tried<'t> {
    pub draft: &'t Draft,
    pub layer: &'t Json,
}

/// Such as `Values`, which a template reads from a value only when it has lost its `$`.
pub fn names_built_in(path: &[Key]) -> bool {
    path.iter().any(|key| matches!(key, Key::Name(name) if OBJECTS.contains(&name.as_str())))
}

impl<'c> Inventor<'c> {
    pub fn new(chart: &'c Chart, given: Json, defaults: Json) -> Self {
        let comments = Comments::new(utf8(chart.values_text.as_deref().unwrap_or_default()));
        let schema = Schema::new(chart.schema_text.as_deref());
        Self { chart, given, defaults: Rc::new(defaults), schema, comments, examples: RefCell::default() }
    }

    /// The value that templates see.
    pub fn current<'s>(&'s self, layer: &'s Json, path: &[Key]) -> &'s Json {
        let is_hidden = |length| at(layer, &path[..length]).is_some_and(|outer| !outer.is_object());
        let beneath = || at(&self.given, path).filter(|_| !(0..path.len()).any(is_hidden));
        at(layer, path).or_else(beneath).unwrap_or(&Json::Null)
    }

    /// Whether a value is a map, or a list, as the chart means it to be.
    pub fn is_container_as_declared(&self, layer: &Json, path: &[Key]) -> bool {
        let current = self.current(layer, path);
        is_container(current) && discriminant(&self.declared(path)) == discriminant(current)
    }

    /// An empty value of the type that the defaults have, or else that their comments, the schema or the name suggest.
    fn declared(&self, path: &[Key]) -> Json {
        let like = |value: &Json| if value.is_object() { json!({}) } else { emptied(value) };
        let known = [&*self.defaults, &self.given].into_iter().find_map(|all| at(all, path).filter(|it| !it.is_null()));
        let suggested = || match self.example(path).or_else(|| self.schema.sample(path)) {
            Some(example) => Some(like(&example)).filter(is_container),
            None => words::suggests_map(name_of(path)).then(|| json!({})),
        };
        known.map(like).or_else(suggested).unwrap_or_default()
    }

    fn example(&self, path: &[Key]) -> Option<Json> {
        self.examples.borrow_mut().entry(path.to_vec()).or_insert_with(|| self.comments.example(path)).clone()
    }

    /// Whether a chart leaves it to its user to add a key that its defaults lack.
    pub fn expects(&self, path: &[Key]) -> bool {
        let name = name_of(path);
        let parent = at(&self.given, &path[..path.len().saturating_sub(1)]);
        let dotted: Vec<_> = path.iter().map(|key| name_of(std::slice::from_ref(key))).collect();
        let is_in_readme =
            |file: &charthouse_chart::File| memmem::find(&file.data, dotted.join(".").as_bytes()).is_some();
        !parent.is_some_and(is_true)
            || path.iter().any(|key| matches!(key, Key::Index(_)))
            || at(&self.given, path).is_some_and(|value| !is_true(value))
            || self.comments.has_key(name)
            || self.comments.declares(&dotted.join("."))
            || self.schema.describes(path)
            || self.chart.readme().is_some_and(is_in_readme)
    }

    /// What may fill a value, the likeliest first. None is empty.
    pub fn candidates(&self, path: &[Key]) -> Vec<Json> {
        let name = name_of(path);
        let map = json!({ WORD: WORD });
        let list = json!([words::scalar(name)]);
        let records = json!([{ "name": WORD }]);
        let text = json!(words::text(name));
        let number = json!(words::number(name));
        let lines = [json!("example: example"), json!("- name: example")];
        let plain = match self.declared(path) {
            Json::Object(_) => vec![map, records, list],
            Json::Array(_) => vec![list, records, map],
            Json::Bool(_) => vec![json!(true)],
            Json::Number(_) => vec![number, json!(2)],
            Json::String(_) => vec![words::scalar(name), text, number, lines[0].clone(), lines[1].clone(), map, list],
            Json::Null => {
                vec![words::scalar(name), text, map, list, number, json!(true), lines[0].clone(), lines[1].clone()]
            }
        };
        let mut candidates = Vec::new();
        for candidate in self.example(path).into_iter().chain(self.schema.sample(path)).chain(plain) {
            candidates.extend((!candidates.contains(&candidate)).then_some(candidate));
        }
        candidates
    }

    /// Edits that give an invented or empty value other content.
    pub fn fillings(&self, tried: Tried<'_>, path: &[Key]) -> Vec<Edit> {
        let current = self.current(tried.layer, path);
        let others = self.candidates(path).into_iter().filter(|it| it != current && self.may_edit(tried, path));
        others.map(|value| Edit::Value(path.to_vec(), value, Origin::Invented)).collect()
    }

    /// An earlier switch or choice is what brought the render here, and a scalar of the defaults is no map.
    fn may_edit(&self, tried: Tried<'_>, path: &[Key]) -> bool {
        let is_open = |length| {
            let outer = self.current(tried.layer, &path[..length]);
            is_container(outer) || !is_true(outer) || tried.draft.holder(path).is_some()
        };
        let is_fixed = |origin| matches!(origin, Origin::Switch | Origin::Choice | Origin::Emptied);
        !names_built_in(path)
            && (1..path.len()).all(is_open)
            && !tried.draft.holder(path).is_some_and(|it| is_fixed(it.2))
    }

    pub fn grant(&self, tried: Tried<'_>, wish: Wish) -> Option<Edit> {
        let edit = match wish {
            Wish::Value(path, want) => {
                let current = self.current(tried.layer, &path);
                let (value, origin) = self.content(&path, current, want).filter(|_| self.may_edit(tried, &path))?;
                let origin = if value.is_boolean() && current.is_boolean() { Origin::Switch } else { origin };
                (value != *current).then_some(Edit::Value(path, value, origin))?
            }
            Wish::KubeVersion(version) => {
                let range = &self.chart.metadata.kube_version;
                let is_set = tried.draft.edits.iter().any(|edit| matches!(edit, Edit::KubeVersion(_)));
                let is_supported = satisfies("^1.0.0-0", &version) && (range.is_empty() || satisfies(range, &version));
                (is_supported && !is_set).then_some(Edit::KubeVersion(version))?
            }
            Wish::ApiVersion(api) => Edit::ApiVersion(api),
            Wish::Upgrade => Edit::Upgrade,
        };
        (!tried.draft.edits.contains(&edit)).then_some(edit)
    }

    fn content(&self, path: &[Key], current: &Json, want: Want) -> Option<(Json, Origin)> {
        let invented = |fits: &dyn Fn(&Json) -> bool| self.candidates(path).into_iter().find(fits);
        let invention = match want {
            Want::True if current.is_boolean() => json!(true),
            Want::True | Want::Present(true) if is_true(current) => return None,
            Want::True | Want::Present(true) => invented(&|_| true)?,
            Want::False if !is_true(current) => return None,
            Want::False => return Some((emptied(current), Origin::Emptied)),
            Want::Present(false) => return Some((Json::Null, Origin::Emptied)),
            Want::Equal(constant) => {
                let constant = typed_as(constant, current);
                let origin = if is_true(&constant) { Origin::Choice } else { Origin::Emptied };
                return Some((constant, origin));
            }
            Want::Unlike(constant) => {
                let constant = typed_as(constant, current);
                let differs = |value: &Json| *value != constant && value != current && is_true(value);
                match (self.schema.choices(path).iter().find(|&choice| differs(choice)), &constant) {
                    (Some(choice), _) => return Some((choice.clone(), Origin::Choice)),
                    (None, Json::Bool(flag)) => json!(!flag),
                    (None, _) => invented(&|value| differs(value) && discriminant(value) == discriminant(&constant))?,
                }
            }
            Want::Typed(example, is_alike) => {
                let fits = |value: &Json| (discriminant(value) == discriminant(&example)) == is_alike;
                let plain = [json!(WORD), json!({ WORD: WORD }), json!([WORD]), json!(1), json!(true)];
                invented(&fits).or_else(|| plain.into_iter().find(fits))?
            }
            Want::Items(length) => {
                let own = at(&self.defaults, path).filter(|list| list.is_array() && is_true(list)).cloned();
                json!(vec![own.or_else(|| invented(&Json::is_array))?.get(0)?.clone(); length])
            }
        };
        Some((invention, Origin::Invented))
    }
}

/// Only a null takes the keys of a default map away.
fn emptied(value: &Json) -> Json {
    match value {
        Json::Bool(_) => json!(false),
        Json::Number(_) => json!(0),
        Json::String(_) => json!(""),
        Json::Array(_) => json!([]),
        _ => Json::Null,
    }
}

/// A template may compare what `toString` or `int` made of a value.
fn typed_as(constant: Json, current: &Json) -> Json {
    let parsed = constant.as_str().and_then(|text| serde_json::from_str::<Json>(text).ok());
    parsed.filter(|parsed| !current.is_string() && discriminant(parsed) == discriminant(current)).unwrap_or(constant)
}
