//! From text to nodes.

use std::ops::Range;

use charthouse_value::yaml::syntax::Style;
use charthouse_value::yaml::{self, NodeKind, Tape};
use charthouse_value::{Depth, Fault, Heap, IntType, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Data, Entry, Node};
use crate::assertion::decode_base64;

/// A wider map is searched for repeated keys with a set.
const WIDEST_SCANNED: usize = 24;

/// Why a text cannot be read.
pub struct Flaw {
    pub message: String,
    pub offset: usize,
}

impl Flaw {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), offset }
    }
}

/// The parts of a text between the lines that start with `---`. As in the plugin, those take all white space around
/// them, even the indentation of the next line.
pub fn split(text: &[u8]) -> Vec<Range<usize>> {
    let after = |dashes: usize| text.len() - text[dashes + 3..].trim_ascii_start().len();
    let mut parts = Vec::new();
    let mut start = 0;
    if text.starts_with(b"---") {
        start = after(0);
    }
    while let Some(at) = memchr::memmem::find(&text[start..], b"\n---") {
        parts.push(start..start + text[start..start + at].trim_ascii_end().len());
        start = after(start + at + 1);
    }
    parts.push(start..text.len());
    parts
}

/// The first document of a part of `text`, if it has one.
pub fn read<'a>(heap: &'a Heap, text: &'a [u8], part: Range<usize>) -> Result<Option<Node<'a>>, Flaw> {
    read_as(heap, &text[part.clone()], part.start, false)
}

/// The objects of a template's output. Empty ones are left out.
pub fn read_documents<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<Vec<Node<'a>>, Flaw> {
    let mut documents = Vec::new();
    for part in split(text).into_iter().filter(|part| !text[part.clone()].trim_ascii().is_empty()) {
        // A block scalar shows that each separator stands for one line break.
        let own = match text.get(part.end) {
            None => &text[part.clone()],
            Some(b'\n') => &text[part.start..=part.end],
            Some(_) => heap.bytes(&[&text[part.clone()], b"\n"].concat()),
        };
        let Some(root) = read_as(heap, own, part.start, true)? else { continue };
        match root.data {
            Data::Null | Data::Map([]) => {}
            Data::Map(entries) => {
                check_indentation(text, entries[0].0.offset, root.last_leaf().offset..part.end)?;
                documents.push(root);
            }
            _ => return Err(Flaw::new(root.offset, format!("a document must be a map, but is {}", root.kind()))),
        }
    }
    Ok(documents)
}

/// The parser ends an indented document at the first line that is indented less. The plugin refuses that line.
fn check_indentation(text: &[u8], first_key: usize, rest: Range<usize>) -> Result<(), Flaw> {
    let before = text[..first_key].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    if before.is_empty() || before.iter().any(|&byte| byte != b' ') {
        return Ok(());
    }
    let mut offset = rest.start;
    for (number, line) in text.get(rest).unwrap_or_default().split_inclusive(|&byte| byte == b'\n').enumerate() {
        if number > 0 && !line.starts_with(before) && !matches!(line.trim_ascii_start(), [] | [b'#', ..]) {
            return Err(Flaw::new(offset, "this line is indented less than the first of its document"));
        }
        offset += line.len();
    }
    Ok(())
}

fn read_as<'a>(heap: &'a Heap, text: &'a [u8], start: usize, is_output: bool) -> Result<Option<Node<'a>>, Flaw> {
    let tape = Tape::read(heap, text);
    let tape = tape.map_err(|error| Flaw::new(start + error.offset.min(text.len()), error.fault.message()))?;
    let items = Vec::new();
    let entries = Vec::new();
    let mut builder = Builder { heap, tape: &tape, start, is_output, items, entries, aliases: 0, aliased_nodes: 0 };
    (!tape.nodes.is_empty()).then(|| builder.node(0, heap.depth())).transpose()
}

struct Builder<'a, 't> {
    heap: &'a Heap,
    tape: &'t Tape<'a>,
    start: usize,
    is_output: bool,
    /// What the unfinished lists and maps hold so far.
    items: Vec<Node<'a>>,
    entries: Vec<Entry<'a>>,
    /// How many aliases are being expanded.
    aliases: usize,
    aliased_nodes: u64,
}

impl<'a> Builder<'a, '_> {
    fn node(&mut self, index: usize, depth: Depth<'_>) -> Result<Node<'a>, Flaw> {
        let offset = self.start + self.tape.nodes[index].offset;
        let limit = |fault: Fault| Flaw::new(offset, fault.message());
        self.aliased_nodes += u64::from(self.aliases > 0);
        let most = self.heap.limits().alias_nodes;
        if self.aliased_nodes > most {
            return Err(limit(Fault::limit("the aliases expand to too many nodes", "aliasNodes", most)));
        }
        let (data, text) = match self.tape.nodes[index].kind {
            NodeKind::Scalar(scalar) => {
                let text = self.utf8(scalar.text(self.heap));
                (if scalar.style() == Style::Plain { self.meaning(text) } else { Data::Str }, text)
            }
            NodeKind::Tagged(&(tag, text)) => self.tagged(tag, self.utf8(text), offset)?,
            NodeKind::Alias(_) => {
                self.aliases += 1;
                let node = self.node(self.tape.target(index), depth)?;
                self.aliases -= 1;
                (node.data, node.text)
            }
            NodeKind::List { .. } => {
                let depth = depth.descend(1).map_err(limit)?;
                let first = self.items.len();
                for child in self.tape.children(index) {
                    let item = self.node(child, depth)?;
                    self.items.push(item);
                }
                let items = self.heap.copy_slice(&self.items[first..]);
                self.items.truncate(first);
                (Data::List(items), "")
            }
            NodeKind::Map { .. } => (Data::Map(self.map(index, depth.descend(1).map_err(limit)?)?), ""),
        };
        Ok(Node { data, text, offset })
    }

    fn utf8(&self, text: &'a [u8]) -> &'a str {
        str::from_utf8(text).unwrap_or_else(|_| self.heap.str(&String::from_utf8_lossy(text)))
    }

    fn meaning(&self, text: &'a str) -> Data<'a> {
        match yaml::resolve(text.as_bytes()) {
            Some(Value::Nil) => Data::Null,
            Some(Value::Bool(flag)) if text.len() >= "true".len() => Data::Bool(flag),
            Some(Value::Int(number, IntType::Uint64)) => Data::Unsigned(number as u64),
            Some(Value::Int(number, _)) => Data::Int(number),
            Some(Value::Float(number)) => self.float(number),
            _ if yaml::is_timestamp(text.as_bytes()) => Data::Time(self.heap.str(&canonical_time(text))),
            _ => Data::Str,
        }
    }

    /// The plugin writes an object and reads it again before it looks inside, which turns `1.0` into `1`.
    fn float(&self, number: f64) -> Data<'a> {
        let is_whole = self.is_output && number.fract() == 0.0 && number.abs() < 1e6;
        if is_whole { Data::Int(number as i64) } else { Data::Float(number) }
    }

    fn tagged(&self, tag: &[u8], text: &'a str, offset: usize) -> Result<(Data<'a>, &'a str), Flaw> {
        let name = tag.strip_prefix(b"tag:yaml.org,2002:").unwrap_or_default();
        let unfit = || Flaw::new(offset, format!("this value does not fit its tag `!!{}`", name.escape_ascii()));
        Ok(match (name, self.meaning(text)) {
            (b"binary", _) => (Data::Str, self.heap.str(&decode_base64(text).ok_or_else(unfit)?)),
            (b"float", Data::Int(number)) => (self.float(number as f64), text),
            (b"null", data @ Data::Null)
            | (b"bool", data @ Data::Bool(_))
            | (b"int", data @ (Data::Int(_) | Data::Unsigned(_)))
            | (b"float", data @ Data::Float(_))
            | (b"timestamp", data @ Data::Time(_)) => (data, text),
            (b"null" | b"bool" | b"int" | b"float" | b"timestamp", _) => return Err(unfit()),
            _ => (Data::Str, text),
        })
    }

    fn map(&mut self, index: usize, depth: Depth<'_>) -> Result<&'a [Entry<'a>], Flaw> {
        let first = self.entries.len();
        let mut merged = None;
        for at in self.tape.children(index).step_by(2) {
            let mut key = self.node(at, depth)?;
            let mut value = self.node(self.tape.after(at), depth)?;
            if matches!(key.data, Data::List(_) | Data::Map(_)) {
                return Err(Flaw::new(
                    key.offset,
                    "a key cannot be a map or a list; quote text that starts with `{` or `[`",
                ));
            }
            if self.tape.is_merge(at) {
                if merged.replace(value).is_some() {
                    return Err(repeated(key));
                }
                continue;
            }
            if index == 0 {
                key.data = Data::Str;
            }
            // A failure about a collection points to the line of its key.
            if self.is_output && value.text.is_empty() {
                value.offset = key.offset;
            }
            self.entries.push((key, value));
        }
        check_keys(&self.entries[first..])?;
        merged.into_iter().try_for_each(|sources| self.merge(first, sources))?;
        let entries = self.heap.copy_slice(&self.entries[first..]);
        self.entries.truncate(first);
        Ok(entries)
    }

    /// The map's own keys win, then those of the earlier source.
    fn merge(&mut self, first: usize, sources: Node<'a>) -> Result<(), Flaw> {
        let mut known: FxHashSet<&str> = self.entries[first..].iter().map(|(key, _)| key.text).collect();
        for source in if let Data::List(all) = sources.data { all } else { std::slice::from_ref(&sources) } {
            let Data::Map(entries) = source.data else {
                return Err(Flaw::new(source.offset, "`<<` needs a map, or a list of maps"));
            };
            self.entries.extend(entries.iter().filter(|(key, _)| known.insert(key.text)));
        }
        Ok(())
    }
}

fn check_keys(entries: &[Entry<'_>]) -> Result<(), Flaw> {
    let mut keys = entries.iter().map(|&(key, _)| key).enumerate();
    let second = if entries.len() <= WIDEST_SCANNED {
        keys.find(|&(at, key)| entries[..at].iter().any(|(earlier, _)| earlier.text == key.text))
    } else {
        let mut seen = FxHashMap::default();
        keys.find(|&(at, key)| seen.insert(key.text, at).is_some())
    };
    second.map_or(Ok(()), |(_, key)| Err(repeated(key)))
}

fn repeated(key: Node<'_>) -> Flaw {
    Flaw::new(key.offset, format!("mapping key {:?} already defined", key.text))
}

/// `text` is a timestamp, whose numbers may lack their leading zero.
fn canonical_time(text: &str) -> String {
    let (date, rest) = text.split_once(['T', 't', ' ']).unwrap_or((text, "0:0:0"));
    let (time, zone) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
    let (clock, fraction) = time.trim_start().split_once(['.', ',']).unwrap_or((time.trim_start(), ""));
    let padded = |text: &str, mark| text.split(mark).map(|part| format!("{part:0>2}")).collect::<Vec<_>>().join(mark);
    let fraction = fraction[..fraction.len().min(9)].trim_end_matches('0');
    let point = if fraction.is_empty() { "" } else { "." };
    let zone = if zone.is_empty() || zone.ends_with("00:00") { "Z" } else { zone };
    format!("{}T{}{point}{fraction}{zone}", padded(date, "-"), padded(clock, ":"))
}
