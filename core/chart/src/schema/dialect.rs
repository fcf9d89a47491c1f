//! The drafts of JSON Schema, and the parts of one that a schema uses.

use charthouse_value::{Outcome, Value};

use super::invalid;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Draft {
    V4,
    V6,
    V7,
    V2019,
    V2020,
}

impl Draft {
    /// The draft of one of the metaschemas that Helm has built in, by its URL without a fragment.
    pub fn of_metaschema(url: &str) -> Option<Self> {
        let url = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://")).unwrap_or(url);
        let path = url.strip_prefix("json-schema.org/")?;
        let folder = path.strip_suffix("schema").or_else(|| {
            let (folder, part) = path.split_once("meta/")?;
            let parts =
                "applicator content core format format-annotation format-assertion meta-data unevaluated validation";
            (folder.starts_with("draft/") && parts.split(' ').any(|known| known == part)).then_some(folder)
        });
        match folder? {
            "draft-04/" => Some(Self::V4),
            "draft-06/" => Some(Self::V6),
            "draft-07/" => Some(Self::V7),
            "draft/2019-09/" => Some(Self::V2019),
            "draft/2020-12/" | "" => Some(Self::V2020),
            _ => None,
        }
    }

    pub fn id_keyword(self) -> &'static str {
        if self == Self::V4 { "id" } else { "$id" }
    }
}

/// A group of keywords that a custom metaschema can turn on or off.
#[derive(Clone, Copy)]
pub enum Vocabulary {
    Core = 1,
    Applicator = 2,
    Validation = 4,
    Unevaluated = 8,
    Format = 16,
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub draft: Draft,
    vocabularies: u8,
}

impl Dialect {
    /// What Helm assumes of a schema without `$schema`.
    pub const DEFAULT: Self = Self::of(Draft::V2020);

    /// From 2019 on, `format` is only a remark.
    pub const fn of(draft: Draft) -> Self {
        let is_remark = matches!(draft, Draft::V2019 | Draft::V2020);
        Self { draft, vocabularies: if is_remark { !(Vocabulary::Format as u8) } else { !0 } }
    }

    /// The dialect that a custom metaschema declares.
    pub fn declared(draft: Draft, metaschema: Value<'_>) -> Outcome<Self> {
        let declared = metaschema.as_table().and_then(|table| table.get("$vocabulary")?.as_table());
        let Some(declared) = declared.filter(|_| draft >= Draft::V2019) else { return Ok(Self::of(draft)) };
        let is_2019 = draft == Draft::V2019;
        let prefix = format!("https://json-schema.org/draft/{}/vocab/", if is_2019 { "2019-09" } else { "2020-12" });
        let mut vocabularies = Vocabulary::Core as u8;
        for (url, _) in declared.iter().filter(|(_, is_required)| matches!(is_required, Value::Bool(true))) {
            let url = String::from_utf8_lossy(url.text);
            vocabularies |= match (url.strip_prefix(&prefix).unwrap_or_default(), is_2019) {
                ("applicator", true) => Vocabulary::Applicator as u8 | Vocabulary::Unevaluated as u8,
                ("applicator", false) => Vocabulary::Applicator as u8,
                ("validation", _) => Vocabulary::Validation as u8,
                ("unevaluated", false) => Vocabulary::Unevaluated as u8,
                ("format", true) | ("format-assertion", false) => Vocabulary::Format as u8,
                ("core" | "meta-data" | "content", _) | ("format-annotation", false) => 0,
                _ => return Err(invalid(format!("the metaschema requires the unknown vocabulary {url:?}"))),
            };
        }
        Ok(Self { draft, vocabularies })
    }

    pub fn has(self, vocabulary: Vocabulary) -> bool {
        self.vocabularies & vocabulary as u8 != 0
    }
}
