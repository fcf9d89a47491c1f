//! Reads the structure of a TOML document. Helm is laxer than the standard about adding to a table later.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, END, shown};
use super::writer::write_path;
use super::{is_bare_key_byte, numbers, strings};
use crate::format::quoted;
use crate::{Depth, Dict, Fault, Heap, List, ListType, Outcome, Value};

/// Makes a time of a text such as `1979-05-27T07:32:00Z`, if it is one.
pub type ReadTime<'f, 'a> = &'f dyn Fn(&str) -> Outcome<Option<Value<'a>>>;

const DEFINED: &str = "has already been defined";
const NOT_A_TABLE: &str = "was already created as a hash";
const NOT_AN_ARRAY: &str = "was already created and cannot be used as an array";

/// `toml.Unmarshal` into a `map[string]interface {}`.
pub fn read<'a>(heap: &'a Heap, text: &'a [u8], read_time: ReadTime<'_, 'a>) -> Outcome<&'a Dict<'a>> {
    heap.spend(text.len())?;
    let marks: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
    let text = marks.iter().find_map(|mark| text.strip_prefix(*mark)).unwrap_or(text);
    let cursor = Cursor { text, at: 0, context: Vec::new(), key: b"" };
    if text.iter().take(6).any(|&byte| byte == 0) {
        return Err(cursor.error("files cannot contain NULL bytes; probably using UTF-16; TOML files must be UTF-8"));
    }
    let (implied, arrays) = Default::default();
    Reader { heap, cursor, read_time, key_start: 0, implied, arrays }.document()
}

/// A table that is being filled, and the nesting that is left inside it.
#[derive(Clone, Copy)]
struct Table<'a> {
    dict: &'a Dict<'a>,
    depth: Depth<'a>,
    is_inline: bool,
}

struct Reader<'f, 'a> {
    heap: &'a Heap,
    cursor: Cursor<'a>,
    read_time: ReadTime<'f, 'a>,
    /// Where the latest key or header begins.
    key_start: usize,
    /// Tables that only a longer key has named, and that may still be defined once.
    implied: FxHashSet<*const Dict<'a>>,
    /// The room for each array of tables, by the table and key that hold it.
    arrays: FxHashMap<(*const Dict<'a>, &'a [u8]), List<'a>>,
}

impl<'a> Reader<'_, 'a> {
    fn document(&mut self) -> Outcome<&'a Dict<'a>> {
        let root = Table { dict: Dict::new(self.heap), depth: self.heap.depth().descend(0)?, is_inline: false };
        let mut table = root;
        loop {
            match self.cursor.next_token()? {
                END => return Ok(root.dict),
                '[' => table = self.header(root)?,
                _ => self.pair(table)?,
            }
            self.cursor.key = b"";
            let next = self.cursor.next_on_line()?;
            if !matches!(next, END | '#' | '\r' | '\n') {
                let wanted = "a top-level item to end with a newline, comment, or EOF";
                return Err(self.cursor.error(&format!("expected {wanted}, but got {} instead", shown(next))));
            }
        }
    }

    /// Reads a dotted key. `blank` gives the error for a character that shows that a part is missing.
    fn path(&mut self, blank: fn(char, bool) -> Option<&'static str>) -> Outcome<(Vec<&'a [u8]>, &'a [u8])> {
        self.key_start = self.cursor.at;
        let mut parents = Vec::new();
        loop {
            let first = self.cursor.next_on_line()?;
            if let Some(message) = blank(first, parents.is_empty()) {
                return Err(self.cursor.error(message));
            }
            let key = match first {
                '"' | '\'' => strings::read(self.heap, &mut self.cursor, true)?,
                _ => self.cursor.take_while(|rune| u8::try_from(rune).is_ok_and(is_bare_key_byte))?,
            };
            self.cursor.next_on_line()?;
            if !self.cursor.eat('.')? {
                return Ok((parents, key));
            }
            parents.push(key);
            self.heap.reserve::<Dict<'_>>(parents.len())?;
        }
    }

    fn expect(&mut self, wanted: char, description: &str) -> Outcome<()> {
        match self.cursor.peek()? {
            found if found == wanted => self.cursor.take().map(drop),
            found => Err(self.cursor.error_ahead(&format!("expected {description}, but got {} instead", shown(found)))),
        }
    }

    /// Reads `[a.b]` or `[[a.b]]`, and returns the table that it opens.
    fn header(&mut self, root: Table<'a>) -> Outcome<Table<'a>> {
        self.cursor.take()?;
        let is_array = self.cursor.eat('[')?;
        let (parents, key) = self.path(|first, _| match first {
            ']' | END => Some("unexpected end of table name (table names cannot be empty)"),
            '.' => Some("unexpected table separator (table names cannot be empty)"),
            _ => None,
        })?;
        self.expect(']', "'.' or ']' to end table name")?;
        if is_array {
            self.expect(']', "end of table array name delimiter ']'")?;
        }
        let mut table = root;
        for (at, parent) in parents.iter().enumerate() {
            let inner = self.enter(table, parent)?;
            table = inner.ok_or_else(|| self.conflict(&parents[..at], parent, NOT_A_TABLE))?;
        }
        self.cursor.context = parents;
        let fresh = Dict::new(self.heap).into();
        if is_array { self.append(table.dict, key, fresh) } else { self.define(table.dict, key, fresh) }?;
        let inner = self.enter(table, key)?.ok_or_else(|| self.conflict(&self.cursor.context, key, DEFINED))?;
        self.cursor.context.push(key);
        Ok(inner)
    }

    /// The table under a key, or the last of an array of tables. A missing one is made.
    fn enter(&mut self, table: Table<'a>, key: &'a [u8]) -> Outcome<Option<Table<'a>>> {
        let depth = table.depth.descend(4)?;
        Ok(match table.dict.get(key) {
            None => {
                let dict = Dict::new(self.heap);
                table.dict.insert(self.heap, key, dict.into());
                self.implied.insert(dict);
                Some(Table { dict, depth, ..table })
            }
            Some(Value::List(list)) if list.ty == ListType::Maps => {
                let depth = depth.descend(0)?;
                list.iter().next_back().and_then(Value::as_table).map(|dict| Table { dict, depth, ..table })
            }
            Some(other) => other.as_table().map(|dict| Table { dict, depth, ..table }),
        })
    }

    fn define(&mut self, dict: &'a Dict<'a>, key: &'a [u8], value: Value<'a>) -> Outcome<()> {
        if let Some(existing) = dict.get(key) {
            if !existing.as_table().is_some_and(|table| self.implied.remove(&std::ptr::from_ref(table))) {
                return Err(self.conflict(&self.cursor.context, key, DEFINED));
            }
            // Helm keeps the implied table and drops the new value, unless that is an array.
            let Value::List(list) = value else { return Ok(()) };
            if list.iter().any(|item| item.as_table().is_some()) {
                return Err(self.conflict(&self.cursor.context, key, NOT_AN_ARRAY));
            }
        }
        dict.insert(self.heap, key, value);
        Ok(())
    }

    /// Adds an item to an array of tables.
    fn append(&mut self, dict: &'a Dict<'a>, key: &'a [u8], item: Value<'a>) -> Outcome<()> {
        let length = match dict.get(key) {
            None => 0,
            Some(Value::List(list)) if list.ty == ListType::Maps => list.len(),
            _ => {
                return Err(self.conflict(&self.cursor.context, key, NOT_AN_ARRAY));
            }
        };
        let room = self.arrays.entry((dict, key)).or_insert(List::empty(ListType::Maps));
        if room.len() == length {
            self.heap.reserve::<Value<'_>>(length * 2)?;
            *room = List::from_fn(self.heap, ListType::Maps, length * 2 + 1, |at| room.get(at).unwrap_or(Value::Nil));
        }
        room.items[length].set(item);
        dict.insert(self.heap, key, List { items: &room.items[..=length], ..*room }.into());
        Ok(())
    }

    #[cold]
    fn conflict(&self, parents: &[&[u8]], key: &[u8], problem: &str) -> Fault {
        let mut path = Vec::new();
        write_path(&mut path, &[parents, &[key]].concat());
        self.cursor.error_near(self.key_start, 0, &format!("Key '{}' {problem}.", String::from_utf8_lossy(&path)))
    }

    /// Reads `key = value`.
    fn pair(&mut self, table: Table<'a>) -> Outcome<()> {
        let outer_length = self.cursor.context.len();
        let table = self.key(table)?;
        let (key, is_inline_table) = (self.cursor.key, self.cursor.next_on_line()? == '{');
        let value = self.value(table.depth)?;
        if is_inline_table && table.dict.contains(key) {
            return Err(self.conflict(&self.cursor.context, key, DEFINED));
        }
        self.define(table.dict, key, value)?;
        self.cursor.context.truncate(outer_length);
        Ok(())
    }

    /// Reads `a.b.c =`, and returns the table `a.b`.
    #[inline(never)]
    fn key(&mut self, mut table: Table<'a>) -> Outcome<Table<'a>> {
        let (parents, key) = self.path(|first, is_start| match first {
            '=' | END if is_start => Some("unexpected '=': key name appears blank"),
            '.' if is_start => Some("unexpected '.': keys cannot start with a '.'"),
            '=' | END => Some("unexpected '='"),
            '.' => Some("unexpected '.'"),
            _ => None,
        })?;
        match self.cursor.peek()? {
            '=' => self.cursor.take()?,
            END => return Err(self.cursor.error_ahead("unexpected EOF; expected key separator '='")),
            other => return Err(self.cursor.error(&format!("expected '.' or '=', but got {} instead", shown(other)))),
        };
        self.cursor.key = key;
        for (at, &parent) in parents.iter().enumerate() {
            match table.dict.get(parent) {
                // A second dotted key uses up the table's one definition, and one outside braces replaces an array.
                Some(Value::Map(map)) => _ = self.implied.remove(&std::ptr::from_ref(map.dict)),
                Some(Value::List(list)) if list.ty == ListType::Any && !table.is_inline => {
                    table.dict.insert(self.heap, parent, Dict::new(self.heap).into());
                }
                _ => {}
            }
            let inner = self.enter(table, parent)?;
            self.cursor.context.push(parent);
            let above = &self.cursor.context[..self.cursor.context.len() - 1];
            let problem = if at + 1 < parents.len() { NOT_A_TABLE } else { DEFINED };
            table = inner.ok_or_else(|| self.conflict(above, parent, problem))?;
        }
        self.heap.spend(8)?;
        Ok(table)
    }

    fn value(&mut self, depth: Depth<'a>) -> Outcome<Value<'a>> {
        if self.cursor.eat('[')? {
            self.array(depth.descend(4)?)
        } else if self.cursor.eat('{')? {
            self.inline_table(depth.descend(4)?)
        } else {
            self.scalar()
        }
    }

    #[inline(never)]
    fn scalar(&mut self) -> Outcome<Value<'a>> {
        let rest = &self.cursor.text[self.cursor.at..];
        let found = match self.cursor.peek()? {
            '"' | '\'' => return strings::read(self.heap, &mut self.cursor, false).map(Value::Str),
            '0'..='9' | '+' | '-' => return numbers::read(&mut self.cursor, self.read_time),
            _ if rest.starts_with(b"inf") || rest.starts_with(b"nan") => {
                return numbers::read(&mut self.cursor, self.read_time);
            }
            '.' => return Err(self.cursor.error(numbers::LEADING_POINT)),
            END => return Err(self.cursor.error_ahead("unexpected EOF; expected value")),
            first if first.is_alphabetic() => match self.cursor.take_while(char::is_alphabetic)? {
                word @ (b"true" | b"false") => return Ok(Value::Bool(word == b"true")),
                word => quoted(word),
            },
            other => shown(other),
        };
        Err(self.cursor.error(&format!("expected value but found {found} instead")))
    }

    /// Moves to the next item of an array or inline table, and tells whether there is one.
    #[inline(never)]
    fn has_item(&mut self, close: char, is_first: bool) -> Outcome<bool> {
        let next = self.cursor.next_token()?;
        if !is_first && next != close && !self.cursor.eat(',')? {
            let found = if next == END { "end of file".into() } else { format!("'{next}'") };
            return Err(self.cursor.error_ahead(&match close {
                ']' => format!("expected a comma (',') or array terminator (']'), but got {found}"),
                _ => format!("expected a comma or an inline table terminator '}}', but got {found} instead"),
            }));
        }
        if self.cursor.next_token()? == ',' {
            return Err(self.cursor.error("unexpected comma"));
        }
        Ok(!self.cursor.eat(close)?)
    }

    fn array(&mut self, depth: Depth<'a>) -> Outcome<Value<'a>> {
        let mut items = Vec::new();
        while self.has_item(']', items.is_empty())? {
            items.push(self.value(depth)?);
            self.heap.reserve::<Value<'_>>(items.len())?;
        }
        Ok(List::new(self.heap, ListType::Any, &items).into())
    }

    fn inline_table(&mut self, depth: Depth<'a>) -> Outcome<Value<'a>> {
        let (key, dict) = (std::mem::take(&mut self.cursor.key), Dict::new(self.heap));
        self.cursor.context.push(key);
        while self.has_item('}', dict.is_empty())? {
            self.pair(Table { dict, depth, is_inline: true })?;
        }
        self.cursor.context.pop();
        self.cursor.key = key;
        Ok(dict.into())
    }
}
