//! Finds where the values put null, text or the like in the place of a chart's map. Templates then fail far from there.

use charthouse_model::{Diagnostic, Error, ErrorCode};
use charthouse_value::{Dict, Value};

use super::{Node, Origins, Source, installed_name, value_at};

/// Each takes a render to confirm.
const MOST_SLIPS: usize = 8;

/// A value that is no map, where the chart has one. It may be meant, so only a failure that follows proves it wrong.
pub struct Slip<'a> {
    pub path: Vec<&'a str>,
    /// An error. It has help where the text shows how the slip came about.
    pub diagnostic: Diagnostic,
    /// Whether it is spelt as null, which is how a default is removed on purpose.
    pub is_explicit: bool,
    /// Whether the map has defaults, which are lost.
    pub has_defaults: bool,
    is_subchart: bool,
}

/// In the caller's values, and in those that the chart gives its subcharts.
pub fn find<'a>(origins: &Origins<'a>, root: &Node<'a>) -> Vec<Slip<'a>> {
    let mut search = Search { sources: &origins.sources, root, path: Vec::new(), slips: Vec::new() };
    for (rank, source) in origins.sources.iter().enumerate().filter(|(_, source)| source.scope.is_empty()) {
        search.visit(rank, source.table);
    }
    search.slips
}

/// Merging fails where the values of a subchart are no map, and does not know their place.
#[cold]
pub fn place_at_subchart<'a>(error: Error, origins: &Origins<'a>, root: &Node<'a>) -> Error {
    match find(origins, root).into_iter().find(|slip| slip.is_subchart) {
        Some(slip) if error.code == ErrorCode::InvalidValues => {
            Error::from_diagnostics(error.code, vec![slip.diagnostic])
        }
        _ => error,
    }
}

struct Search<'s, 'a> {
    sources: &'s [Source<'a>],
    root: &'s Node<'a>,
    path: Vec<&'a str>,
    slips: Vec<Slip<'a>>,
}

impl<'a> Search<'_, 'a> {
    /// Recurses no deeper than the values, whose depth their reader has limited.
    fn visit(&mut self, rank: usize, table: &'a Dict<'a>) {
        let (stronger, weaker) = (&self.sources[..rank], &self.sources[rank + 1..]);
        for (key, value) in table.iter() {
            let dependencies = &self.root.chart.metadata.dependencies;
            let steps = (self.sources.len() + dependencies.len()) * (1 + self.path.len());
            if self.slips.len() == MOST_SLIPS || !self.sources[rank].heap.affords(steps) {
                return;
            }
            self.path.push(str::from_utf8(key.text).unwrap_or_default());
            let defaults = weaker.iter().filter(|source| !source.is_given);
            let own = |source: &Source<'a>| value_at(source.table.into(), self.path.strip_prefix(&source.scope[..])?);
            let maps: Vec<_> = defaults.clone().filter_map(|source| own(source)?.as_table()).collect();
            let is_subchart = defaults.clone().any(|source| source.scope.starts_with(&self.path))
                || dependencies.iter().any(|dependency| self.path == [installed_name(dependency)]);
            match value {
                _ if maps.is_empty() && !is_subchart => {}
                Value::Map(map) => self.visit(rank, map.dict),
                _ if stronger.iter().any(|source| source.has(&self.path)) => {}
                _ => self.slips.extend(slip(&self.sources[rank], &self.path, value, &maps, is_subchart)),
            }
            self.path.pop();
        }
    }
}

fn slip<'a>(
    source: &Source<'a>,
    path: &[&'a str],
    value: Value<'a>,
    maps: &[&Dict<'a>],
    is_subchart: bool,
) -> Option<Slip<'a>> {
    let (name, has_defaults) = (path.join("."), maps.iter().any(|map| !map.is_empty()));
    let declares = |key: &[u8]| maps.iter().any(|map| map.contains(key));
    let mut supplier = source.supplier(path);
    let after = source.text.zip(supplier.spot).and_then(|(text, spot)| text.get(spot.key..)).unwrap_or_default();
    let mut lines = after.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let is_bare = lines
        .next()
        .and_then(|line| line.split(|&byte| byte == b'#').next())
        .is_some_and(|line| line.trim_ascii().ends_with(b":"));
    let is_commented = lines.clone().next().is_some_and(|line| line.starts_with(b"#"));
    let next_key = lines.find(|line| !line.starts_with(b"#")).and_then(|line| line.split(|&byte| byte == b':').next());
    let (what, help) = match value {
        Value::Nil if !is_bare => ("null", None),
        Value::Nil => (
            "empty, and so null",
            match next_key.filter(|key| declares(key)) {
                Some(key) => {
                    Some(format!("`{}` below it is one of its keys: indent that", String::from_utf8_lossy(key)))
                }
                None => is_commented.then(|| "if its keys are commented out, comment it out too".to_owned()),
            },
        ),
        // Many charts take a template, a block of text or a list in the place of a map.
        Value::Str(text) if !is_subchart && (text.contains(&b'\n') || text.contains(&b'{')) => return None,
        Value::List(_) if !has_defaults && !is_subchart => return None,
        Value::List(_) => ("a list", None),
        Value::Str(text)
            if text.contains(&b':') && (is_bare || text.split(|&byte| byte == b':').next().is_some_and(declares)) =>
        {
            supplier.spot.iter_mut().for_each(|spot| spot.key = spot.value);
            ("text", Some("a key needs a space after its colon".to_owned()))
        }
        Value::Str(_) => ("text", None),
        Value::Bool(_) => {
            ("a boolean", (is_subchart || declares(b"enabled")).then(|| format!("did you mean `{name}.enabled`?")))
        }
        _ => ("a number", None),
    };
    let mut diagnostic =
        Diagnostic::error("invalid_values", format!("`{name}` is {what}, but the chart wants a map there"));
    diagnostic.help = help;
    let (diagnostic, is_explicit) = (supplier.place(diagnostic), value.is_nil() && !is_bare);
    Some(Slip { path: path.to_vec(), diagnostic, is_explicit, has_defaults, is_subchart })
}
