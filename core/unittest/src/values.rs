//! The values of a test: files and `set`, merged in the plugin's order.

use charthouse_model::{Diagnostic, Error, ErrorCode, Host, Position, Result, ValueOrigin, Values};
use charthouse_value::Heap;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use crate::files::{Files, as_utf8, join, split_folder};
use crate::suite::{Setup, Suite, Test};
use crate::yaml::{self, Data, Flaw, Node, to_json};

/// As for Helm's `--set`.
const HIGHEST_INDEX: usize = 65_536;

type Table = Map<String, Json>;

/// A map of values, and the text that it was read from.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    file: &'a str,
    text: &'a [u8],
    pub root: Node<'a>,
}

impl<'a> Layer<'a> {
    fn read(heap: &'a Heap, file: &'a str, text: &'a [u8]) -> Result<Self> {
        let mut layer = Self { file, text, root: Node::NULL };
        layer.root = yaml::read(heap, text, 0..text.len()).map_err(|flaw| layer.error(flaw))?.unwrap_or(Node::NULL);
        match layer.root.data {
            Data::Null | Data::Map(_) => Ok(layer),
            _ => {
                Err(layer
                    .error(Flaw::new(layer.root.offset, format!("values must be a map, not {}", layer.root.kind()))))
            }
        }
    }

    pub fn of_request(heap: &'a Heap, values: &'a Values, host: &dyn Host) -> Result<Self> {
        match values {
            Values::File(path) => Self::read(heap, path, as_utf8(heap, heap.bytes(&host.read_file(path)?))),
            Values::Yaml { text, name } => Self::read(heap, name.as_deref().unwrap_or("values"), text.as_bytes()),
            Values::Map(map) => Self::read(heap, "values", heap.bytes(&serde_json::to_vec(map).unwrap_or_default())),
            _ => Err(Error::new(ErrorCode::InvalidRequest, "unit tests take values as a map, as YAML or as a file")),
        }
    }

    fn error(&self, flaw: Flaw) -> Error {
        let place = |diagnostic: Diagnostic| diagnostic.at_masked(self.file, self.text, flaw.offset);
        Error::located(ErrorCode::InvalidValues, &flaw.message, place)
    }
}

/// Finds the layers of each test, and reads each file once.
pub struct Pantry<'p, 'a> {
    heap: &'a Heap,
    files: &'p Files<'a>,
    /// Those of the request.
    given: &'p [Layer<'a>],
    read: FxHashMap<String, Result<Option<Layer<'a>>>>,
}

impl<'p, 'a> Pantry<'p, 'a> {
    pub fn new(heap: &'a Heap, files: &'p Files<'a>, given: &'p [Layer<'a>]) -> Self {
        Self { heap, files, given, read: FxHashMap::default() }
    }

    /// The lowest first.
    pub fn layers(&mut self, suite: &Suite<'a>, test: &Test<'a>) -> Result<Vec<Layer<'a>>> {
        let own = Layer { file: suite.file, text: suite.text, root: Node::NULL };
        let mut layers = Vec::new();
        self.add_files(own, &suite.setup, &mut layers)?;
        layers.extend(self.given);
        self.add_files(own, &test.setup, &mut layers)?;
        for &(key, value) in suite.setup.set.iter().chain(test.setup.set) {
            layers.push(Layer { root: nest(self.heap, key, value).map_err(|flaw| own.error(flaw))?, ..own });
        }
        Ok(layers)
    }

    fn add_files(&mut self, suite: Layer<'a>, setup: &Setup<'a>, layers: &mut Vec<Layer<'a>>) -> Result<()> {
        for name in &setup.values {
            let path = join(split_folder(suite.file).0, name.text);
            let layer = self.read.entry(path).or_insert_with_key(|path| {
                self.files.read_text(path)?.map(|text| Layer::read(self.heap, self.heap.str(path), text)).transpose()
            });
            let lack = || {
                suite.error(Flaw::new(name.offset, format!("there is no values file {} beside the suite", name.text)))
            };
            layers.push(layer.clone()?.ok_or_else(lack)?);
        }
        Ok(())
    }
}

enum Link<'a> {
    Key(&'a str),
    Index(usize),
}

/// The links of a key of `set`: `a.b[0].c`, or `a.[key.with.dots]`.
fn links(mut rest: &str) -> Option<Vec<Link<'_>>> {
    let mut links = Vec::new();
    if rest.contains([',', '{', '}', '=']) {
        return None;
    }
    loop {
        let (key, after) = match rest.strip_prefix('[') {
            Some(escaped) => escaped.split_once(']').filter(|(key, _)| !key.contains('['))?,
            None if rest.is_empty() => return None,
            None => rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len())),
        };
        links.push(Link::Key(key));
        rest = after;
        while let Some(inside) = rest.strip_prefix('[') {
            let index;
            (index, rest) = inside.split_once(']')?;
            links.push(Link::Index(index.parse().ok().filter(|&index| index <= HIGHEST_INDEX)?));
        }
        if rest.is_empty() {
            return Some(links);
        }
        rest = rest.strip_prefix('.')?;
    }
}

/// The values that one entry of `set` stands for. An index makes a whole list, with nulls before it.
fn nest<'a>(heap: &'a Heap, key: Node<'a>, value: Node<'a>) -> Result<Node<'a>, Flaw> {
    let message = || format!("`{}` is no path of `set`; write `a.b[0].c`, or `a.[key.with.dots]`", key.text);
    let links = links(key.text).filter(|links| links.len() <= heap.limits().value_depth as usize);
    links.ok_or_else(|| Flaw::new(key.offset, message()))?.into_iter().rev().try_fold(value, |inner, link| {
        let data = match link {
            Link::Key(name) => Data::Map(heap.copy_slice(&[(Node { offset: key.offset, ..Node::str(name) }, inner)])),
            Link::Index(index) => {
                Data::List(heap.fill_slice(index + 1, |at| if at == index { inner } else { Node::NULL }))
            }
        };
        heap.spend(1).map_err(|fault| Flaw::new(key.offset, fault.message()))?;
        Ok(Node { data, text: "", offset: key.offset })
    })
}

/// The names of the subcharts on a route such as `app/charts/db`.
fn scope(route: &str) -> impl Iterator<Item = &str> {
    route.split('/').skip(2).step_by(2)
}

/// The layers as the root chart gets them from a suite of the chart `route`. Nulls stay, for the defaults to meet.
pub fn merge(layers: &[Layer<'_>], route: &str) -> Result<Table> {
    let mut merged = Table::new();
    for layer in layers {
        if let Json::Object(table) = to_json(layer.root).map_err(|flaw| layer.error(flaw))? {
            overlay(&mut merged, table);
        }
    }
    for name in scope(route).collect::<Vec<_>>().into_iter().rev() {
        let mut outer = Table::new();
        if let Some(global) = merged.get("global") {
            outer.insert("global".into(), global.clone());
        }
        outer.insert(name.into(), merged.into());
        merged = outer;
    }
    Ok(merged)
}

pub fn overlay(table: &mut Table, over: Table) {
    for (key, value) in over {
        match (table.get_mut(&key), value) {
            (Some(Json::Object(inner)), Json::Object(over)) => overlay(inner, over),
            (_, value) => _ = table.insert(key, value),
        }
    }
}

/// A render knows only the merged layers. This names the one that set a value, if any did.
pub fn place(origin: &mut ValueOrigin, layers: &[Layer<'_>], route: &str) {
    let skipped = scope(route).zip(&origin.path).take_while(|(name, key)| name == key).count();
    let path = &origin.path[skipped..];
    let from_global = path.iter().position(|key| key == "global").map(|at| &path[at..]);
    let find = |layer: &Layer<'_>, path: &[String]| {
        let found = path.iter().try_fold((0, layer.root), |(_, node), key| match node.data {
            Data::List(items) => items.get(key.parse::<usize>().ok()?).map(|&item| (item.offset, item)),
            _ => node.entries().iter().find(|(name, _)| name.text == key).map(|&(name, value)| (name.offset, value)),
        });
        found.map(|(offset, _)| offset)
    };
    let found =
        layers.iter().rev().find_map(|layer| Some((layer, find(layer, path).or_else(|| find(layer, from_global?))?)));
    if let Some((layer, offset)) = found.filter(|_| !path.is_empty()) {
        origin.file = Some(layer.file.to_owned());
        origin.line = Some(Position::of(layer.text, offset).line);
    }
}
