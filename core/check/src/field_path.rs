//! The path of a field, such as `spec.containers[name=web].image` or `data["tls.crt"]`.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldPath(pub Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
    /// The items of a list that have these fields.
    Item(Vec<(String, String)>),
    /// Every key or item.
    Any,
}

impl FieldPath {
    pub fn join(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }
}

impl Segment {
    pub fn key(name: &str) -> Self {
        Self::Key(name.to_owned())
    }

    /// Whether it names an item of a list.
    pub fn selects(&self, index: usize, item: &serde_json::Value) -> bool {
        match self {
            Self::Key(_) => false,
            Self::Index(own) => *own == index,
            Self::Item(fields) => fields.iter().all(|(name, value)| plain(&item[name]) == *value),
            Self::Any => true,
        }
    }
}

/// A scalar without quotes.
pub fn plain(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(name) if name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter)) => {
                    write!(f, "{}{name}", if index == 0 { "" } else { "." })?;
                }
                Segment::Key(name) => write!(f, "[{name:?}]")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Item(fields) => {
                    let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
                    write!(f, "[{}]", fields.join(","))?;
                }
                Segment::Any => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

impl FromStr for FieldPath {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut rest = text.trim();
        let mut segments = Vec::new();
        if rest.starts_with('/') {
            return Err("write it with dots, as in spec.replicas");
        }
        while !rest.is_empty() {
            let segment;
            (segment, rest) = if let Some(inner) = rest.strip_prefix('[') {
                let (inner, after) = inner.split_once(']').ok_or("a [ is not closed")?;
                (bracketed(inner.trim())?, after)
            } else {
                let from_key = rest.strip_prefix('.').unwrap_or(rest);
                match from_key.split_at(from_key.find(['.', '[']).unwrap_or(from_key.len())) {
                    ("", _) => return Err("a key is empty"),
                    ("*", after) => (Segment::Any, after),
                    (key, after) => (Segment::key(key), after),
                }
            };
            segments.push(segment);
        }
        if segments.is_empty() { Err("it is empty") } else { Ok(Self(segments)) }
    }
}

fn bracketed(inner: &str) -> Result<Segment, &'static str> {
    let unquoted = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
    if inner == "*" || inner.is_empty() {
        Ok(Segment::Any)
    } else if let Ok(index) = inner.parse() {
        Ok(Segment::Index(index))
    } else if inner.starts_with(['"', '\'']) || !inner.contains('=') {
        // A shell may have taken the quotes.
        Ok(Segment::Key(unquoted(inner)))
    } else {
        let field = |pair: &str| pair.split_once('=').map(|(name, value)| (unquoted(name), unquoted(value)));
        inner.split(',').map(field).collect::<Option<_>>().map(Segment::Item).ok_or("write an item as [name=web]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_reads_as_drift_and_the_server_write_it() {
        for (typed, expected) in [
            ("spec.replicas", "spec.replicas"),
            (" .spec.containers[name=\"web\"].image ", "spec.containers[name=web].image"),
            ("ports[port=80,protocol=TCP]", "ports[port=80,protocol=TCP]"),
            ("data[tls.crt]", "data[\"tls.crt\"]"),
            ("webhooks[].a.*[0]", "webhooks[*].a[*][0]"),
        ] {
            assert_eq!(typed.parse::<FieldPath>().unwrap().to_string(), expected);
        }
        for wrong in ["", "/spec/replicas", "a..b", "a.", "a[b", "a[b=1,c]"] {
            assert!(wrong.parse::<FieldPath>().is_err(), "{wrong}");
        }
    }
}
