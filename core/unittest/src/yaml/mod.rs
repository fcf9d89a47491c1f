//! YAML as `go.yaml.in/yaml/v3` gives it to the plugin: `yes` is text, keys and numbers keep their types, and a
//! repeated key is an error.

mod read;
mod write;

use std::borrow::Cow;

pub use self::read::{Flaw, read, read_documents, split};
pub use self::write::{to_json, to_yaml};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub data: Data<'a>,
    /// A scalar as it is written, which is what a field of text takes.
    pub text: &'a str,
    /// In its file.
    pub offset: usize,
}

#[derive(Clone, Copy)]
pub enum Data<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Beyond `i64`.
    Unsigned(u64),
    Float(f64),
    Str,
    /// In RFC 3339, as Go writes it.
    Time(&'a str),
    List(&'a [Node<'a>]),
    Map(&'a [Entry<'a>]),
}

pub type Entry<'a> = (Node<'a>, Node<'a>);

impl<'a> Node<'a> {
    pub const NULL: Self = Self::new(Data::Null);

    pub const fn new(data: Data<'a>) -> Self {
        Self { data, text: "", offset: 0 }
    }

    pub const fn str(text: &'a str) -> Self {
        Self { data: Data::Str, text, offset: 0 }
    }

    pub fn is_null(self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn as_str(self) -> Option<&'a str> {
        matches!(self.data, Data::Str).then_some(self.text)
    }

    /// None but for a list.
    pub fn items(self) -> &'a [Self] {
        if let Data::List(items) = self.data { items } else { &[] }
    }

    /// None but for a map.
    pub fn entries(self) -> &'a [Entry<'a>] {
        if let Data::Map(entries) = self.data { entries } else { &[] }
    }

    /// The entries of a map whose keys are all strings.
    pub fn as_table(self) -> Option<&'a [Entry<'a>]> {
        let Data::Map(entries) = self.data else { return None };
        entries.iter().all(|(key, _)| key.as_str().is_some()).then_some(entries)
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().iter().find(|(known, _)| known.text == key).map(|&(_, value)| value)
    }

    /// What Go's `%T` prints, or nothing for a null.
    pub fn type_name(self) -> &'static str {
        match self.data {
            Data::Null => "",
            Data::Bool(_) => "bool",
            Data::Int(_) => "int",
            Data::Unsigned(_) => "uint64",
            Data::Float(_) => "float64",
            Data::Str => "string",
            Data::Time(_) => "time.Time",
            Data::List(_) => "[]interface {}",
            Data::Map(_) if self.as_table().is_some() => "map[string]interface {}",
            Data::Map(_) => "map[interface {}]interface {}",
        }
    }

    /// For messages.
    pub fn kind(self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Bool(_) => "a boolean",
            Data::Int(_) | Data::Unsigned(_) => "an integer",
            Data::Float(_) => "a float",
            Data::Str => "a string",
            Data::Time(_) => "a time",
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
        }
    }

    /// Whether both have the same types and values.
    pub fn equals(self, other: Node<'_>) -> bool {
        self.compare(other, false)
    }

    /// As [`Self::equals`], once the strings of `actual` are [`tidied`].
    pub fn equals_tidied(self, actual: Node<'_>) -> bool {
        self.compare(actual, true)
    }

    fn compare(self, other: Node<'_>, tidies: bool) -> bool {
        match (self.data, other.data) {
            (Data::Null, Data::Null) => true,
            (Data::Bool(left), Data::Bool(right)) => left == right,
            (Data::Int(left), Data::Int(right)) => left == right,
            (Data::Unsigned(left), Data::Unsigned(right)) => left == right,
            (Data::Float(left), Data::Float(right)) => left == right,
            (Data::Time(left), Data::Time(right)) => left == right,
            (Data::Str, Data::Str) if tidies => self.text == tidied(other.text),
            (Data::Str, Data::Str) => self.text == other.text,
            (Data::List(left), Data::List(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(left, &right)| left.compare(right, tidies))
            }
            (Data::Map(left), Data::Map(right)) => {
                let has_twin = |(at, (key, value)): (usize, &Entry<'_>)| {
                    let twin = right[at..].iter().chain(right).find(|(other, _)| key.equals(*other));
                    twin.is_some_and(|&(_, other)| value.compare(other, tidies))
                };
                left.len() == right.len() && left.iter().enumerate().all(has_twin)
            }
            _ => false,
        }
    }

    /// The last scalar or empty collection within it.
    pub fn last_leaf(self) -> Self {
        let last = self.items().last().or(self.entries().last().map(|(_, value)| value));
        last.map_or(self, |last| last.last_leaf())
    }
}

/// Without line breaks at its start, and without spaces at the ends of its lines.
pub fn tidied(text: &str) -> Cow<'_, str> {
    if !text.contains('\n') {
        return text.into();
    }
    let mut tidy = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.strip_suffix("\r\n").or(line.strip_suffix('\n'));
        match content.filter(|content| content.ends_with(' ')) {
            Some(content) => tidy.extend([content.trim_end_matches(' '), "\n"]),
            None => tidy.push_str(line),
        }
    }
    tidy.trim_start_matches('\n').to_owned().into()
}
