//! Turns a document's nodes into values.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::refusal::{self, go_syntax, typed_key};
use super::resolve::{is_timestamp, resolve};
use super::syntax::{Step, Style};
use super::tape::{NodeKind, Tape};
use super::{YamlError, write};
use crate::format::write_float;
use crate::{Depth, Dict, Fault, Heap, IntType, List, ListType, Value};

/// What it costs to print a key that is not a string.
const STEPS_PER_ODD_KEY: usize = 32;

/// Reads the first document as `sigs.k8s.io/yaml` does into an `interface {}`: numbers are float64, keys are sorted.
pub fn read<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<Value<'a>, YamlError> {
    Ok(read_as(heap, text, Form::Json)?.0)
}

/// As [`read`], but integers stay int64 or uint64: for Kubernetes objects.
pub fn read_object<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<Value<'a>, YamlError> {
    Ok(read_as(heap, text, Form::Integers)?.0)
}

/// As [`read`], for a document that must be a map. A null reads as an empty one.
pub fn read_table<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<&'a Dict<'a>, YamlError> {
    match read_as(heap, text, Form::Json)? {
        (Value::Map(map), _) => Ok(map.dict),
        (Value::Nil, _) => Ok(Dict::new(heap)),
        (other, offset) => {
            Err(*YamlError::mismatch(offset, "the document", "a map", other, "value of type map[string]interface {}"))
        }
    }
}

/// As [`read`], for a document that must be a list. A null reads as an empty one.
pub fn read_list<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<List<'a>, YamlError> {
    match read_as(heap, text, Form::Json)? {
        (Value::List(list), _) => Ok(list),
        (Value::Nil, _) => Ok(List::empty(ListType::Any)),
        (other, offset) => {
            Err(*YamlError::mismatch(offset, "the document", "a list", other, "value of type []interface {}"))
        }
    }
}

/// The text that `sigs.k8s.io/yaml` gives a scalar from [`read_object`] where a Go struct wants a string.
///
/// A string is itself; nil, a list and a map have none.
pub fn coerce_to_string(value: Value<'_>) -> Option<String> {
    Some(match value {
        Value::Str(text) => String::from_utf8_lossy(text).into_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number, IntType::Uint64) => (number as u64).to_string(),
        Value::Int(number, _) => number.to_string(),
        Value::Float(number) => {
            // Helm keeps only the digits of a float32, so `appVersion: 1.10` is "1.1".
            let mut text = Vec::new();
            write_float(&mut text, format!("{:e}", number as f32).parse().ok()?, b'g', None);
            String::from_utf8(text).ok()?
        }
        _ => return None,
    })
}

/// The root, and its offset.
fn read_as<'a>(heap: &'a Heap, text: &'a [u8], form: Form) -> Result<(Value<'a>, usize), YamlError> {
    let read = |tape: Tape<'a>| {
        let (root, is_suspect) = build(heap, &tape, form)?;
        if is_suspect {
            // A later key may have replaced the entry at fault, so only the finished value can tell.
            refusal::check(heap, &tape, build(heap, &tape, Form::Go)?.0)?;
        }
        Ok((root, tape.nodes.first().map_or(0, |node| node.offset.min(text.len()))))
    };
    Tape::read(heap, text).and_then(read).map_err(|error| error.within(text))
}

/// How far along Helm's path from YAML through JSON a value is.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Before JSON: integers are kept, and keys that are not strings are [`typed_key`]s.
    Go,
    /// Keys are strings.
    Integers,
    /// Numbers are float64 too.
    Json,
}

/// The root, and whether something was met that JSON cannot hold.
pub fn build<'a>(heap: &'a Heap, tape: &Tape<'a>, form: Form) -> Step<(Value<'a>, bool)> {
    if tape.nodes.is_empty() {
        return Ok((Value::Nil, false));
    }
    let mut builder = Builder {
        heap,
        tape,
        form,
        entries: Vec::new(),
        items: Vec::new(),
        aliases: Vec::new(),
        // Go counts the document too.
        visited: 1,
        visited_in_aliases: 0,
        is_suspect: false,
    };
    Ok((builder.value(0, heap.depth())?, builder.is_suspect))
}

struct Builder<'a, 't> {
    heap: &'a Heap,
    tape: &'t Tape<'a>,
    form: Form,
    /// What the unfinished maps and lists hold so far.
    entries: Vec<(&'a [u8], Value<'a>)>,
    items: Vec<Value<'a>>,
    /// The aliases that are being expanded.
    aliases: Vec<usize>,
    visited: u64,
    visited_in_aliases: u64,
    is_suspect: bool,
}

impl<'a> Builder<'a, '_> {
    #[cold]
    fn error(&self, index: usize, message: &str, helm_cause: &str) -> Box<YamlError> {
        YamlError::new(self.tape.nodes[index].offset, message, format_args!("yaml: {helm_cause}"))
    }

    #[cold]
    fn limit(&self, index: usize, fault: Fault) -> Box<YamlError> {
        YamlError::limit(self.tape.nodes[index].offset, fault)
    }

    #[inline]
    fn visit(&mut self, index: usize) -> Step<()> {
        self.visited += 1;
        if self.aliases.is_empty() && self.visited_in_aliases == 0 { Ok(()) } else { self.check_aliasing(index) }
    }

    fn check_aliasing(&mut self, index: usize) -> Step<()> {
        let Some(&place) = self.aliases.first() else { return self.check_alias_share(index) };
        self.visited_in_aliases += 1;
        let limit = self.heap.limits().alias_nodes;
        if self.visited_in_aliases > limit {
            return Err(self.limit(place, Fault::limit("the aliases expand to too many nodes", "aliasNodes", limit)));
        }
        let length = match self.tape.nodes[index].kind {
            NodeKind::Scalar(scalar) => scalar.raw().len(),
            NodeKind::Tagged((_, text)) => text.len(),
            _ => 0,
        };
        self.heap.spend(length / 4 + self.aliases.len() / 16 + 2).map_err(|fault| self.limit(place, fault))?;
        self.check_alias_share(place)
    }

    /// Helm lets aliases make 99% of up to 400,000 nodes, and a share that falls to 10% at 4,000,000.
    fn check_alias_share(&self, index: usize) -> Step<()> {
        let (all, aliased) = (self.visited as f64, self.visited_in_aliases as f64);
        let allowed = 0.99 - 0.89 * ((all - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
        if aliased > 100.0 && all > 1000.0 && aliased / all > allowed {
            let message = "the aliases expand to far more nodes than the document has";
            return Err(self.error(index, message, "document contains excessive aliasing"));
        }
        Ok(())
    }

    fn descend<'d>(&self, index: usize, depth: Depth<'d>) -> Step<Depth<'d>> {
        depth.descend(0).map_err(|fault| self.limit(index, fault))
    }

    /// A node as Go decodes it, whatever the form.
    #[inline]
    fn node(&mut self, index: usize, depth: Depth<'_>) -> Step<Value<'a>> {
        self.visit(index)?;
        match self.tape.nodes[index].kind {
            NodeKind::Scalar(scalar) => {
                let text = scalar.text(self.heap);
                Ok(if scalar.style() == Style::Plain { resolve(text) } else { None }.unwrap_or(Value::Str(text)))
            }
            NodeKind::Map { .. } => self.map(index, depth),
            NodeKind::List { .. } => self.list(index, depth),
            NodeKind::Tagged(&(tag, text)) => self.tagged(index, tag, text),
            NodeKind::Alias(_) => self.alias(index, depth),
        }
    }

    #[inline]
    fn value(&mut self, index: usize, depth: Depth<'_>) -> Step<Value<'a>> {
        let value = self.node(index, depth)?;
        Ok(match value {
            Value::Int(number, IntType::Uint64) if self.form == Form::Json => Value::Float(number as u64 as f64),
            Value::Int(number, _) if self.form == Form::Json => Value::Float(number as f64),
            Value::Float(number) => {
                self.is_suspect |= !number.is_finite();
                value
            }
            _ => value,
        })
    }

    fn alias(&mut self, index: usize, depth: Depth<'_>) -> Step<Value<'a>> {
        self.enter_alias(index)?;
        let value = self.node(self.tape.target(index), depth)?;
        self.aliases.pop();
        Ok(value)
    }

    fn enter_alias(&mut self, index: usize) -> Step<()> {
        if let (true, NodeKind::Alias((name, _))) = (self.aliases.contains(&index), self.tape.nodes[index].kind) {
            let cause = format!("anchor '{}' value contains itself", name.escape_ascii());
            return Err(self.error(index, "this alias is inside the node that it names", &cause));
        }
        self.aliases.push(index);
        Ok(())
    }

    fn list(&mut self, index: usize, depth: Depth<'_>) -> Step<Value<'a>> {
        let (depth, first) = (self.descend(index, depth)?, self.items.len());
        for child in self.tape.children(index) {
            let item = self.value(child, depth)?;
            self.items.push(item);
        }
        let list = List::new(self.heap, ListType::Any, &self.items[first..]);
        self.items.truncate(first);
        Ok(list.into())
    }

    fn map(&mut self, index: usize, depth: Depth<'_>) -> Step<Value<'a>> {
        let first = self.entries.len();
        self.add_entries(index, depth)?;
        let count = self.entries.len() - first;
        self.heap.spend(count * 2 * (count + 1).ilog2() as usize).map_err(|fault| self.limit(index, fault))?;
        Ok(self.finish_map(first).into())
    }

    #[inline(never)]
    fn finish_map(&mut self, first: usize) -> &'a Dict<'a> {
        let entries = &mut self.entries[first..];
        entries.sort_by(|(left, _), (right, _)| left.iter().cmp(*right));
        let dict = Dict::with_capacity(self.heap, entries.len());
        for (at, &(key, value)) in entries.iter().enumerate() {
            // The last of equal keys wins.
            if entries.get(at + 1).is_none_or(|&(next, _)| next != key) {
                dict.push(self.heap, key.into(), value);
            }
        }
        self.entries.truncate(first);
        dict
    }

    fn add_entries(&mut self, index: usize, depth: Depth<'_>) -> Step<()> {
        let depth = self.descend(index, depth)?;
        let (mut key, end) = (index + 1, self.tape.after(index));
        while key < end {
            let value = self.tape.after(key);
            if self.tape.is_merge(key) {
                // In Helm a merge overrides the keys that come before it, too.
                self.merge(value, depth)?;
            } else {
                let name = match self.node(key, depth)? {
                    Value::Str(name) => name,
                    other => self.odd_key(key, other, depth)?,
                };
                let entry = (name, self.value(value, depth)?);
                self.entries.push(entry);
            }
            key = self.tape.after(value);
        }
        Ok(())
    }

    #[cold]
    fn odd_key(&mut self, index: usize, key: Value<'a>, depth: Depth<'_>) -> Step<&'a [u8]> {
        if let Value::Map(_) | Value::List(_) = key {
            let key =
                if std::mem::replace(&mut self.form, Form::Go) == Form::Go { key } else { self.node(index, depth)? };
            let key = go_syntax(self.heap, key).map_err(|fault| self.limit(index, fault))?;
            let message = "a key cannot be a map or a list; quote text that starts with `{` or `[`";
            return Err(self.error(index, message, &format!("invalid map key: {key}")));
        }
        self.heap.spend(STEPS_PER_ODD_KEY).map_err(|fault| self.limit(index, fault))?;
        let text = key_text(key);
        self.is_suspect |= text.is_none();
        Ok(match text {
            Some(text) if self.form != Form::Go => self.heap.bytes(text.as_bytes()),
            _ => typed_key(self.heap, key),
        })
    }

    fn merge(&mut self, index: usize, depth: Depth<'_>) -> Step<()> {
        let mut sources = vec![index];
        if let NodeKind::List { .. } = self.tape.nodes[index].kind {
            sources = self.tape.children(index).collect();
        }
        self.heap.spend(sources.len()).map_err(|fault| self.limit(index, fault))?;
        for &source in sources.iter().rev() {
            let target = self.tape.target(source);
            let NodeKind::Map { .. } = self.tape.nodes[target].kind else {
                let cause = "map merge requires map or sequence of maps as the value";
                return Err(self.error(source, "`<<` needs a map, or a list of maps", cause));
            };
            self.visit(source)?;
            if target == source {
                self.add_entries(source, depth)?;
            } else {
                self.enter_alias(source)?;
                self.visit(target)?;
                self.add_entries(target, depth)?;
                self.aliases.pop();
            }
        }
        Ok(())
    }

    #[cold]
    fn tagged(&self, index: usize, tag: &[u8], text: &'a [u8]) -> Step<Value<'a>> {
        let wanted = match tag.strip_prefix(b"tag:yaml.org,2002:").and_then(|name| str::from_utf8(name).ok()) {
            Some(name @ ("null" | "bool" | "int" | "float" | "timestamp")) => name,
            Some("binary") => return self.binary(index, text),
            _ => return Ok(Value::Str(text)),
        };
        let value = resolve(text).unwrap_or(Value::Str(text));
        let found = match value {
            Value::Int(number, IntType::Int64) if wanted == "float" => return Ok(Value::Float(number as f64)),
            Value::Nil => "null",
            Value::Bool(_) => "bool",
            Value::Int(..) => "int",
            Value::Float(_) => "float",
            _ if wanted == "timestamp" && is_timestamp(text) => wanted,
            _ => "str",
        };
        if found != wanted {
            let cause = format!("cannot decode !!{found} `{}` as a !!{wanted}", String::from_utf8_lossy(text));
            return Err(self.error(index, &format!("this value does not fit its tag `!!{wanted}`"), &cause));
        }
        Ok(value)
    }

    fn binary(&self, index: usize, text: &[u8]) -> Step<Value<'a>> {
        let config = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
        let digits: Vec<u8> = text.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')).collect();
        let Ok(bytes) = GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(digits) else {
            let cause = "!!binary value contains invalid base64 data";
            return Err(self.error(index, "a `!!binary` value must be base64", cause));
        };
        Ok(if self.form == Form::Go {
            Value::string(self.heap, bytes)
        } else {
            Value::string(self.heap, write::replace_invalid(&bytes).as_bytes())
        })
    }
}

/// What a scalar key becomes in JSON. Helm refuses null, and integers beyond int64.
pub fn key_text(key: Value<'_>) -> Option<String> {
    let text = coerce_to_string(key)?;
    match (key, text.as_str()) {
        (Value::Int(_, IntType::Uint64), _) => None,
        (Value::Float(_), "+Inf") => Some(".inf".into()),
        (Value::Float(_), "-Inf") => Some("-.inf".into()),
        (Value::Float(_), "NaN") => Some(".nan".into()),
        _ => Some(text),
    }
}
