//! Reads an `index.yaml`, one chart at a time.
//!
//! An index has tens of megabytes, and a pull wants one chart of it. So this finds where each chart's text lies, by
//! indentation alone, and parses only that. An index that cannot be cut so is parsed whole.

use std::collections::BTreeMap;
use std::ops::Range;

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, Result, nearest};
use charthouse_value::semver::Version;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::index_file::{Entry, IndexFile, Versions};
use crate::typed_yaml;

pub struct Index {
    /// What errors call it.
    name: String,
    text: Bytes,
    charts: BTreeMap<String, Listing>,
}

/// The versions of one chart.
enum Listing {
    /// With the chart's key.
    Yaml(Range<usize>),
    Json(Bytes),
    Parsed(Versions),
}

impl Index {
    pub fn new(text: Bytes, name: String) -> Result<Self> {
        let mut index = Self { name, text, charts: BTreeMap::new() };
        let cut = match index.text.trim_ascii_start() {
            [] => return Err(index.invalid("it is empty")),
            [b'<', ..] => return Err(index.invalid("it is an HTML page")),
            [b'{', ..] => cut_json(&index.text),
            _ => cut_yaml(&index.text),
        };
        index.charts = cut.map_or_else(|| index.parse_whole(), Ok)?;
        Ok(index)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.charts.keys()
    }

    /// The entries of a chart, the newest first. As in Helm, one without a name or a sound version is left out.
    pub fn versions(&mut self, chart: &str) -> Result<Vec<Entry>> {
        let Some(listing) = self.charts.get(chart) else { return Err(self.missing(chart)) };
        let parsed = match listing {
            Listing::Yaml(range) => typed_yaml::read(&self.text[range.clone()]).ok().and_then(|it| only(it, chart)),
            Listing::Json(piece) => serde_json::from_slice(piece).ok(),
            Listing::Parsed(versions) => Some(versions.clone()),
        };
        // A piece may hold an alias of something in another chart's text, and only the whole can tell a fault's place.
        let Some(versions) = parsed else {
            self.charts = self.parse_whole()?;
            return self.versions(chart);
        };
        Ok(newest_first(versions.into_iter().flatten().flatten()))
    }

    /// Finds a fault in the syntax of any chart, several times as fast as reading them all.
    pub fn check(&mut self) -> Result<()> {
        let is_faulty = |listing: &Listing| matches!(listing, Listing::Yaml(range) if typed_yaml::check_syntax(&self.text[range.clone()]).is_err());
        if self.charts.values().any(is_faulty) {
            self.charts = self.parse_whole()?;
        }
        Ok(())
    }

    /// Reads every chart, and so finds any fault.
    pub fn each(&mut self, mut visit: impl FnMut(&str, Vec<Entry>)) -> Result<()> {
        for name in self.names().cloned().collect::<Vec<_>>() {
            if self.charts.contains_key(&name) {
                visit(&name, self.versions(&name)?);
            }
        }
        Ok(())
    }

    fn parse_whole(&self) -> Result<BTreeMap<String, Listing>> {
        let whole: IndexFile = typed_yaml::read(&self.text).map_err(|problem| self.invalid(problem))?;
        if whole.api_version.is_empty() {
            return Err(self.invalid("it has no apiVersion"));
        }
        Ok(whole.entries.into_iter().map(|(name, versions)| (name, Listing::Parsed(versions))).collect())
    }

    fn invalid(&self, problem: impl std::fmt::Display) -> Error {
        Error::new(ErrorCode::InvalidRepository, format!("{} is not a chart repository's index: {problem}", self.name))
    }

    fn missing(&self, chart: &str) -> Error {
        let advice = nearest(chart, self.names().map(String::as_str)).map(|near| format!("; did you mean {near:?}?"));
        let message = format!("chart {chart:?} not found in {}{}", self.name, advice.unwrap_or_default());
        Error::new(ErrorCode::ChartNotFound, message)
    }
}

pub fn newest_first(entries: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    let named = entries.into_iter().filter(|entry| !entry.name.is_empty());
    let mut sound: Vec<_> = named.filter_map(|entry| Some((Version::parse(&entry.version.0).ok()?, entry))).collect();
    sound.sort_by(|(first, _), (second, _)| second.compare(first));
    sound.into_iter().map(|(_, entry)| entry).collect()
}

fn only(mut piece: BTreeMap<String, Versions>, chart: &str) -> Option<Versions> {
    piece.remove(chart).filter(|_| piece.is_empty())
}

fn cut_json(text: &Bytes) -> Option<BTreeMap<String, Listing>> {
    #[derive(Deserialize)]
    struct Outline<'t> {
        #[serde(rename = "apiVersion")]
        api_version: String,
        #[serde(borrow)]
        entries: BTreeMap<String, &'t RawValue>,
    }
    let outline: Outline<'_> =
        serde_json::from_slice(text).ok().filter(|it: &Outline<'_>| !it.api_version.is_empty())?;
    let listing = |raw: &RawValue| Listing::Json(text.slice_ref(raw.get().as_bytes()));
    Some(outline.entries.into_iter().map(|(name, raw)| (name, listing(raw))).collect())
}

/// None unless `entries` is a block map with each key on a line of its own, and the rest of the file is sound.
fn cut_yaml(whole: &[u8]) -> Option<BTreeMap<String, Listing>> {
    let key = memchr::memmem::find_iter(whole, b"entries:").find(|&at| at == 0 || whole[at - 1] == b'\n')?;
    let first = key + memchr::memchr(b'\n', &whole[key..])? + 1;
    let mut starts = Vec::new();
    let mut key_indent = None;
    let mut start = first;
    for end in memchr::memchr_iter(b'\n', &whole[first..]).map(|at| first + at + 1).chain([whole.len()]) {
        let line = &whole[start..end];
        let indent = line.iter().take(key_indent.map_or(usize::MAX, |it| it + 1)).take_while(|&&b| b == b' ').count();
        match &line[indent..] {
            _ if key_indent.is_some_and(|keys| indent > keys) => {}
            [] | [b'#' | b'\r' | b'\n', ..] => {}
            _ if indent == 0 => break,
            [b'-', b' ' | b'\r' | b'\n', ..] if key_indent == Some(indent) => {}
            rest if *key_indent.get_or_insert(indent) == indent => starts.push((chart_name(rest)?, start)),
            _ => return None,
        }
        start = end;
    }
    let around: IndexFile = typed_yaml::read(&[&whole[..first], &whole[start..]].concat()).ok()?;
    let ends: Vec<usize> = starts.iter().skip(1).map(|&(_, start)| start).chain([start]).collect();
    let count = starts.len();
    let listings = starts.into_iter().zip(ends).map(|((name, start), end)| (name, Listing::Yaml(start..end)));
    let charts: BTreeMap<_, _> = listings.collect();
    (charts.len() == count && around.entries.is_empty() && !around.api_version.is_empty()).then_some(charts)
}

fn chart_name(line: &[u8]) -> Option<String> {
    typed_yaml::read::<BTreeMap<String, IgnoredAny>>(line).ok()?.into_keys().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(text: &str, chart: &str) -> Result<Vec<String>> {
        let mut index = Index::new(Bytes::copy_from_slice(text.as_bytes()), "the index".into())?;
        Ok(index.versions(chart)?.into_iter().map(|entry| entry.version.0).collect())
    }

    #[test]
    fn every_layout_gives_the_same_versions() {
        let old = "{name: b, version: 1.9.0}";
        let new = "{name: b, version: 1.10.0}";
        let layouts = [
            format!("apiVersion: v1\nentries:\n  a: []\n  b:\n  - {old}\n\n# note\n  - {new}\ngenerated: now"),
            format!("---\r\nentries:\r\n    'b':\r\n      - {old}\r\n      - {new}\r\napiVersion: v1\r\n"),
            format!("apiVersion: v1\nentries: {{b: [{old},\n  {new}]}}\n"),
            format!("apiVersion: v1\nentries:\n  b: [{old},\n  {new}]\n"),
            format!("apiVersion: v1\nentries:\n  a:\n  - &old {old}\n  b:\n  - *old\n  - {new}"),
            format!("apiVersion: v1\nentries:\n  b:\n  - {old}\n  - note: 'x\n  c:\n    y'\n  - {new}"),
            format!("apiVersion: v1\nentries:\n  b:\n  - {old}\n  - null\n  - {{name: b, version: x}}\n  - {new}"),
            r#"{"apiVersion":"v1","entries":{"b":[{"name":"b","version":"1.9.0"},{"name":"b","version":"1.10.0"}]}}"#
                .to_owned(),
        ];
        for layout in layouts {
            assert_eq!(versions(&layout, "b").unwrap(), ["1.10.0", "1.9.0"], "{layout}");
        }
    }

    #[test]
    fn only_the_chart_that_is_asked_for_is_parsed() {
        let text = "apiVersion: v1\nentries:\n  a:\n  - x: [\n  b:\n  - {name: b, version: 1.0.0}\n";
        assert_eq!(versions(text, "b").unwrap(), ["1.0.0"]);
        assert_eq!(versions(text, "a").unwrap_err().code, ErrorCode::InvalidRepository);
        assert!(Index::new(text.into(), "the index".into()).unwrap().check().is_err());
    }

    #[test]
    fn other_documents_are_refused() {
        for text in ["", "Not Found", "[1]", "{}", "entries:\n  b: []\n", "apiVersion: v1\nentries: 3\n"] {
            assert_eq!(versions(text, "b").unwrap_err().code, ErrorCode::InvalidRepository, "{text}");
        }
    }
}
