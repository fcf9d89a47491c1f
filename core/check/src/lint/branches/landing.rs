//! Finds the Kubernetes field that a value lands in, by rendering a marker in its place, and what fits that field.

use charthouse_value::yaml::read_object;
use charthouse_value::{Dict, Heap, Value};
use memchr::memmem;
use serde_json::{Map, Value as Json, json};

use super::words::{self, WORD};
use crate::lint::basics::utf8;
use crate::lint::kubernetes::{Field, Kubernetes};

const MARKER: &str = "zzmarkerzz";
const DEEPEST_SAMPLE: usize = 8;
/// For a type that requires no field.
const SAMPLES_OF_A_TYPE: usize = 3;

pub enum Landing {
    Unknown,
    /// Values that fit there.
    Fits(Vec<Json>),
    /// Its keys stand beside the field that they are meant to be in.
    Misplaced,
}

/// A marker with the type of the value that it stands in for.
pub fn marker_like(value: &Json) -> Json {
    match value {
        Json::Object(_) => json!({ MARKER: MARKER }),
        Json::Array(_) => json!([MARKER]),
        _ => json!(MARKER),
    }
}

fn holds_marker(value: Value<'_>) -> bool {
    match value {
        Value::Str(text) => memmem::find(text, MARKER.as_bytes()).is_some(),
        Value::List(list) => list.iter().any(holds_marker),
        Value::Map(map) => map.dict.iter().any(|(key, item)| holds_marker(Value::Str(key.text)) || holds_marker(item)),
        _ => false,
    }
}

/// The key that stands before the marker's own line, at its depth.
fn key_before_marker(document: &[u8]) -> &[u8] {
    let column = |line: &[u8]| line.iter().take_while(|byte| matches!(byte, b' ' | b'-')).count();
    let end = memmem::find(document, MARKER.as_bytes()).unwrap_or(0);
    let mut lines = document[..end].rsplit(|&byte| byte == b'\n');
    let depth = lines.next().map_or(0, column);
    let line = lines.find(|line| column(line) <= depth && line.get(column(line)).is_some_and(|&first| first != b'#'));
    line.and_then(|line| line[column(line)..].split(|&byte| byte == b':').next()).unwrap_or_default()
}

/// A place in an object.
#[derive(Clone, Copy)]
struct Slot<'b> {
    name: &'b str,
    shape: &'b str,
    rules: &'b str,
}

impl<'b> Slot<'b> {
    fn of(field: &Field<'b>) -> Self {
        Self { name: field.name, shape: field.shape, rules: field.rules }
    }

    fn item(self) -> Self {
        Self { shape: &self.shape[1..], ..self }
    }
}

pub struct Finder<'k, 'b> {
    pub kubernetes: &'k Kubernetes<'b>,
    pub marker: &'k Json,
    /// The key of the value.
    pub name: &'k str,
}

impl<'b> Finder<'_, 'b> {
    pub fn find(&self, heap: &Heap, output: &[u8]) -> Landing {
        let ends = memmem::find_iter(output, "\n---").map(|at| at + 1).chain([output.len()]);
        let mut start = 0;
        for end in ends {
            let text = &output[std::mem::replace(&mut start, end)..end];
            let object = holds_marker(Value::Str(text)).then(|| read_object(heap, text).ok()).flatten();
            let Some(object) = object.and_then(Value::as_table) else { continue };
            let [api, kind] =
                ["apiVersion", "kind"].map(|key| utf8(object.get(key).and_then(Value::as_str).unwrap_or(b"")));
            let (value, shape) = match self.kubernetes.kind(api, kind).and_then(|kind| kind.shape) {
                Some(shape) => (object.into(), shape),
                None => (object.get("metadata").unwrap_or(Value::Nil), "meta.v1.ObjectMeta"),
            };
            if holds_marker(value) {
                return self.descend(value, Slot { name: "", shape, rules: "" }, key_before_marker(text));
            }
        }
        Landing::Unknown
    }

    /// `value` holds the marker. Recurses no deeper than the document, whose depth its reader has limited.
    fn descend(&self, value: Value<'_>, slot: Slot<'b>, before: &[u8]) -> Landing {
        let is_marker = |item: Value<'_>| item.as_str() == Some(MARKER.as_bytes());
        match (slot.shape.as_bytes().first(), value) {
            (None | Some(b'*'), _) => Landing::Unknown,
            (Some(b'['), Value::List(list)) if !(self.marker.is_array() && list.iter().any(is_marker)) => list
                .iter()
                .find(|&item| holds_marker(item))
                .map_or(Landing::Unknown, |it| self.descend(it, slot.item(), before)),
            (Some(b'{'), Value::Map(map)) if !(self.marker.is_object() && map.dict.contains(MARKER)) => {
                let item = map.dict.iter().map(|(_, item)| item).find(|&item| holds_marker(item));
                item.map_or(Landing::Unknown, |item| self.descend(item, slot.item(), before))
            }
            (_, Value::Map(map)) if self.kubernetes.fields(slot.shape).is_some() => {
                self.among_fields(map.dict, slot, before)
            }
            _ => Landing::Fits(self.samples(slot, None)),
        }
    }

    fn among_fields(&self, map: &Dict<'_>, slot: Slot<'b>, before: &[u8]) -> Landing {
        let fields = self.kubernetes.fields(slot.shape).unwrap_or_default();
        let field = |key: &[u8]| fields.iter().find(|field| field.name.as_bytes() == key);
        let holder = map.iter().find(|&(key, item)| holds_marker(Value::Str(key.text)) || holds_marker(item));
        if let Some((field, item)) = holder.and_then(|(key, item)| Some((field(key.text)?, item))) {
            return self.descend(item, Slot::of(field), before);
        }
        let before = field(before).zip(map.get(before));
        let is_meant = |(field, item): (&Field<'_>, Value<'_>)| {
            let stem = field.name.trim_end_matches('s').to_ascii_lowercase();
            field.shape.len() > 1 && (item.is_nil() || self.name.to_ascii_lowercase().contains(&stem))
        };
        // A list may stand level with its key, so a map in its place does too.
        if let Some((field, _)) =
            before.filter(|&it| is_meant(it) && it.0.shape.starts_with('[') && self.marker.is_object())
        {
            Landing::Fits(self.samples(Slot::of(field), None))
        } else if before.is_some_and(is_meant) {
            Landing::Misplaced
        } else if self.marker.is_object() {
            Landing::Fits(self.samples(slot, Some(map)))
        } else {
            Landing::Unknown
        }
    }

    /// `beside` are the fields that the template writes itself.
    fn samples(&self, slot: Slot<'b>, beside: Option<&Dict<'_>>) -> Vec<Json> {
        let mut samples: Vec<_> = (0..SAMPLES_OF_A_TYPE).map(|number| self.sample(slot, beside, number, 0)).collect();
        samples.dedup();
        samples
    }

    fn sample(&self, slot: Slot<'b>, beside: Option<&Dict<'_>>, number: usize, depth: usize) -> Json {
        let choices = slot.rules.split(',').find(|rule| rule.contains('|'));
        match slot.shape {
            "s" => json!(choices.and_then(|all| all.split('|').nth(number)).unwrap_or(words::text(slot.name))),
            "b" => json!(true),
            "i" | "l" | "x" | "f" => json!(words::number(slot.name) + number as i64),
            "q" => json!("1Gi"),
            "y" => json!("ZXhhbXBsZQ=="),
            "{q" => json!({ "memory": "1Gi" }),
            shape if shape.starts_with('[') => json!([self.sample(slot.item(), None, number, depth)]),
            shape if shape.starts_with('{') => json!({ WORD: self.sample(slot.item(), None, number, depth) }),
            shape => {
                let fields = self.kubernetes.fields(shape).filter(|_| depth < DEEPEST_SAMPLE).unwrap_or_default();
                let is_free =
                    |field: &&Field<'_>| self.kubernetes.has(field) && beside.is_none_or(|it| !it.contains(field.name));
                let free = || fields.iter().filter(is_free);
                let mut chosen: Vec<_> = free().filter(|field| field.rules.starts_with("required")).collect();
                if chosen.is_empty() || (number > 0 && depth == 0) {
                    let by_simplicity = ["{q", "{s", "b", "i", "l", "x", "s"].map(Some).into_iter().chain([None]);
                    let of_shape = |shape: Option<&'static str>| {
                        free().filter(move |it| shape.is_none_or(|shape| shape == it.shape))
                    };
                    let mut optional = by_simplicity.flat_map(of_shape).filter(|it| !it.rules.starts_with("required"));
                    chosen.extend(optional.nth(if depth == 0 { number - usize::from(!chosen.is_empty()) } else { 0 }));
                }
                let entry =
                    |field: &Field<'b>| (field.name.to_owned(), self.sample(Slot::of(field), None, 0, depth + 1));
                Json::Object(chosen.into_iter().map(entry).collect::<Map<_, _>>())
            }
        }
    }
}
