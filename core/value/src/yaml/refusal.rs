//! The values that are sound YAML but that Helm cannot turn into JSON, and how its errors print them.

use std::io::Write;

use super::YamlError;
use super::resolve::resolve;
use super::syntax::{Step, Style};
use super::tape::{NodeKind, Tape};
use crate::format::{write_float, write_quoted};
use crate::{Depth, Heap, IntType, Outcome, Value};

/// Starts a [`typed_key`]. Only a `!!binary` key could hold the same bytes.
const TYPED: &[u8] = b"\xff\0\xff\0";

const NIL: &[u8] = b"interface {}(nil)";

/// Stands for a key that is not a string: a mark, a letter for its type, and its Go syntax.
pub fn typed_key<'a>(heap: &'a Heap, key: Value<'_>) -> &'a [u8] {
    let mut text = TYPED.to_vec();
    text.push(match key {
        Value::Nil => b'n',
        Value::Int(_, IntType::Uint64) => b'u',
        Value::Float(_) => b'f',
        _ => b'-',
    });
    write_scalar(&mut text, key);
    heap.bytes(&text)
}

/// Fails as Helm does if `root`, in [`Form::Go`](super::build::Form), has a key or a number that JSON lacks.
pub fn check<'a>(heap: &'a Heap, tape: &Tape<'a>, root: Value<'a>) -> Step<()> {
    let (mut pending, mut number) = (vec![root], None);
    while let Some(value) = pending.pop() {
        match value {
            Value::Float(float) if !float.is_finite() => number = number.or(Some(value)),
            Value::List(list) => pending.extend(list.iter().rev()),
            Value::Map(map) => {
                for (key, value) in map.dict.iter().rev() {
                    let (ty, key) = match key.text.strip_prefix(TYPED) {
                        Some([b'n', ..]) => ("%!s(<nil>)", "<nil>".into()),
                        Some([b'u', digits @ ..]) => ("uint64", String::from_utf8_lossy(digits)),
                        _ => {
                            pending.push(value);
                            continue;
                        }
                    };
                    let offset = first_bad_key(tape);
                    let value = go_syntax(heap, value).map_err(|fault| YamlError::limit(offset, fault))?;
                    let cause = format!("unsupported map key of type: {ty}, key: {key}, value: {value}");
                    return Err(YamlError::new(offset, "a key cannot be null, or an integer beyond 2^63", cause));
                }
            }
            _ => {}
        }
    }
    let Some(number) = number else { return Ok(()) };
    let is_at_fault = |&index: &usize| matches!(scalar(tape, index), Some(Value::Float(float)) if !float.is_finite());
    let offset = (0..tape.nodes.len()).find(is_at_fault).map_or(0, |index| tape.nodes[index].offset);
    let mut text = Vec::new();
    write_scalar(&mut text, number);
    let cause = format!("json: unsupported value: {}", text.escape_ascii());
    Err(YamlError::new(offset, "Helm accepts no infinity or NaN; quote it to make it a string", cause))
}

/// The value of a node that is a null, a boolean or a number.
fn scalar<'a>(tape: &Tape<'a>, index: usize) -> Option<Value<'a>> {
    match tape.nodes[tape.target(index)].kind {
        NodeKind::Scalar(scalar) if scalar.style() == Style::Plain => resolve(scalar.raw()),
        NodeKind::Tagged(&(tag, text)) if !tag.ends_with(b":str") => resolve(text),
        _ => None,
    }
}

fn first_bad_key(tape: &Tape<'_>) -> usize {
    let maps = (0..tape.nodes.len()).filter(|&index| matches!(tape.nodes[index].kind, NodeKind::Map { .. }));
    let mut keys = maps.flat_map(|map| tape.children(map).step_by(2));
    let found = keys.find(|&key| matches!(scalar(tape, key), Some(Value::Nil | Value::Int(_, IntType::Uint64))));
    found.map_or(0, |key| tape.nodes[key].offset)
}

/// What `%#v` prints for a value in [`Form::Go`](super::build::Form).
pub fn go_syntax(heap: &Heap, value: Value<'_>) -> Outcome<String> {
    if value.is_nil() {
        return Ok("<nil>".into());
    }
    let mut out = Vec::new();
    write_nested(&mut out, value, heap.depth())?;
    Ok(String::from_utf8_lossy(&out).into_owned())
}

fn write_nested(out: &mut Vec<u8>, value: Value<'_>, depth: Depth<'_>) -> Outcome<()> {
    depth.heap().check_length(out.len())?;
    match value {
        Value::List(list) => {
            let depth = depth.descend(list.len())?;
            out.extend_from_slice(b"[]interface {}{");
            for (at, item) in list.iter().enumerate() {
                out.extend_from_slice(if at > 0 { b", " } else { b"" });
                write_nested(out, item, depth)?;
            }
            out.push(b'}');
        }
        Value::Map(map) => {
            let depth = depth.descend(map.dict.len())?;
            out.extend_from_slice(b"map[interface {}]interface {}{");
            for (at, (key, value)) in map.dict.iter().enumerate() {
                out.extend_from_slice(if at > 0 { b", " } else { b"" });
                match key.text.strip_prefix(TYPED) {
                    Some([_, syntax @ ..]) => out.extend_from_slice(syntax),
                    _ => write_quoted(out, key.text),
                }
                out.push(b':');
                write_nested(out, value, depth)?;
            }
            out.push(b'}');
        }
        scalar => write_scalar(out, scalar),
    }
    Ok(())
}

fn write_scalar(out: &mut Vec<u8>, value: Value<'_>) {
    match value {
        Value::Str(text) => write_quoted(out, text),
        Value::Float(number) => write_float(out, number, b'g', None),
        Value::Int(number, IntType::Uint64) => drop(write!(out, "{number:#x}")),
        Value::Int(number, _) => drop(write!(out, "{number}")),
        Value::Bool(flag) => drop(write!(out, "{flag}")),
        _ => out.extend_from_slice(NIL),
    }
}
