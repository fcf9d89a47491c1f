//! YAML files as serde structs. Only this module knows serde_yaml, which is no longer maintained.
//!
//! Helm reads YAML 1.1 into JSON, and that into its structs. serde_yaml speaks YAML 1.2, in which `yes` is text and
//! `0123` is no number. So a file takes the same two steps here, and [`meaning`] mends the difference in the first.

mod meaning;

use charthouse_model::{Error, ErrorCode, Result};
use charthouse_value::Value;
use charthouse_value::yaml::syntax::{self, Event, Sink, Step};
use charthouse_value::yaml::{coerce_to_string, is_typed};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use crate::digest::Digest;

/// libyaml spends time on every open bracket at every token, so it is not given more of them unchecked.
const MOST_UNCHECKED_BRACKETS: usize = 1000;

/// The first document, in UTF-8 or UTF-16. The error says where, and never quotes the text, which may hold passwords.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if is_damaged {
        return Err(format!("it is not valid {}", encoding.name()));
    }
    if memchr::memchr2_iter(b'[', b'{', text.as_bytes()).nth(MOST_UNCHECKED_BRACKETS).is_some() {
        check_syntax(text.as_bytes())?;
    }
    let Some(document) = serde_yaml::Deserializer::from_str(&text).next() else { return from_json(Json::Null) };
    from_json(meaning::read(document, &text).map_err(|error| match error.location() {
        Some(place) => format!("line {}: {}", place.line(), without_quotation(&error.to_string())),
        None => without_quotation(&error.to_string()).to_owned(),
    })?)
}

pub fn from_json<T: DeserializeOwned>(data: Json) -> Result<T, String> {
    let no_map = || "it is not a map".to_owned();
    // serde would take the items of a list for the fields of a struct.
    if data.is_array() {
        return Err(no_map());
    }
    serde_path_to_error::deserialize(data).map_err(|error| match error.path().iter().next() {
        Some(_) => format!("{} has the wrong type", error.path()),
        None => no_map(),
    })
}

fn without_quotation(message: &str) -> &str {
    message.split(['"', '`']).next().unwrap_or_default().trim_end()
}

/// With the reader of charts, which limits the depth and builds nothing.
pub fn check_syntax(text: &[u8]) -> Result<(), String> {
    struct Unheard;
    impl Sink<'_> for Unheard {
        fn event(&mut self, _: Event<'_>) -> Step<()> {
            Ok(())
        }
    }
    let heap = crate::yaml::heap(text.len());
    syntax::parse(&heap, text, || Unheard).map(drop).map_err(|error| {
        let line = memchr::memchr_iter(b'\n', &text[..error.offset.min(text.len())]).count() + 1;
        format!("line {line}: {}", error.fault.message())
    })
}

/// With the keys in order, as Helm has them.
pub fn write(file: &impl Serialize) -> Result<Vec<u8>> {
    let failed = |error: &dyn std::error::Error| Error::new(ErrorCode::Internal, format!("cannot write YAML: {error}"));
    let data = serde_json::to_value(file).map_err(|error| failed(&error))?;
    // serde_yaml cannot be told to quote `yes`, but quotes what holds a control character. So such a text gets one, in
    // a mark that is then cut out. No data holds its own digest.
    let digest = Digest::of(data.to_string().as_bytes());
    let marked = marked(data, &format!("\x01{}", &digest.digits()[..32]));
    let text = serde_yaml::to_string(&marked).map_err(|error| failed(&error))?;
    Ok(text.replace(&format!("\\x01{}", &digest.digits()[..32]), "").into_bytes())
}

fn marked(data: Json, mark: &str) -> serde_yaml::Value {
    let text =
        |text: String| if is_typed(text.as_bytes()) || text == "<<" { format!("{mark}{text}") } else { text }.into();
    match data {
        Json::String(own) => text(own),
        Json::Array(items) => items.into_iter().map(|item| marked(item, mark)).collect(),
        Json::Object(map) => {
            serde_yaml::Value::Mapping(map.into_iter().map(|(key, value)| (text(key), marked(value, mark))).collect())
        }
        scalar => serde_yaml::to_value(scalar).unwrap_or_default(),
    }
}

/// A field that Go reads into a string, for which any scalar will do: `1.10` gives "1.1".
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Text(pub String);

impl Text {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match Json::deserialize(deserializer)? {
            Json::String(text) => text,
            Json::Null => String::new(),
            Json::Number(number) if number.is_f64() => {
                number.as_f64().and_then(|float| coerce_to_string(Value::Float(float))).unwrap_or_default()
            }
            scalar @ (Json::Number(_) | Json::Bool(_)) => scalar.to_string(),
            Json::Array(_) | Json::Object(_) => return Err(D::Error::custom("expected a text")),
        }))
    }
}

/// For `deserialize_with`: as in Go, a null leaves a field empty.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

#[cfg(test)]
mod tests {
    use charthouse_value::Heap;
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_written_reads_back_in_helms_dialect() {
        let texts = "yes|on|N|1.10|2024-01-01|1_000|1:20|<<|~|0123|0b-1||a: b|\x01yes|\\x01|two\nlines |\u{2028}|é";
        let data: Json = texts.split('|').map(|text| (text, json!([text, 1.5, true, null]))).collect();
        let text = write(&data).unwrap();
        let heap = Heap::default();
        assert_eq!(charthouse_value::yaml::read(&heap, &text).unwrap().to_json(&heap).unwrap(), data);
        assert_eq!(read::<Json>(&text).unwrap(), data);
    }

    #[test]
    fn it_reads_what_the_reader_of_charts_reads() {
        let texts = [
            "a: [yes, 'yes', \"y\x65s\", !!str yes, Off, 0123, 1_000, 1.5, 0x1f, 2024-01-01, 1:20, ~, !own text]",
            "base: &base {a: 1, b: 2}\nmerged: {<<: *base, b: 3}\nboth: {<<: [{a: 4}, *base]}\nown: {'<<': 5}",
            "{twice: 1, twice: 2, on: 3, 4: 5}",
            "first: 1\n---\nsecond: [",
            "# nothing",
            "",
        ];
        for text in texts {
            let heap = Heap::default();
            let expected = charthouse_value::yaml::read(&heap, text.as_bytes()).unwrap().to_json(&heap).unwrap();
            assert_eq!(read::<Json>(text.as_bytes()).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn hostile_text_ends_quickly_and_is_not_quoted() {
        let echoes = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(100_000));
        for text in ["[".repeat(1 << 20), "[\"]\",".repeat(1 << 18), echoes, "a: !!int hunter2".to_owned()] {
            let problem = read::<Json>(text.as_bytes()).unwrap_err();
            assert!(problem.starts_with("line ") && !problem.contains("hunter2"), "{problem}");
        }
    }
}
