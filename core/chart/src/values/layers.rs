//! The values that the caller gives.

use charthouse_model::{Dialect, Error, ErrorCode, Host, Result, Values};
use charthouse_value::yaml::merge_tables;
use charthouse_value::{Dict, Fault, Heap, Outcome, Value, json};

use super::defaults::read_values_file;
use super::set::{SetKind, apply};
use super::yaml_error;

pub struct Layer<'a> {
    values: &'a Values,
    number: usize,
    dialect: &'static Dialect,
    /// The YAML of a layer that has any. A file is read once: it may be standard input.
    pub text: Option<&'a [u8]>,
}

pub struct Layers<'a> {
    pub layers: Vec<Layer<'a>>,
    pub merged: &'a Dict<'a>,
}

impl<'a> Layers<'a> {
    pub fn new(heap: &'a Heap, given: &'a [Values], dialect: &'static Dialect, host: &dyn Host) -> Result<Self> {
        let (mut layers, merged) = (Vec::with_capacity(given.len()), Dict::new(heap));
        for (number, values) in given.iter().enumerate() {
            let text = match values {
                Values::Yaml { text, .. } => Some(text.as_bytes()),
                Values::File(path) => Some(heap.bytes(&host.read_file(path)?)),
                _ => None,
            };
            let layer = Layer { values, number, dialect, text };
            layer.apply(heap, merged, &|path| Ok(host.read_file(path)?))?;
            layers.push(layer);
        }
        Ok(Self { layers, merged })
    }
}

impl<'a> Layer<'a> {
    /// What diagnostics call the layer.
    pub fn name(&self) -> String {
        match self.values {
            Values::File(path) if path == "-" => "<stdin>".into(),
            Values::File(name) | Values::Yaml { name: Some(name), .. } => name.clone(),
            Values::Set(_) => "--set".into(),
            Values::SetString(_) => "--set-string".into(),
            Values::SetJson(_) => "--set-json".into(),
            Values::SetFile(_) => "--set-file".into(),
            Values::SetLiteral(_) => "--set-literal".into(),
            _ => format!("values[{}]", self.number),
        }
    }

    /// The keys that this layer sets by itself.
    pub fn alone(&self, heap: &'a Heap) -> Option<&'a Dict<'a>> {
        let table = Dict::new(heap);
        self.apply(heap, table, &|_| Ok(Vec::new())).ok().map(|()| table)
    }

    fn apply(&self, heap: &'a Heap, table: &'a Dict<'a>, read_file: &dyn Fn(&str) -> Outcome<Vec<u8>>) -> Result<()> {
        let merge = |value: Value<'a>| value.as_table().map_or(Ok(()), |over| merge_tables(heap, table, over));
        let set = |kind, text| apply(heap, table, kind, text, self.dialect, read_file);
        let outcome = match (self.values, self.text) {
            (_, Some(text)) => {
                let over = read_values_file(heap, text, self.dialect)
                    .map_err(|error| yaml_error(error, ErrorCode::InvalidValues, self.name(), text))?;
                merge(over.into())
            }
            (Values::Map(map), _) => Value::from_json_map(heap, map).and_then(merge),
            (Values::SetJson(text), _) if self.dialect.sets_json_objects && text.trim_start().starts_with('{') => {
                json::read(heap, text.trim().as_bytes()).and_then(merge)
            }
            (Values::SetJson(text), _) => set(SetKind::Json, text),
            (Values::Set(text), _) => set(SetKind::Typed, text),
            (Values::SetString(text), _) => set(SetKind::String, text),
            (Values::SetFile(text), _) => set(SetKind::File, text),
            (Values::SetLiteral(text), _) => set(SetKind::Literal, text),
            _ => Err(Fault::new("this kind of values layer is not known")),
        };
        outcome.map_err(|fault| {
            let code =
                if fault.code() == ErrorCode::TemplateExecution { ErrorCode::InvalidValues } else { fault.code() };
            Error::located(code, fault.message(), |diagnostic| diagnostic.in_file(self.name()))
        })
    }
}
