//! Gives what serde_yaml reads the meaning that it has for Helm: the scalars of YAML 1.1, `<<`, and of a repeated key
//! the last.

use std::cell::Cell;
use std::fmt;

use charthouse_value::yaml::resolve;
use charthouse_value::{IntType, Value};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value as Json};

use super::Text;

/// Aliases may make a text this many times larger.
const MOST_GROWTH: usize = 64;
/// What a node counts, beyond its text.
const NODE_SIZE: usize = 16;

pub fn read<'de, D: Deserializer<'de>>(document: D, source: &str) -> Result<Json, D::Error> {
    let room = Cell::new(source.len().saturating_add(1 << 10).saturating_mul(MOST_GROWTH));
    Node { source, room: &room, is_merge_key: &Cell::new(false) }.deserialize(document)
}

#[derive(Clone, Copy)]
struct Node<'n> {
    source: &'n str,
    room: &'n Cell<usize>,
    /// Whether the last text was a `<<` without quotes.
    is_merge_key: &'n Cell<bool>,
}

impl Node<'_> {
    fn counted<E: de::Error>(self, data: Json) -> Result<Json, E> {
        let size = NODE_SIZE + data.as_str().map_or(0, str::len);
        self.room.set(self.room.get().checked_sub(size).ok_or_else(|| E::custom("its aliases repeat too much"))?);
        Ok(data)
    }

    /// serde_yaml does not say whether a text had quotes, but lends it from the source, where they can be seen.
    fn is_bare(self, text: &str) -> bool {
        let start = text.as_ptr().addr().checked_sub(self.source.as_ptr().addr());
        let before = start.and_then(|start| self.source.get(..start));
        before.is_some_and(|before| !before.ends_with(['"', '\'']) && !before.ends_with("!!str "))
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("YAML")
    }

    fn visit_none<E: de::Error>(self) -> Result<Json, E> {
        self.counted(Json::Null)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Json, E> {
        self.counted(Json::Null)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Json, E> {
        self.counted(flag.into())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Json, E> {
        self.counted(number.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Json, E> {
        self.counted(number.into())
    }

    fn visit_i128<E: de::Error>(self, number: i128) -> Result<Json, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<Json, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Json, E> {
        if number.is_finite() { self.counted(number.into()) } else { Err(E::custom("a number is not finite")) }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Json, E> {
        self.counted(text.into())
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Json, E> {
        self.is_merge_key.set(text == "<<" && self.is_bare(text));
        match resolve(text.as_bytes()).filter(|_| self.is_bare(text)) {
            Some(Value::Bool(flag)) => self.visit_bool(flag),
            Some(Value::Int(number, IntType::Uint64)) => self.visit_u64(number.cast_unsigned()),
            Some(Value::Int(number, _)) => self.visit_i64(number),
            Some(Value::Float(number)) => self.visit_f64(number),
            _ => self.visit_str(text),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let list = std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect::<Result<_, _>>()?;
        self.counted(Json::Array(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Json, A::Error> {
        let mut map = Map::new();
        while let Some(key) = entries.next_key_seed(self)? {
            let merges = key == "<<" && self.is_merge_key.get();
            let value = entries.next_value_seed(self)?;
            if merges {
                merge(&mut map, value).ok_or_else(|| de::Error::custom("<< takes a map or a list of maps"))?;
            } else {
                let Text(key) = serde_json::from_value(key).map_err(|_| de::Error::custom("a key is no text"))?;
                map.insert(key, value);
            }
        }
        self.counted(Json::Object(map))
    }

    /// Helm passes over a tag that it does not know.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Json, A::Error> {
        tagged.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}

/// Of a list of maps, the first wins.
fn merge(map: &mut Map<String, Json>, merged: Json) -> Option<()> {
    match merged {
        Json::Object(other) => map.extend(other),
        Json::Array(others) => others.into_iter().rev().try_for_each(|other| merge(map, other))?,
        _ => return None,
    }
    Some(())
}
