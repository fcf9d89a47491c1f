//! Takes typed fields from a suite's maps, and speaks up about the keys that mean nothing.

use charthouse_model::{Diagnostic, Severity, distance, nearest};
use charthouse_value::Value;
use charthouse_value::yaml::resolve;

use crate::yaml::{Data, Entry, Flaw, Node};

pub type Read<T> = Result<T, Flaw>;

/// Keys that the format has somewhere, and that are one letter from another. In the wrong place they are no slips of
/// the pen, and public suites have many such.
const LOOKALIKES: [&str; 8] =
    ["template", "templates", "value", "values", "path", "paths", "apiVersion", "apiVersions"];

/// How the plugin reads a map.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// As a Go struct, whose unknown keys `--strict` refuses.
    Struct,
    /// By hand.
    Loose,
    /// As the parameters of an assertion: keys in any case, and no value of another type.
    Parameters,
}

/// The unknown keys of one suite.
pub struct Strays<'a> {
    pub file: &'a str,
    pub text: &'a [u8],
    pub is_strict: bool,
    pub diagnostics: Vec<Diagnostic>,
}

impl Strays<'_> {
    /// Opens a map, or a null, that is called `what` and has the keys in `known`, which spaces separate.
    pub fn open<'n>(&mut self, node: Node<'n>, what: &str, known: &str, manner: Manner) -> Read<Fields<'n>> {
        if !matches!(node.data, Data::Null | Data::Map(_)) {
            return Err(unfit(node, what, "a map"));
        }
        let fields = Fields { entries: node.entries(), manner };
        for &(key, _) in fields.entries.iter().filter(|(key, _)| !known.split(' ').any(|name| fields.is(*key, name))) {
            let meant = nearest(key.text, known.split(' ').filter(|name| fields.find(name).is_none()));
            let advice = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            let message = format!("{what} has no key `{}`{advice}", key.text);
            if self.is_strict && manner == Manner::Struct {
                return Err(Flaw::new(key.offset, message));
            }
            let is_slip = meant.is_some_and(|meant| distance(key.text, meant) <= 1) && !LOOKALIKES.contains(&key.text);
            let diagnostic = match is_slip {
                true => Diagnostic::error("mistyped_key", message),
                // People keep their anchors under such keys.
                false if key.text.starts_with(['.', '_']) || key.text.starts_with("x-") => continue,
                false => Diagnostic::warning("unknown_key", message).with_help("it has no effect"),
            };
            self.add(diagnostic, key.offset);
        }
        Ok(fields)
    }

    fn add(&mut self, diagnostic: Diagnostic, offset: usize) {
        self.diagnostics.push(diagnostic.at_masked(self.file, self.text, offset));
    }

    /// The first mistyped key among the diagnostics from `start` on.
    pub fn mistake(&self, start: usize) -> Option<String> {
        self.diagnostics[start..].iter().find(|found| found.severity == Severity::Error).map(Diagnostic::to_string)
    }
}

fn unfit(node: Node<'_>, what: &str, wanted: &str) -> Flaw {
    Flaw::new(node.offset, format!("{what} must be {wanted}, but is {}", node.kind()))
}

/// A field that is missing or null has the zero of its type.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    entries: &'a [Entry<'a>],
    manner: Manner,
}

impl<'a> Fields<'a> {
    fn is(self, key: Node<'_>, name: &str) -> bool {
        key.text == name || (self.manner == Manner::Parameters && key.text.eq_ignore_ascii_case(name))
    }

    pub fn find(self, name: &str) -> Option<Node<'a>> {
        self.entries.iter().find(|(key, _)| self.is(*key, name)).map(|&(_, value)| value)
    }

    pub fn any(self, name: &str) -> Node<'a> {
        self.find(name).unwrap_or(Node::NULL)
    }

    fn wrong<T>(self, name: &str, wanted: &str) -> Read<T> {
        Err(unfit(self.any(name), &format!("`{name}`"), wanted))
    }

    fn as_text(self, node: Node<'a>, name: &str) -> Read<&'a str> {
        match node.data {
            Data::Null => Ok(""),
            Data::Str => Ok(node.text),
            Data::List(_) | Data::Map(_) => Err(unfit(node, &format!("`{name}`"), "a string")),
            _ if self.manner == Manner::Parameters => Err(unfit(node, &format!("`{name}`"), "a string in quotes")),
            _ => Ok(node.text),
        }
    }

    pub fn text(self, name: &str) -> Read<&'a str> {
        self.as_text(self.any(name), name)
    }

    pub fn flag(self, name: &str) -> Read<bool> {
        let node = self.any(name);
        match (node.data, resolve(node.text.as_bytes())) {
            (Data::Null, _) => Ok(false),
            (Data::Bool(flag), _) => Ok(flag),
            // Only a struct takes `yes` and `off`.
            (Data::Str, Some(Value::Bool(flag)))
                if self.manner == Manner::Struct && !node.text.ends_with(['e', 'E']) =>
            {
                Ok(flag)
            }
            _ if self.manner == Manner::Loose => Ok(false),
            _ => self.wrong(name, "true or false"),
        }
    }

    pub fn number(self, name: &str) -> Read<Option<i64>> {
        match self.any(name).data {
            Data::Int(number) => Ok(Some(number)),
            Data::Null => Ok(None),
            _ if self.manner == Manner::Loose => Ok(None),
            Data::Float(number) => Ok(Some(number as i64)),
            _ => self.wrong(name, "an integer"),
        }
    }

    pub fn list(self, name: &str) -> Read<&'a [Node<'a>]> {
        match self.any(name).data {
            Data::Null | Data::List(_) => Ok(self.any(name).items()),
            _ => self.wrong(name, "a list"),
        }
    }

    pub fn texts(self, name: &str) -> Read<Vec<&'a str>> {
        self.list(name)?.iter().filter(|item| !item.is_null()).map(|&item| self.as_text(item, name)).collect()
    }

    pub fn map(self, name: &str) -> Read<&'a [Entry<'a>]> {
        match self.any(name).data {
            Data::Null | Data::Map(_) => Ok(self.any(name).entries()),
            _ => self.wrong(name, "a map"),
        }
    }
}
