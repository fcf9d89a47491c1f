//! The syntax of `--set` and its kin, such as `a.b[0].c=1,d={x,y}`.

use charthouse_model::{Dialect, ErrorCode};
use charthouse_value::format::parse_int;
use charthouse_value::{Depth, Dict, Fault, Heap, List, ListType, Outcome, Value, json};

const LARGEST_INDEX: usize = 65536;
const MOST_DOTS: usize = 30;

/// Which flag a text came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetKind {
    /// `--set`: booleans, `null` and integers are recognised.
    Typed,
    /// `--set-string`.
    String,
    /// `--set-json`, in its `key=json` form.
    Json,
    /// `--set-file`: each value names a file.
    File,
    /// `--set-literal`: one key without escapes, and all the rest is its value.
    Literal,
}

/// Makes the assignments of one flag in `table`. Errors name the key, and never the value.
pub fn apply<'a>(
    heap: &'a Heap,
    table: &'a Dict<'a>,
    kind: SetKind,
    text: &str,
    dialect: &Dialect,
    read_file: &dyn Fn(&str) -> Outcome<Vec<u8>>,
) -> Outcome<()> {
    let mut setter =
        Setter { heap, kind, dialect, read_file, rest: text, assignment: text, key: "", previous: None, dots: 0 };
    while !setter.rest.is_empty() {
        (setter.assignment, setter.dots) = (setter.rest, 0);
        setter.assign_in_table(table, heap.depth())?;
        setter.previous = Some(setter.key);
    }
    Ok(())
}

/// Whether an assignment was whole. When the text ends inside one, Helm reports nothing and keeps part of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Whole,
    CutShort,
}

struct Setter<'t, 'a> {
    heap: &'a Heap,
    kind: SetKind,
    dialect: &'t Dialect,
    read_file: &'t dyn Fn(&str) -> Outcome<Vec<u8>>,
    rest: &'t str,
    /// The text from the start of this assignment on.
    assignment: &'t str,
    /// As much of its key as has been read.
    key: &'t str,
    /// The key of the assignment before it.
    previous: Option<&'t str>,
    dots: usize,
}

impl<'a> Setter<'_, 'a> {
    #[cold]
    fn error(&self, problem: &str) -> Fault {
        // Without a `=` of its own, the key may be the tail of a value that has a comma in it.
        let has_equals = self.assignment.split(',').next().is_some_and(|assignment| assignment.contains('='));
        let message = match self.previous.filter(|_| !has_equals) {
            Some(previous) => format!("the key after {previous:?} {problem}; write \\, for a comma in a value"),
            None => format!("key {:?} {problem}", self.key),
        };
        Fault::with_code(ErrorCode::InvalidValues, message)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    /// Reads up to one of `stops`, or to the end, and tells which it was. A backslash keeps the next character.
    fn until(&mut self, stops: &str) -> (String, Option<char>) {
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        let stop = loop {
            match characters.next() {
                Some('\\') if self.kind != SetKind::Literal => text.extend(characters.next()),
                Some(character) if !stops.contains(character) => text.push(character),
                stop => break stop,
            }
        };
        self.rest = characters.as_str();
        (text, stop)
    }

    /// Like [`Self::until`], for a part of the key.
    fn key_until(&mut self, stops: &str) -> (String, Option<char>) {
        let (text, stop) = self.until(stops);
        let length = self.assignment.len() - self.rest.len() - usize::from(stop.is_some_and(|stop| stop != ']'));
        // A broken index runs on into a value, which no error may show.
        self.key = self.assignment[..length].split(['=', ',']).next().unwrap_or_default();
        (text, stop)
    }

    /// Reads a name and all that follows it.
    fn assign_in_table(&mut self, table: &'a Dict<'a>, depth: Depth<'a>) -> Outcome<Progress> {
        let depth = depth.descend(1)?;
        let (name, stop) = self.key_until(if self.kind == SetKind::Literal { "=[." } else { "=[.," });
        let existing = table.get(name.as_str());
        let (value, progress) = match stop {
            None if name.is_empty() => return Ok(Progress::CutShort),
            Some('=') => {
                let is_cut = self.rest.is_empty() && !matches!(self.kind, SetKind::Json | SetKind::Literal);
                (self.value()?, if is_cut { Progress::CutShort } else { Progress::Whole })
            }
            Some('[') => {
                let Some(index) = self.index()? else { return Ok(Progress::CutShort) };
                let mut list = self.as_list(existing)?;
                let progress = self.assign_in_list(&mut list, index, depth)?;
                (list.into(), progress)
            }
            Some('.') => {
                let inner = self.as_table(existing)?;
                let progress = self.assign_in_table(inner, depth)?;
                match progress {
                    Progress::Whole if inner.is_empty() => return Err(self.error("ends in an empty name")),
                    Progress::CutShort if inner.is_empty() => return Ok(progress),
                    _ => (inner.into(), progress),
                }
            }
            _ => return Err(self.error("has no value")),
        };
        // Helm drops an assignment to the empty name.
        if !name.is_empty() {
            table.insert(self.heap, self.heap.bytes(name.as_bytes()), value);
        }
        Ok(progress)
    }

    /// Reads all that follows an index.
    fn assign_in_list(&mut self, list: &mut List<'a>, index: usize, depth: Depth<'a>) -> Outcome<Progress> {
        let depth = depth.descend(1)?;
        let existing = list.get(index).filter(|item| !item.is_nil());
        let (stray, stop) = self.key_until("=[.");
        let (item, progress) = match stop {
            _ if !stray.is_empty() => return Err(self.error("has text after an index, where =, . or [ belongs")),
            None => return Ok(Progress::CutShort),
            Some('=') => (self.value()?, Progress::Whole),
            Some('[') => {
                let Some(inner_index) = self.index()? else { return Ok(Progress::CutShort) };
                let mut inner = self.as_list(existing)?;
                let progress = self.assign_in_list(&mut inner, inner_index, depth)?;
                (inner.into(), progress)
            }
            Some(_) => {
                // Unlike a key of a table, an item that is no table is replaced by one.
                let inner = existing.and_then(Value::as_table).unwrap_or_else(|| Dict::new(self.heap));
                if let Some(item) = list.items.get(index) {
                    item.set(inner.into());
                }
                (inner.into(), self.assign_in_table(inner, depth)?)
            }
        };
        // This is why `a[0].b=` at the end of the text gives an empty list.
        if progress == Progress::Whole {
            self.set_item(list, index, item)?;
        }
        Ok(progress)
    }

    fn set_item(&self, list: &mut List<'a>, index: usize, item: Value<'a>) -> Outcome<()> {
        if index > LARGEST_INDEX {
            return Err(self.error(&format!("has an index above {LARGEST_INDEX}")));
        }
        if index >= list.len() {
            self.heap.spend(index)?;
            *list = List::from_fn(self.heap, ListType::Any, index + 1, |at| list.get(at).unwrap_or(Value::Nil));
        }
        list.items[index].set(item);
        Ok(())
    }

    /// Reads what follows a `[`. There is no index if the text ends first.
    fn index(&mut self) -> Outcome<Option<usize>> {
        let (digits, Some(_)) = self.key_until("]") else {
            return if self.dialect.skips_unclosed_index { Ok(None) } else { Err(self.error("has a [ without its ]")) };
        };
        match parse_int(digits.as_bytes(), 10) {
            Some(index @ 0..) => Ok(Some(index.try_into().unwrap_or(usize::MAX))),
            Some(_) => Err(self.error("has a negative index")),
            None => Err(self.error("has an index that is not a number")),
        }
    }

    fn as_list(&self, existing: Option<Value<'a>>) -> Outcome<List<'a>> {
        match existing {
            None => Ok(List::empty(ListType::Any)),
            Some(Value::List(list)) => Ok(list),
            Some(other) => Err(self.error(&format!("indexes a value of type {}, not a list", other.type_name()))),
        }
    }

    /// The table after a dot.
    fn as_table(&mut self, existing: Option<Value<'a>>) -> Outcome<&'a Dict<'a>> {
        self.dots += 1;
        if self.dots > MOST_DOTS {
            return Err(self.error(&format!("is nested more than {MOST_DOTS} levels deep")));
        }
        let Some(value) = existing else { return Ok(Dict::new(self.heap)) };
        value.as_table().ok_or_else(|| self.error(&format!("holds a value of type {}, not a map", value.type_name())))
    }

    /// Reads what follows a `=`, with the comma after it.
    fn value(&mut self) -> Outcome<Value<'a>> {
        match self.kind {
            SetKind::Literal => Ok(Value::string(self.heap, std::mem::take(&mut self.rest))),
            SetKind::Json => self.json(),
            _ if self.rest.is_empty() => Ok(Value::EMPTY),
            _ if self.rest.starts_with('{') => self.braced_list(),
            _ => {
                let (text, _) = self.until(",");
                self.scalar(&text)
            }
        }
    }

    fn json(&mut self) -> Outcome<Value<'a>> {
        self.rest = self.rest.trim_start();
        if self.rest.is_empty() || self.eat(',') {
            return Ok(Value::Nil);
        }
        let (value, length) = json::read_prefix(self.heap, self.heap.bytes(self.rest.as_bytes()))
            .map_err(|fault| if fault.is_limit() { fault } else { self.error("has a value that is not valid JSON") })?;
        self.rest = self.rest[length..].trim_start();
        self.eat(',');
        Ok(value)
    }

    /// `{}` is a list of one empty string.
    fn braced_list(&mut self) -> Outcome<Value<'a>> {
        self.eat('{');
        let mut items = Vec::new();
        loop {
            let (text, Some(stop)) = self.until(",}") else { return Err(self.error("has a list that lacks its }")) };
            items.push(self.scalar(&text)?);
            if stop == '}' {
                self.eat(',');
                return Ok(List::new(self.heap, ListType::Any, &items).into());
            }
        }
    }

    fn scalar(&self, text: &str) -> Outcome<Value<'a>> {
        match self.kind {
            SetKind::Typed => Ok(typed(text).unwrap_or_else(|| Value::string(self.heap, text))),
            SetKind::File => {
                let name_key = |fault: Fault| Fault::with_code(fault.code(), format!("key {:?}: {fault}", self.key));
                let content = (self.read_file)(text).map_err(name_key)?;
                self.heap.reserve::<u8>(content.len())?;
                Ok(Value::string(self.heap, content))
            }
            _ => Ok(Value::string(self.heap, text)),
        }
    }
}

/// A number with a leading zero stays a string, and so does a float.
fn typed<'a>(text: &str) -> Option<Value<'a>> {
    // Helm folds case by Unicode's rules, in which the long s is an s.
    match text.to_ascii_lowercase().as_str() {
        "true" => Some(Value::Bool(true)),
        "false" | "falſe" => Some(Value::Bool(false)),
        "null" => Some(Value::Nil),
        _ if text.len() > 1 && text.starts_with('0') => None,
        _ => parse_int(text.as_bytes(), 10).map(Value::int64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault_of(kind: SetKind, text: &str) -> Fault {
        let heap = Heap::default();
        apply(&heap, Dict::new(&heap), kind, text, charthouse_model::HelmVersion::default().dialect(), &|_| {
            Ok(Vec::new())
        })
        .unwrap_err()
    }

    #[test]
    fn errors_name_the_key_and_never_the_value() {
        for (kind, text) in [
            (SetKind::Typed, "token=abc,secret"),
            (SetKind::Typed, "token=abc,secret.x[y]"),
            (SetKind::Typed, "token={secret"),
            (SetKind::Typed, "token[0=secret]"),
            (SetKind::Typed, "token[0],secret"),
            (SetKind::Typed, "token[-1]=secret"),
            (SetKind::Typed, "token[65537]=secret"),
            (SetKind::String, "token=secret,token.x=secret"),
            (SetKind::Json, "token=secret"),
            (SetKind::Json, "token=1secret"),
            (SetKind::Literal, "token[x]=secret"),
        ] {
            let message = fault_of(kind, text).to_string();
            assert!(message.contains("token") && !message.contains("secret"), "{text}: {message}");
        }
    }

    #[test]
    fn endless_indexes_meet_the_depth_limit() {
        assert!(fault_of(SetKind::Typed, &format!("a{}=1", "[0]".repeat(50_000))).is_limit());
    }
}
