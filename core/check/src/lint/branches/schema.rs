//! Values that fit `values.schema.json`.

use serde_json::{Map, Value as Json, json};

use super::draft::{Key, is_true};
use super::words;

const DEEPEST: usize = 6;

pub struct Schema(Json);

impl Schema {
    pub fn new(text: Option<&[u8]>) -> Self {
        Self(text.and_then(|text| serde_json::from_slice(text).ok()).unwrap_or_default())
    }

    /// A schema with those that it refers to or combines.
    fn parts<'s>(&'s self, schema: &'s Json) -> Vec<&'s Json> {
        let mut parts = vec![schema];
        for next in 0..16 {
            let Some(&part) = parts.get(next) else { break };
            parts.extend(part["$ref"].as_str().and_then(|target| self.0.pointer(target.strip_prefix('#')?)));
            parts.extend(["allOf", "anyOf", "oneOf"].iter().filter_map(|key| part[key].as_array()).flatten().take(8));
        }
        parts
    }

    fn keyword<'s>(&'s self, schema: &'s Json, name: &str) -> Option<&'s Json> {
        self.parts(schema).into_iter().find_map(|part| part.get(name))
    }

    fn child<'s>(&'s self, schema: &'s Json, key: &Key) -> Option<&'s Json> {
        match key {
            Key::Index(_) => self.keyword(schema, "items"),
            Key::Name(name) => (self.parts(schema).into_iter().find_map(|part| part["properties"].get(name)))
                .or_else(|| self.keyword(schema, "additionalProperties").filter(|inner| inner.is_object())),
        }
    }

    fn at(&self, path: &[Key]) -> Option<&Json> {
        path.iter().try_fold(&self.0, |schema, key| self.child(schema, key))
    }

    pub fn describes(&self, path: &[Key]) -> bool {
        self.at(path).is_some()
    }

    pub fn choices(&self, path: &[Key]) -> &[Json] {
        self.at(path).and_then(|schema| self.keyword(schema, "enum")?.as_array()).map_or(&[], Vec::as_slice)
    }

    pub fn required(&self, path: &[Key]) -> Vec<&str> {
        self.at(path).map(|schema| self.required_in(schema)).unwrap_or_default()
    }

    fn required_in<'s>(&'s self, schema: &'s Json) -> Vec<&'s str> {
        let names = self.keyword(schema, "required").and_then(Json::as_array);
        names.into_iter().flatten().filter_map(Json::as_str).take(12).collect()
    }

    /// One that is not empty.
    pub fn sample(&self, path: &[Key]) -> Option<Json> {
        self.sample_of(self.at(path)?, super::draft::name_of(path), DEEPEST, &mut 100)
    }

    fn sample_of(&self, schema: &Json, name: &str, depth: usize, nodes: &mut usize) -> Option<Json> {
        let depth = depth.checked_sub(1)?;
        *nodes = nodes.checked_sub(1)?;
        let listed = ["enum", "examples"].into_iter().filter_map(|key| self.keyword(schema, key)?.as_array()).flatten();
        let single = ["const", "default"].into_iter().filter_map(|key| self.keyword(schema, key));
        if let Some(value) = single.chain(listed).find(|value| is_true(value)) {
            return Some(value.clone());
        }
        let types = self.keyword(schema, "type")?;
        let mut types = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice).iter();
        let mut inner = |key: Key, name: &str| {
            let sample = self.child(schema, &key).and_then(|inner| self.sample_of(inner, name, depth, nodes));
            sample.unwrap_or_else(|| words::text(name).into())
        };
        Some(match types.find(|&name| name != "null")?.as_str()? {
            "boolean" => json!(true),
            "integer" | "number" => {
                let bound = |key| self.keyword(schema, key).and_then(Json::as_i64);
                let number = words::number(name).min(bound("maximum").unwrap_or(i64::MAX));
                number.max(bound("minimum").unwrap_or(1)).into()
            }
            "array" => json!([inner(Key::Index(0), name)]),
            "object" => {
                let mut keys = self.required_in(schema);
                let first = self.keyword(schema, "properties").and_then(|all| all.as_object()?.keys().min());
                keys.extend(keys.is_empty().then(|| first.map_or(words::WORD, String::as_str)));
                let entries = keys.into_iter().map(|key| (key.to_owned(), inner(Key::Name(key.to_owned()), key)));
                Json::Object(entries.collect::<Map<_, _>>())
            }
            _ => words::text(name).into(),
        })
    }
}
