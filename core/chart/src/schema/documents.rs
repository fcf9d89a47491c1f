//! Loads schema documents, checks their form, and finds what a reference names.

use std::borrow::Cow;

use charthouse_value::{Depth, Dict, Fault, Heap, Outcome, Value, json};
use rustc_hash::FxHashMap;

use super::dialect::{Dialect, Draft};
use super::keywords::{self, Shape, Step};
use super::{Fetch, invalid, uri};

/// The address that Helm gives every chart's schema.
const ROOT_URL: &str = "file:///values.schema.json";
const MOST_DOCUMENTS: usize = 256;
const LONGEST_METASCHEMA_CHAIN: usize = 16;

pub type ResourceId = usize;

/// A document, or a schema in it that has an id of its own.
pub struct Resource<'a> {
    /// The resource of the whole document.
    document: ResourceId,
    url: String,
    pub root: Value<'a>,
    pub dialect: Dialect,
    anchors: FxHashMap<Vec<u8>, Value<'a>>,
    pub dynamic_anchors: Vec<(&'a [u8], Value<'a>)>,
}

/// What a reference leads to.
pub enum Target<'a> {
    Schema(Value<'a>),
    Metaschema(Shape, Draft),
}

pub struct Documents<'a> {
    heap: &'a Heap,
    fetch: Fetch<'a>,
    pub resources: Vec<Resource<'a>>,
    fetched: FxHashMap<String, Value<'a>>,
    by_url: FxHashMap<String, ResourceId>,
    by_id: FxHashMap<(ResourceId, String), ResourceId>,
    /// The resource of each map that is known to be a sound schema, by its address.
    owners: FxHashMap<usize, ResourceId>,
    /// Where the scan began and how far it has gone, for errors.
    origin: String,
    path: Vec<Step<'a>>,
}

pub fn address(schema: &Dict<'_>) -> usize {
    std::ptr::from_ref(schema).addr()
}

fn text_of<'a>(schema: &Dict<'a>, keyword: &str) -> Option<Cow<'a, str>> {
    schema.get(keyword)?.as_str().map(String::from_utf8_lossy)
}

/// Before 2019, `$ref` hides the id beside it.
fn id_of<'a>(schema: &Dict<'a>, draft: Draft) -> Option<Cow<'a, str>> {
    text_of(schema, draft.id_keyword()).filter(|_| draft >= Draft::V2019 || !schema.contains("$ref"))
}

fn parse<'a>(heap: &'a Heap, text: &'a [u8], name: &str) -> Outcome<Value<'a>> {
    let describe =
        |fault: Fault| if fault.is_limit() { fault } else { invalid(format!("{name} is not JSON: {fault}")) };
    json::read_exactly(heap, text).map_err(describe)
}

impl<'a> Documents<'a> {
    /// Resource 0 is the chart's own schema.
    pub fn new(heap: &'a Heap, text: &'a [u8], fetch: Fetch<'a>) -> Outcome<Self> {
        let mut documents = Self {
            heap,
            fetch,
            resources: Vec::new(),
            fetched: FxHashMap::default(),
            by_url: FxHashMap::default(),
            by_id: FxHashMap::default(),
            owners: FxHashMap::default(),
            origin: String::new(),
            path: Vec::new(),
        };
        documents.add_document(ROOT_URL, parse(heap, text, "the schema")?)?;
        Ok(documents)
    }

    /// The resource of a schema that a scan has passed.
    pub fn owner(&self, schema: &Dict<'a>) -> ResourceId {
        self.owners[&address(schema)]
    }

    pub fn resolve(&mut self, base: ResourceId, reference: &str) -> Outcome<Target<'a>> {
        let dangling = || invalid(format!("the reference {reference:?} leads nowhere"));
        self.heap.spend(reference.len())?;
        let (relative, fragment) = uri::split_fragment(reference);
        let fragment = uri::decode(fragment).ok_or_else(dangling)?;
        let mut resource = base;
        if !relative.is_empty() {
            let url = self.join(base, relative)?.ok_or_else(dangling)?;
            let key = (self.resources[base].document, url);
            resource = match self.by_id.get(&key).or_else(|| self.by_url.get(&key.1)) {
                Some(&known) => known,
                None if let Some(draft) = Draft::of_metaschema(&key.1) => {
                    let shape = Shape::in_metaschema(&String::from_utf8_lossy(&fragment), draft);
                    return Ok(Target::Metaschema(shape.ok_or_else(dangling)?, draft));
                }
                None => self.fetch(&key.1).and_then(|document| self.add_document(&key.1, document))?,
            };
        }
        let mut value = self.resources[resource].root;
        if fragment.first().is_some_and(|&first| first != b'/') {
            return self.resources[resource].anchors.get(&*fragment).copied().map(Target::Schema).ok_or_else(dangling);
        }
        for token in fragment.split(|&byte| byte == b'/').skip(1) {
            value = uri::follow_token(value, token).ok_or_else(dangling)?;
            resource = value.as_table().and_then(|map| self.owners.get(&address(map))).copied().unwrap_or(resource);
        }
        // The target may lie under a keyword that the draft does not know, where no scan has been.
        self.scan_from(reference, value, resource)?;
        Ok(Target::Schema(value))
    }

    fn join(&self, base: ResourceId, relative: &str) -> Outcome<Option<String>> {
        let base = &self.resources[base].url;
        self.heap.account(3 * (base.len() + relative.len()));
        self.heap.spend(base.len() + relative.len())?;
        Ok(uri::join(base, relative))
    }

    fn fetch(&mut self, url: &str) -> Outcome<Value<'a>> {
        if let Some(&document) = self.fetched.get(url) {
            return Ok(document);
        }
        let shown = uri::without_credentials(url);
        let document = match url.split_once(':').map_or("", |(scheme, _)| scheme) {
            // Helm lets anything pass where it meets a URN.
            "urn" => return Ok(Value::Bool(true)),
            "http" | "https" if self.fetched.len() == MOST_DOCUMENTS => {
                return Err(invalid(format!("the schema refers to more than {MOST_DOCUMENTS} other documents")));
            }
            "http" | "https" => {
                let text = (self.fetch)(url)?;
                let text =
                    text.ok_or_else(|| invalid(format!("the schema needs {shown}, which may not be fetched")))?;
                parse(self.heap, self.heap.bytes(&text), &shown)?
            }
            // Helm reads no file for a reference, not even one of the chart.
            _ => {
                return Err(invalid(format!("the schema needs {shown:?}, but cannot refer to a file")));
            }
        };
        self.fetched.insert(url.to_owned(), document);
        Ok(document)
    }

    fn add_document(&mut self, url: &str, root: Value<'a>) -> Outcome<ResourceId> {
        let document = self.resources.len();
        let origin = if document == 0 { "#".into() } else { uri::without_credentials(url) + "#" };
        let dialect = root.as_table().map(|schema| self.declared_dialect(schema)).transpose()?.flatten();
        self.add_resource(document, url.to_owned(), root, dialect.unwrap_or(Dialect::DEFAULT));
        self.by_url.insert(url.to_owned(), document);
        self.scan_from(&origin, root, document)?;
        Ok(document)
    }

    fn add_resource(&mut self, document: ResourceId, url: String, root: Value<'a>, dialect: Dialect) -> ResourceId {
        let (anchors, dynamic_anchors) = Default::default();
        self.resources.push(Resource { document, url, root, dialect, anchors, dynamic_anchors });
        self.resources.len() - 1
    }

    /// Follows `$schema` through any custom metaschemas to a draft.
    fn declared_dialect(&mut self, schema: &Dict<'a>) -> Outcome<Option<Dialect>> {
        let Some(mut url) = text_of(schema, "$schema") else { return Ok(None) };
        let mut nearest = None;
        for _ in 0..LONGEST_METASCHEMA_CHAIN {
            let (address, _) = uri::split_fragment(&url);
            if let Some(draft) = Draft::of_metaschema(address) {
                return Dialect::declared(draft, nearest.unwrap_or(Value::Nil)).map(Some);
            }
            self.heap.spend(address.len())?;
            let metaschema = self.fetch(address)?;
            let nearest = *nearest.get_or_insert(metaschema);
            match metaschema.as_table().and_then(|table| text_of(table, "$schema")) {
                Some(next) => url = next,
                None => return Dialect::declared(Dialect::DEFAULT.draft, nearest).map(Some),
            }
        }
        Err(invalid("the chain of $schema declarations never reaches a known draft"))
    }

    fn scan_from(&mut self, origin: &str, value: Value<'a>, resource: ResourceId) -> Outcome<()> {
        origin.clone_into(&mut self.origin);
        self.scan(value, resource, self.heap.depth())
    }

    /// Checks a schema and all those in it, and notes their ids and anchors.
    fn scan(&mut self, value: Value<'a>, outer: ResourceId, depth: Depth<'a>) -> Outcome<()> {
        let Some(schema) = value.as_table() else { return self.expect(Shape::Schema, value, outer) };
        if self.owners.contains_key(&address(schema)) {
            return Ok(());
        }
        let depth = depth.descend(schema.len() * 2 + 8)?;
        let resource = self.register(schema, outer)?;
        for (keyword, item) in schema.iter() {
            let Some(shape) = keywords::shape_of(keyword.text, self.resources[resource].dialect.draft) else {
                continue;
            };
            self.path.push(Step::Key(keyword.text));
            self.expect(shape, item, resource)?;
            shape.for_each_schema(item, &mut |step, inner| {
                let length = self.path.len();
                self.path.extend(step);
                self.scan(inner, resource, depth).map(|()| self.path.truncate(length))
            })?;
            self.path.pop();
        }
        Ok(())
    }

    fn expect(&self, shape: Shape, value: Value<'a>, resource: ResourceId) -> Outcome<()> {
        let draft = self.resources[resource].dialect.draft;
        if shape.accepts(self.heap, value, draft)? {
            return Ok(());
        }
        Err(self.malformed(&format!("must be {}", shape.phrase(draft))))
    }

    /// Returns the resource that the schema belongs to, which may start with it.
    #[inline(never)]
    fn register(&mut self, schema: &'a Dict<'a>, outer: ResourceId) -> Outcome<ResourceId> {
        let resource = self.resource_for(schema, outer)?;
        self.owners.insert(address(schema), resource);
        let draft = self.resources[resource].dialect.draft;
        if let Some(bound) = keywords::missing_bound(schema, draft) {
            return Err(self.malformed(&format!("must have a {bound} for its exclusive flag to qualify")));
        }
        if draft < Draft::V2019 {
            if let Some(id) = id_of(schema, draft) {
                let name =
                    uri::decode(uri::split_fragment(&id).1).ok_or_else(|| self.malformed("has a malformed id"))?;
                if name.first().is_some_and(|&first| first != b'/') {
                    self.add_anchor(resource, &name, schema)?;
                }
            }
            return Ok(resource);
        }
        if let Some(Value::Str(name)) = schema.get("$anchor") {
            self.add_anchor(resource, name, schema)?;
        }
        if let (Some(Value::Str(name)), Draft::V2020) = (schema.get("$dynamicAnchor"), draft) {
            self.add_anchor(resource, name, schema)?;
            self.resources[resource].dynamic_anchors.push((name, schema.into()));
        }
        Ok(resource)
    }

    fn resource_for(&mut self, schema: &'a Dict<'a>, outer: ResourceId) -> Outcome<ResourceId> {
        let Resource { document, root, dialect: inherited, .. } = self.resources[outer];
        let id_in = |dialect: Dialect| id_of(schema, dialect.draft).filter(|id| !uri::split_fragment(id).0.is_empty());
        // `$schema` counts only beside an id.
        let dialect = self.declared_dialect(schema)?.filter(|&dialect| id_in(dialect).is_some()).unwrap_or(inherited);
        let Some(id) = id_in(dialect) else { return Ok(outer) };
        let url = self.join(outer, uri::split_fragment(&id).0)?.ok_or_else(|| self.malformed("has a malformed id"))?;
        let resource = if root.as_table().is_some_and(|root| address(root) == address(schema)) {
            self.resources[outer].url.clone_from(&url);
            outer
        } else {
            self.add_resource(document, url.clone(), schema.into(), dialect)
        };
        let is_taken = resource != document && url == self.resources[document].url;
        if is_taken || self.by_id.insert((document, url), resource).is_some() {
            return Err(self.malformed(&format!("has the id {id:?}, which another schema has too")));
        }
        Ok(resource)
    }

    fn add_anchor(&mut self, resource: ResourceId, name: &[u8], schema: &'a Dict<'a>) -> Outcome<()> {
        let earlier = self.resources[resource].anchors.insert(name.to_vec(), schema.into());
        if earlier.and_then(Value::as_table).is_some_and(|earlier| address(earlier) != address(schema)) {
            let name = String::from_utf8_lossy(name);
            return Err(self.malformed(&format!("has the anchor {name:?}, which another schema has too")));
        }
        Ok(())
    }

    #[cold]
    fn malformed(&self, complaint: &str) -> Fault {
        let steps = self.path.iter().map(|step| format!("/{}", step.text().replace('~', "~0").replace('/', "~1")));
        invalid(format!("the schema is malformed: {:?} {complaint}", self.origin.clone() + &String::from_iter(steps)))
    }
}
